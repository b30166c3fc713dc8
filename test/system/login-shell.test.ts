import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { loginEnvironment } from '../../src/broker/login/login-environment';
import { inLoginShell, RAN } from '../../src/system/login-shell';
import { needs, PATH } from '../support/programs';

const SET = 'export FOUND=yes\n';
const BASH_PROFILE = { '.bash_profile': '. ~/.bashrc\n' };
const TMUX = 'tmux -S ~/tmux';

function sessionWith(shell, files) {
  needs(
    shell,
    ...(Object.values(files)
      .join()
      .match(/(?<=^| )(zsh|tmux)\b/g) ?? []),
  );
  const HOME = mkdtempSync(join(tmpdir(), 'agents-login-'));
  onTestFinished(() => rmSync(HOME, { recursive: true }));
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(HOME, name)), { recursive: true });
    writeFileSync(join(HOME, name), text);
  }
  return { HOME, SHELL: shell, PATH };
}

test.each([
  ['a plain bash', 'bash', { '.profile': SET }],
  ['exec zsh', 'bash', { ...BASH_PROFILE, '.bashrc': `${SET}exec zsh\n`, '.zshrc': '' }],
  ['the files of that zsh', 'bash', { ...BASH_PROFILE, '.bashrc': 'exec -l zsh\n', '.zshrc': SET }],
  ['exec tmux', 'bash', { ...BASH_PROFILE, '.bashrc': `${SET}exec 3>&1\nexec ${TMUX}\n` }],
  ['tmux, and then exit', 'bash', { '.bash_profile': `${SET}${TMUX} attach; exit\n` }],
  [
    'exec zsh, then exec tmux',
    'bash',
    { '.profile': 'exec zsh\n', '.zshrc': `${SET}exec ${TMUX}\n` },
  ],
  [
    'two shells that exec each other',
    'zsh',
    { '.zshrc': `${SET}exec bash\n`, '.bashrc': 'exec zsh\n' },
  ],
  ['exec tmux in dash', 'dash', { '.profile': `${SET}exec ${TMUX}\n` }],
  [
    'exec tmux in fish',
    'fish',
    { '.config/fish/config.fish': `${SET}status is-interactive; and exec ${TMUX}\n` },
  ],
  ["tcsh's .login", 'tcsh', { '.login': 'setenv FOUND yes\n' }],
])("a login's environment is found through %s", (_, shell, files) => {
  const script = `${inLoginShell(`/bin/sh -c 'echo "found $FOUND"; exit ${RAN}'`)}; true`;
  const output = execFileSync('/bin/sh', ['-c', script], { env: sessionWith(shell, files) });
  expect(/found .*/.exec(output.toString())?.[0]).toBe('found yes');
});

test("a box's agents get that environment, and nothing of how it was found", async () => {
  const env = await loginEnvironment(sessionWith('bash', { '.profile': `${SET}exec ${TMUX}\n` }));
  expect(env.FOUND).toBe('yes');
  expect(Object.keys(env).filter((name) => name.startsWith('AGENTS_'))).toEqual([]);
});
