import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { clientOf } from '../support/clients';
import { raceTypist } from '../support/typist';
import { KINDS, RealSandbox } from './support/real-sandbox';

/** From seeing a line to pressing Enter. Any sooner, and Codex and Gemini CLI take it for a paste. */
const REACTION_MS = 250;

test.for(KINDS)(
  '30 messages race a typist into %s, and the model gets each prompt whole, once and in order',
  { timeout: 900_000 },
  async (kind) => {
    const box = await RealSandbox.create();
    const agent = await box.spawnReal('a', kind);
    // OpenCode drops what is typed while it leaves its home screen.
    await box.ok('send', 'a', 'hello', '--wait');
    const prompts = () =>
      box.model
        .prompts(kind)
        .slice(1)
        .map((prompt) => prompt.trim());
    const read = () => clientOf(box).call('explain', { agent: { name: 'a' } });
    // An agent joins the prompts that it is given in mid-turn, so the person waits to press Enter.
    const submit = async (line, enter) => {
      await expect.poll(read, { interval: 100 }).toMatchObject({ draft: line, activity: 'idle' });
      await sleep(REACTION_MS);
      await enter();
      await expect.poll(read, { interval: 100 }).not.toMatchObject({ draft: line });
    };
    const race = { messages: 30, wording: (word) => `say ${word}`, paceMs: 700, submit };
    const { typed, sent } = await raceTypist(box, agent, race);

    await expect.poll(() => prompts().filter((it) => it.includes('message'))).toEqual(sent);
    await expect.poll(() => prompts().filter((it) => !it.includes('message'))).toEqual(typed);
    expect(typed.length).toBeGreaterThan(1);
  },
);
