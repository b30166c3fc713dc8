import { existsSync, mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { BrokerClient } from '../../src/client/broker-client';
import { localTransport } from '../../src/client/local-broker';
import { AGENTS_BIN, Sandbox } from '../support/sandbox';
import { TestTerminal } from '../support/terminal';

/** Each shell, and the start-up file that loads the completion as the manual says. */
const SHELLS = {
  bash: { file: '.bashrc', text: 'PS1="ready> "\neval "$(agents completion bash)"' },
  zsh: {
    file: '.zshrc',
    text: 'PS1="ready> "\nautoload -U compinit; compinit -u\neval "$(agents completion zsh)"',
  },
  fish: {
    file: '.config/fish/config.fish',
    text: `function fish_prompt; echo 'ready> '; end
      set fish_autosuggestion_enabled 0
      agents completion fish | source`,
  },
};

const COMPLETIONS = [
  ['agents expl', 'agents explain '],
  ['agents send bill', 'agents send billing '],
  ['agents send --timeout 5 sur', 'agents send --timeout 5 survey@devbox '],
  ['agents read survey@d', 'agents read survey@devbox '],
  ['agents tui billing cr', 'agents tui billing crème '],
  ['agents send billing --arou', 'agents send billing --around-draft '],
  ['agents host rm d', 'agents host rm devbox '],
  ['agents spawn new@d', 'agents spawn new@devbox '],
  ['agents spawn x --kind gem', 'agents spawn x --kind gemini '],
  ['agents spawn x --cwd pro', 'agents spawn x --cwd projects/'],
  ['agents spawn x -- pretend-p', 'agents spawn x -- pretend-program '],
  ['agents report billing blo', 'agents report billing blocked '],
  ['agents inspect ses', 'agents inspect session.cast '],
];

test.each(Object.keys(SHELLS))('Tab completes in %s', async (shell) => {
  const box = new Sandbox();
  const { HOME } = box.env;
  const billing = await box.spawn('billing', ['cat']);
  await box.spawn('crème', ['cat']);
  const broker = new BrokerClient(localTransport(box.home));
  await broker.call('addHost', { type: 'ssh', name: 'devbox', target: 'localhost' });
  await broker.call('rememberAgents', { name: 'devbox', agents: [{ ...billing, name: 'survey' }] });
  // Without the last folder, fish starts to index the manual pages in the background.
  const folders = ['bin', 'projects', '.config/fish', '.local/share/fish/generated_completions'];
  for (const folder of folders) mkdirSync(join(HOME, folder), { recursive: true });
  for (const name of ['agents', 'pretend-program'])
    symlinkSync(AGENTS_BIN, join(HOME, 'bin', name));
  writeFileSync(join(HOME, 'session.cast'), '');
  writeFileSync(join(HOME, SHELLS[shell].file), `${SHELLS[shell].text}\n`);

  const env = { ...box.env, PATH: `${HOME}/bin:${box.env.PATH}` };
  const terminal = new TestTerminal([shell], { cwd: HOME, env });
  onTestFinished(() => terminal.close());
  await terminal.waitFor('ready>');
  for (const [typed, completed] of COMPLETIONS) {
    terminal.type(`${typed}\tX`);
    await terminal.waitFor(`ready> ${completed}X`);
    terminal.type('\x15');
    await terminal.waitFor(/^ready> *$/m);
  }
});

test('a Tab starts no broker', async () => {
  const box = new Sandbox();
  expect(await box.ok('completion', '--line', 'agents send ')).toBe('');
  expect(await box.ok('completion', '--line', 'agents broker sto')).toMatch(/^stop\t.+\n$/);
  expect(existsSync(box.home.state)).toBe(false);
});
