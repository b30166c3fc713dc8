import { existsSync } from 'node:fs';
import { basename, dirname, isAbsolute, join } from 'node:path';
import { expect, test } from 'vitest';
import { kindNamed } from '../../src/kinds';
import { RealSandbox } from '../real/support/real-sandbox';
import { prepare, PROGRAMS, QUESTION } from './programs';

const READY = { status: expect.stringMatching(/idle|done/), composer: 'empty' };

/** One real program, as the agent `a`. With `shell`, its flags, the command is typed into a shell. */
async function start(name, shell = undefined) {
  const box = await RealSandbox.create();
  const program = prepare(box, name);
  // What is typed gets hooks only if it is found through PATH.
  const [path, ...args] = program.command;
  if (isAbsolute(path)) box.env.PATH = `${dirname(path)}:${box.env.PATH}`;
  await box.spawn('a', shell ? ['bash'] : program.command, [
    '--cwd',
    box.project,
    ...(shell ?? []),
  ]);
  if (shell) await box.ok('send', 'a', [basename(path), ...args].join(' '));
  await box.reaches('a', { kind: name, ...READY });
  const end = async (...args) => {
    const { code, stdout } = await box.run([...args, '--timeout', '120', '--json']);
    return { code, ...JSON.parse(stdout) };
  };
  const hasAnswers = kindNamed(name, {}).hooks !== undefined;
  /** Sends a prompt, and checks that its own answer comes back, or without hooks is drawn. */
  const asks = async (prompt, answer) => {
    box.model.when(prompt, { text: answer });
    const sent = await end('send', 'a', prompt, '--wait');
    expect(sent, await box.ok('read', 'a')).toMatchObject({
      code: 0,
      answer: hasAnswers ? answer : null,
    });
    await box.shows('a', answer);
  };
  const asked = (text) => box.model.prompts().filter((prompt) => prompt.includes(text));
  /** Sends a prompt that has to wait. */
  const holds = async (prompt, reason) => {
    box.model.when(prompt, { text: `Got ${prompt}.` });
    expect((await box.run(['send', 'a', prompt])).code).toBe(3);
    // A program that draws without frames may be caught half drawn, which holds for another reason.
    await expect.poll(async () => (await box.json('explain', 'a')).reason).toMatch(reason);
    expect(asked(prompt)).toEqual([]);
  };
  const arrives = async (prompt) => {
    await box.shows('a', `Got ${prompt}.`);
    await box.reaches('a', READY);
    expect(asked(prompt)).toHaveLength(1);
  };
  return { box, program, end, asks, asked, holds, arrives };
}

type Started = Awaited<ReturnType<typeof start>>;

