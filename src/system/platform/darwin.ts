// macOS has no /proc, so it is asked through `ps` and `lsof`. None of this has been run on a Mac.
// What Linux's programs of those names understand too is tested there.
import { existsSync } from 'node:fs';
import { KIB } from '../../protocol/limits';
import { askProgram, askProgramSync } from '../child';
import { flagsFromStty, MAX_GROUP_SIZE, toolPath, type Platform } from './platform';

/** Without it, `ps` escapes every character outside ASCII. */
const ask = (tool: string, args: string[]) =>
  askProgram(tool, args, { env: { PATH: toolPath(), LC_CTYPE: 'UTF-8' } });

/** A start time is printed as a date, which must not vary with the broker's locale or zone. */
const askNow = (tool: string, args: string[]) =>
  askProgramSync(tool, args, { PATH: toolPath(), LC_ALL: 'C', TZ: 'UTC' }).trim();

const columns = (...names: string[]) => names.flatMap((name) => ['-o', `${name}=`]);

async function table(selection: string[], ...names: string[]): Promise<string[][]> {
  const listing = await ask('ps', [...selection, ...columns(...names)]);
  return listing
    .trim()
    .split('\n')
    .map((line) => line.trim().split(/\s+/));
}

/** By pid, what each has open as that descriptor. */
async function filesOf(pids: number[], descriptor: string): Promise<Map<number, string>> {
  const fields = await ask('lsof', ['-w', '-a', '-p', pids.join(), '-d', descriptor, '-F', 'pn0']);
  const found = fields.matchAll(/^p(\d+)\0[^]*?[\0\n]n([^\0]*)/gm);
  return new Map([...found].map(([, pid, name = '']) => [Number(pid), name]));
}

/** Puts together again the words of a path that holds spaces, if there is such a file. */
function rejoinPaths(words: string[]): string[] {
  const joined: string[] = [];
  for (let at = 0; at < words.length;) {
    const spanning = (count: number) => words.slice(at, at + count).join(' ');
    const mayGoOn = words[at]?.startsWith('/') && !existsSync(spanning(1));
    const count = (mayGoOn && [2, 3, 4, 5].find((each) => existsSync(spanning(each)))) || 1;
    joined.push(spanning(count));
    at += count;
  }
  return joined;
}

export const darwin: Platform = {
  looksAreCostly: true,
  watchesWholeTree: true,
  outputBytes: KIB,
  lineBytes: 1023,
  // It has the system call, and no command for it.
  newSession: ['perl', '-MPOSIX', '-e', 'POSIX::setsid(); exec @ARGV'],

  bootId: () => askNow('sysctl', ['-n', 'kern.bootsessionuuid']),

  describe(pid) {
    const line = askNow('ps', [...columns('state', 'pgid', 'lstart'), '-p', String(pid)]);
    const [, group, startedAt] = /^[^Z]\S*\s+(\d+)\s+(.+)$/.exec(line) ?? [];
    return startedAt
      ? { group: Number(group), startedAt, stopped: line.startsWith('T') }
      : undefined;
  },

  processesWith: (variable) =>
    askNow('ps', ['-xEww', ...columns('pid', 'command')])
      .split('\n')
      .filter((line) => `${line} `.includes(` ${variable} `))
      .map((line) => parseInt(line)),

  // `ps` runs them together, so where one ends cannot be known.
  variablesOf: () => [],

  async allProcesses() {
    const rows = await table(['-A'], 'pid', 'ppid', 'pgid', 'rss', 'time');
    return rows.map(([pid, parent, session, kib, time = '']) => ({
      ...{ pid: Number(pid), parent: Number(parent), session: Number(session) },
      cpuMs: 1000 * time.split(':').reduce((sum, part) => sum * 60 + parseFloat(part), 0),
      memoryBytes: () => KIB * Number(kib),
    }));
  },

  workingFolder: async (pid) => (await filesOf([pid], 'cwd')).get(pid),
  openFiles: (pid) =>
    [...askNow('lsof', ['-w', '-p', String(pid), '-Fn']).matchAll(/^n(\/.*)/gm)].map(
      ([, path = '']) => path,
    ),

  programListeningAt: () => undefined,

  async isAcceptedBy(pids, { server, client }) {
    if (pids.length === 0) return false;
    // It fails when it finds nothing.
    const names = await ask('lsof', [
      '-nP',
      '-a',
      '-p',
      pids.join(),
      `-iTCP:${server}`,
      '-Fn',
    ]).catch(() => '');
    return names.split('\n').includes(`n127.0.0.1:${server}->127.0.0.1:${client}`);
  },

  async foregroundGroup({ tty }) {
    const onTerminal = ['-ww', '-t', tty.replace('/dev/', '')];
    const rows = await table(onTerminal, 'pid', 'ppid', 'pgid', 'tpgid', 'args');
    const leader = Number(rows[0]?.[3]);
    if (!(leader > 0)) return [];
    const members = rows
      .filter(([, , group]) => Number(group) === leader)
      .map(([pid, parent, , , ...words]) => ({ pid: Number(pid), parent: Number(parent), words }));
    const others = members
      .flatMap(({ pid }) => (pid === leader ? [] : pid))
      .slice(0, MAX_GROUP_SIZE);
    // `lsof` fails if one of them has just ended. Taking a helper for the program is the worse mistake.
    const inputs =
      others.length > 0 ? await filesOf(others, '0').catch(() => undefined) : undefined;
    const pids = [leader];
    for (const pid of pids) {
      const readers = members.filter(
        (each) => each.parent === pid && inputs?.get(each.pid) === tty,
      );
      pids.push(...readers.map((each) => each.pid));
    }
    return pids.map((pid) => {
      const words = members.find((each) => each.pid === pid)?.words ?? [''];
      return { pid, argv: rejoinPaths(words), isSplit: true };
    });
  },

  async childTerminals(parent) {
    return (await table(['-x'], 'pid', 'ppid', 'tty'))
      .filter(([, ppid]) => Number(ppid) === parent)
      .map(([pid, , tty]) => ({ pid: Number(pid), tty: `/dev/${tty}` }));
  },

  terminalFlags: (tty) => flagsFromStty('-f', tty),

  sessionWarning: () =>
    askNow('launchctl', ['managername']) === 'Aqua'
      ? undefined
      : 'the broker was started outside the desktop session, so its agents cannot read the Keychain and may seem signed out; the manual has a LaunchAgent for it',
};
