import { expect, test } from 'vitest';
import { BASH } from '../support/sandbox';
import { KINDS, RealSandbox } from './support/real-sandbox';

const EMPTY = { status: 'idle', composer: 'empty' };
const FOCUS_OUT = '\x1b[O';
const QUIT = { claude: '/exit', codex: '/quit', gemini: '/quit', opencode: '/exit' };

test.each(KINDS)('a shell pane is read as %s for as long as that runs in it', async (kind) => {
  const box = await RealSandbox.create();
  const { command, cwd } = box.prepare(kind);
  await box.spawn('a', BASH, ['--cwd', cwd, '--size', '70x22']);
  const type = (text) => box.ok('keys', 'a', '--literal', text);
  await box.reaches('a', { kind: 'shell', ...EMPTY });
  await type(`${command.join(' ')}\r`);
  await box.reaches('a', { kind, ...EMPTY });

  await type('x');
  await box.reaches('a', { composer: 'draft' });
  // Every pane but one is out of focus, which changes how the caret is drawn.
  await type(`\x7f${FOCUS_OUT}`);
  await box.reaches('a', EMPTY);

  await type(QUIT[kind]);
  await box.reaches('a', { composer: 'draft' });
  await box.shows('a', QUIT[kind]);
  await type('\r');
  await box.reaches('a', { kind: 'shell', composer: 'empty' });
  expect(box.model.prompts()).toEqual([]);
});