/** In order, since each leaves the program ready for the next. `lacking` has no such thing to test. */
const STEPS: { name: string; lacking?: string[]; run(it: Started): Promise<void> }[] = [
  {
    name: 'two prompts get their own answers',
    async run({ asks }) {
      await asks('remember the heron', 'First answer.');
      await asks('a second prompt', 'Second answer.');
    },
  },
  {
    name: 'a draft holds',
    async run({ box, holds, arrives, asked }) {
      await box.ok('keys', 'a', 'q');
      await box.reaches('a', { composer: 'draft' });
      await holds('behind-a-draft', /draft|typing/);
      await box.ok('keys', 'a', 'BSpace');
      await arrives('behind-a-draft');
      expect(asked('qbehind')).toEqual([]);
    },
  },
  {
    name: 'a message goes round a draft',
    async run({ box, asked }) {
      await box.ok('keys', 'a', 'q');
      await box.reaches('a', { composer: 'draft' });
      box.model.when('round-it', { text: 'Went round.' });
      await box.ok('send', 'a', 'round-it', '--around-draft');
      await box.shows('a', 'Went round.');
      await expect.poll(async () => (await box.json('explain', 'a')).draft).toBe('q');
      expect(asked('qround')).toEqual([]);
      await box.ok('keys', 'a', 'BSpace');
      await box.reaches('a', READY);
    },
  },
  {
    name: 'a running turn holds, and a long message arrives whole',
    async run({ box, holds, arrives, asked }) {
      const long = `take your time\n${'and read all of this. '.repeat(60)}\nthe end`;
      const held = box.model.hold('take your time');
      await box.ok('send', 'a', long);
      await held.reached;
      await box.reaches('a', { status: 'working' });
      await holds('behind-a-turn', /working|turn/);
      held.release();
      await arrives('behind-a-turn');
      const [received] = asked('take your time');
      expect(received.replace(/\s+/g, ' ')).toContain(long.replace(/\s+/g, ' '));
    },
  },
  {
    name: 'a picker holds',
    lacking: ['opencode', 'kilo', 'qwen', 'copilot', 'cline', 'crush', 'cn'],
    async run({ box, holds, arrives }) {
      await box.ok('keys', 'a', 'C-l');
      await box.reaches('a', { composer: 'dialog' });
      await holds('behind-a-picker', /dialog/);
      await box.ok('keys', 'a', 'Escape');
      await arrives('behind-a-picker');
    },
  },
  {
    name: 'an approval holds, and is answered',
    lacking: ['pi'],
    async run({ box, program, end, holds, arrives }) {
      box.model.when('run it', program.shell('touch approved'), { text: 'Touched.' });
      expect(await end('send', 'a', 'run it', '--wait')).toMatchObject({ outcome: 'blocked' });
      await holds('behind-a-dialog', /dialog|blocked|question/);
      const { question, kind } = await box.agent('a');
      if (kind === 'crush') {
        await box.ok('keys', 'a', 'Enter');
      } else {
        expect(question.text).toContain('touch approved');
        expect(question.choices[0]).toMatch(/^(Yes|Allow once|Approve|Continue)/);
        await box.ok('answer', 'a', '1', '--question', question.id);
      }
      await arrives('behind-a-dialog');
      expect(existsSync(join(box.project, 'approved'))).toBe(true);
    },
  },
  {
    name: 'a question is listed, and gets the choice that was made',
    lacking: ['pi', 'crush'],
    async run({ box, program, end }) {
      const repeat = ({ results }) => ({
        text: /Blue/.test(results[0]) ? 'Chose two.' : results[0],
      });
      box.model.when('ask me', program.question, repeat);
      expect(await end('send', 'a', 'ask me', '--wait')).toMatchObject({ outcome: 'blocked' });
      const { question } = await box.agent('a');
      expect(question.text).toContain(QUESTION.question);
      expect(question.choices.slice(0, 2)).toEqual(QUESTION.options);
      await box.ok('answer', 'a', '2');
      await box.shows('a', 'Chose two.');
      await box.reaches('a', READY);
    },
  },
  {
    name: 'an interrupt stops a turn',
    async run({ box, arrives }) {
      const held = box.model.hold('never ends');
      await box.ok('send', 'a', 'never ends');
      await held.reached;
      await box.reaches('a', { status: 'working' });
      box.model.when('instead', { text: 'Got instead.' });
      await box.ok('send', 'a', 'instead', '--interrupt');
      await arrives('instead');
      held.release();
    },
  },
  {
    name: 'an error fails the turn',
    lacking: ['crush'],
    async run({ box, end, asks }) {
      box.model.when('now fail', { error: 400 });
      expect(await end('send', 'a', 'now fail', '--wait')).toMatchObject({ outcome: 'failed' });
      await box.reaches('a', { failure: expect.stringContaining('Mock API error') });
      await box.ok('continue', 'a');
      await asks('after the error', 'Third answer.');
    },
  },
  {
    name: 'a resume remembers',
    lacking: ['crush', 'cn'],
    async run({ box, asks }) {
      await box.ok('kill', 'a');
      await box.ok('resume', 'a');
      await asks('which bird', 'Fourth answer.');
      const { body } = box.model.requests.find(({ prompt }) => prompt.includes('which bird'));
      expect(JSON.stringify(body)).toContain('remember the heron');
      expect((await box.agent('a')).notice).toMatch(/^resumed conversation/);
    },
  },
];

test.each(Object.keys(PROGRAMS))('%s', async (name) => {
  const started = await start(name);
  for (const step of STEPS.filter(({ lacking }) => !lacking?.includes(name))) {
    await step.run(started).catch(async (error) => {
      const { stdout } = await started.box.run(['explain', 'a']);
      error.message = `${step.name}: ${error.message}\n${stdout}`;
      throw error;
    });
  }
});

const HOOKED = Object.keys(PROGRAMS).filter((name) => kindNamed(name, {}).hooks);

test.each(HOOKED)('%s, typed into a shell, has answers and the MCP server', async (name) => {
  const takesServer = name !== 'cline';
  const { box, asks } = await start(name, takesServer ? ['--mcp'] : []);
  let tries = 0;
  // It may take prompts before it has the server's tools.
  const hasTools = async () => {
    await asks(`prompt ${++tries}`, `Answer ${tries}.`);
    return JSON.stringify(box.model.requests.at(-1).body).includes('send_to_agent');
  };
  await expect.poll(hasTools, { interval: 1000 }).toBe(takesServer);
});
