import { BASH } from '../support/sandbox';

const PROGRAMS = {
  bash: BASH,
  zsh: ['zsh', '-f'],
  fish: ['fish', '--no-config'],
  python: ['python3', '-q'],
  node: ['node'],
};

const RUNNING = { composer: 'none', status: 'working' };
const ASKING = { composer: 'dialog', status: 'blocked' };

const CAT = {
  id: 'cat-prompt-like-input',
  why: 'an echo of typed text looks like the prompt of a shell without bracketed paste',
  keys: 'cat\r',
  then: 'user $ ',
  shows: /\nuser \$/,
  state: RUNNING,
};
const password = (keys, why = 'only the terminal flags say that echo is off') => ({
  id: 'password',
  why,
  keys: `${keys}\r`,
  shows: /\nPassword:/,
  state: ASKING,
});
const question = (
  keys,
  why = 'a question looks like the output of a command that is still running',
) => ({
  id: 'yes-no',
  why,
  keys: `${keys}\r`,
  shows: /\nContinue\?/,
  state: ASKING,
});
const SAME_EDITOR = "it is read by the prompt's own line editor, with the same modes and flags";

/**
 * Checkpoints at which output alone proves nothing, by the program that starts a recording's name.
 * A reading goes by their shape, and must hold. Each is also played live, where the process is known.
 */
export const UNDECIDABLE = Object.entries({
  bash: [CAT, password(`read -s -p 'Password: ' pw`), question(`read -p 'Continue? [y/n] ' ok`)],
  zsh: [CAT, password(`read -s 'pw?Password: '`), question(`read -q 'ok?Continue? [y/n] '`)],
  fish: [
    CAT,
    password(`read -s -P 'Password: ' pw`, SAME_EDITOR),
    question(`read -P 'Continue? [y/n] ' ok`, SAME_EDITOR),
  ],
  python: [
    password('import getpass; getpass.getpass()'),
    question('input("Continue? [y/n] ")', SAME_EDITOR),
  ],
  node: [
    {
      id: 'sleep',
      why: 'the cursor is on a blank row, as it is after a prompt that ends in a newline',
      keys: 'await new Promise(() => {})\r',
      shows: 'Promise',
      state: RUNNING,
    },
  ],
}).flatMap(([program, cases]) =>
  cases.map((it) => ({ program, command: PROGRAMS[program], ...it })),
);
