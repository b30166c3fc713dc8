import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect } from 'vitest';
import { Sandbox } from './sandbox';
import { Desk } from './desk';

export const TOY = [process.execPath, fileURLToPath(new URL('toy.js', import.meta.url))];

/** A sandbox whose config knows the toy agent as a kind. */
export function toyBox() {
  const box = new Sandbox();
  mkdirSync(box.env.AGENTS_HOME, { recursive: true });
  const kind = '[kinds.toy]\ncommand = "toy"\nprompt = "^toy> "\n';
  writeFileSync(join(box.env.AGENTS_HOME, 'config.toml'), kind);
  return box;
}

/** What the toy has logged of one sort: `prompt`, `paste`, `answer` or `stuck`. */
export function logged(box, sort) {
  const file = join(box.env.HOME, 'toy.log');
  const lines = existsSync(file) ? readFileSync(file, 'utf8').split('\n').slice(0, -1) : [];
  const events = lines.map((line) => JSON.parse(line));
  return events.filter(([event]) => event === sort).map(([, text]) => text);
}

export const gets = (box, ...prompts) => expect.poll(() => logged(box, 'prompt')).toEqual(prompts);

/** The toy has taken in a paste, and draws it only on `proceed`. */
export async function inMidDelivery(text) {
  const box = toyBox();
  const desk = await Desk.open(box, TOY);
  const { pid } = await desk.call('get');
  await desk.call('send', { id: 'first', text });
  await expect.poll(() => logged(box, 'paste')).toHaveLength(1);
  return { box, desk, proceed: () => process.kill(pid, 'SIGUSR2') };
}
