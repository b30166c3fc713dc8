// Two boxes and this machine in one grid, while the link to one is spoiled again and again.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { Fleet } from '../../../src/client/fleet';
import { postMessage } from '../../../src/client/send-message';
import { clientOf } from '../../support/clients';
import { BASH, Sandbox } from '../../support/sandbox';
import { PREFIX, openTui, paneOf, paneShows, panesOf } from '../../tui/view';
import { DevBox } from '../support/dev-box';

const ROUNDS = 50;
/** Writes every key that it gets to a file, and to its screen. */
const recorder = (file) => ['sh', '-c', 'stty raw -echo; printf "ready "; exec tee "$0"', file];
/** Prints wide characters and colours until a file appears. */
const ticker = (file) => [
  'bash',
  '-c',
  'for ((n = 0; ; n++)); do printf "\\e[3$((n % 7 + 1))m行 $n é\\e[m\\n"; [[ -e $0 ]] && exec cat; read -t 0.1; done',
  file,
];
const tokensIn = (file) => readFileSync(file, 'utf8').match(/\w+(?=\.)/g) ?? [];

test(`${ROUNDS} outages under typing and output double nothing, and leave every screen true`, async () => {
  const laptop = new Sandbox();
  const one = await DevBox.create();
  await one.machine.ok('broker', 'start');
  const two = await DevBox.addedTo(laptop, 'two', { target: 'box-direct' });
  const file = (name) => join(one.machine.dir, name);
  const far = clientOf(one.machine);
  const start = (name, command) => far.call('spawn', { name, command, callerEnv: one.machine.env });
  const { id } = await start('keys', recorder(file('keys-0')));
  await start('mail', BASH);
  for (let n = 1; n <= 10; n++) await start(`t${n}`, ticker(file('stop')));
  await laptop.ok(...one.addArgs('one'));
  await laptop.spawn('other@two', ticker(file('stop')));
  await laptop.spawn('here', ticker(file('stop')));

  const terminal = await openTui(laptop, { cols: 200, rows: 50 });
  await paneShows(terminal, 'keys@one', 'ready');
  expect([one.clients().length, two.clients().length]).toEqual([1, 1]);
  const [steady] = two.clients();

  let typed = 0;
  const type = () => terminal.type(`k${++typed}.`);
  const typing = setInterval(type, 40);
  onTestFinished(() => clearInterval(typing));
  const received = () => tokensIn(file('keys-0')).length;
  const isDown = () => terminal.lines().at(-1).includes('one unreachable');
  const fleet = await Fleet.open(laptop.home);
  onTestFinished(() => fleet.close());
  const mailbox = await fleet.locate('mail@one');
  const sends = new Map();

  for (let round = 1; round <= ROUNDS; round++) {
    one.network.roundTripMs = round % 3 ? 0 : 20;
    // A message sets out over a link of its own just as both are spoiled.
    const sending = round % 4 === 3 || round % 10 === 0;
    if (sending) await expect.poll(() => mailbox.broker.call('status', {})).toBeDefined();
    if (sending) sends.set(`m${round}`, postMessage(mailbox, `echo m${round}. >>~/mail`));
    const frozenAt = typed;
    if (round % 2) one.network.freeze(round % 4 === 1 ? 'both' : 'replies');
    if (round % 2) await expect.poll(() => typed, { interval: 10 }).toBeGreaterThan(frozenAt + 3);
    // A freeze is left to be noticed, or is over before it is, or ends in a cut.
    const noticed = round % 22 === 1;
    if (noticed || round % 6 !== 5) {
      if (!noticed) one.network.cut();
      await terminal.waitFor(isDown);
    }
    const before = received();
    one.network.restore();
    await terminal.waitFor(() => !isDown());
    await expect.poll(received, { interval: 20 }).toBeGreaterThan(before);
  }

  await Promise.all(sends.values());
  fleet.close();
  await expect.poll(async () => (await one.machine.agent('mail')).held).toBe(0);
  const mail = () => tokensIn(join(one.machine.env.HOME, 'mail')).sort();
  await expect.poll(mail).toEqual([...sends.keys()].sort());

  // A new process under the same name, while the keys go on.
  one.network.cut();
  await far.call('remove', { agent: { id } });
  await start('keys', recorder(file('keys-1')));
  one.network.restore();
  await terminal.waitFor(() => !isDown());
  writeFileSync(file('stop'), '');
  const last = typed;
  await expect.poll(() => typed).toBeGreaterThan(last + 10);
  clearInterval(typing);
  expect(tokensIn(file('keys-1'))).toEqual([]);

  const numbers = tokensIn(file('keys-0')).map((token) => Number(token.slice(1)));
  expect(numbers).toEqual([...new Set(numbers)].sort((a, b) => a - b));
  expect(numbers.length).toBeLessThan(typed);

  const machines = { one: one.machine, two: two.machine, local: laptop };
  const compared = new Set();
  for (const page of [1, 2]) {
    await terminal.waitFor(`page ${page}/2`);
    for (const { name: address } of panesOf(terminal)) {
      const [name, host = 'local'] = address.split('@');
      const difference = async () => {
        const { text } = await clientOf(machines[host]).call('read', { agent: { name } });
        const [truth, shown] = [text, paneOf(terminal, address).text].map((it) => it.trimEnd());
        return truth && truth === shown ? undefined : { address, truth, shown };
      };
      await expect.poll(difference).toBeUndefined();
      compared.add(address);
    }
    terminal.type(`${PREFIX}n`);
  }
  expect(compared.size).toBe(14);

  expect([one.clients().length, two.clients()]).toEqual([1, [steady]]);
  terminal.type(`${PREFIX}d`);
  expect(await terminal.exited).toBe(0);
  await expect
    .poll(() => [one, two].flatMap((box) => [...box.clients(), ...box.running('bridge')]))
    .toEqual([]);
}, 600_000);
