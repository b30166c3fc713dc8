import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { BASH, Sandbox } from '../../support/sandbox';
import { raceTypist } from '../../support/typist';

test(
  '200 messages race a typist into bash, and every line runs whole, once and in order',
  { timeout: 600_000 },
  async () => {
    const box = new Sandbox({ HISTSIZE: '10000' });
    const agent = await box.spawn('sh', BASH);
    await box.shows('sh', '$');
    const wording = (word) => `: ${word}`;
    const { typed, sent } = await raceTypist(box, agent, { messages: 200, wording, paceMs: 200 });

    // The shell's own record of what it was given, so that a merged line shows too.
    await box.ok('send', 'sh', 'history -w ran; echo saved $?', '--timeout', '60');
    await box.shows('sh', 'saved 0');
    const ran = readFileSync(join(box.env.HOME, 'ran'), 'utf8').split('\n').slice(0, -2);
    expect(ran.filter((line) => line.includes('message'))).toEqual(sent);
    expect(ran.filter((line) => !line.includes('message'))).toEqual(typed);
    expect(typed.length).toBeGreaterThan(5);
  },
);
