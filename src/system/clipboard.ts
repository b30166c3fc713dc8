// This machine's clipboard, through the system's own tools.
import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { promisify } from 'node:util';
import { AgentsError, codeOf } from '../protocol/errors';
import { KIB, MAX_ATTACHMENT_BYTES, MIB } from '../protocol/limits';

const TIMEOUT_MS = 10_000;
const PNG_START = Buffer.from('\x89PNG', 'latin1');

type Command = [program: string, ...args: string[]];

const TOOLS = {
  macos: {
    // It reads bytes in the locale's encoding, which without one is not UTF-8.
    writeText: ['env', 'LC_ALL=en_US.UTF-8', 'pbcopy'],
    readImage: ['osascript', '-e', 'the clipboard as «class PNGf»'],
  },
  wayland: {
    writeText: ['wl-copy', '--type', 'text/plain;charset=utf-8'],
    readImage: ['wl-paste', '--type', 'image/png'],
  },
  x11: {
    writeText: ['xclip', '-selection', 'clipboard', '-in'],
    readImage: ['xclip', '-selection', 'clipboard', '-target', 'image/png', '-out'],
  },
} satisfies Record<string, Record<string, Command>>;

function toolsFor(env: NodeJS.ProcessEnv) {
  if (process.platform === 'darwin') return TOOLS.macos;
  if (env.WAYLAND_DISPLAY) return TOOLS.wayland;
  return env.DISPLAY ? TOOLS.x11 : undefined;
}

/** Whether the text is now on the clipboard. Over SSH it is not tried: the person sits elsewhere. */
export async function writeClipboard(text: string, env = process.env): Promise<boolean> {
  const tools = toolsFor(env);
  if (!tools || env.SSH_CONNECTION || env.SSH_TTY) return false;
  const [program, ...args] = tools.writeText;
  // On Linux the tool leaves a process behind to serve the text, which must outlive our terminal.
  const tool = spawn(program, args, {
    env,
    detached: true,
    stdio: ['pipe', 'ignore', 'ignore'],
    signal: AbortSignal.timeout(TIMEOUT_MS),
  });
  try {
    await once(tool, 'spawn');
    tool.stdin.on('error', () => {}).end(text);
    await once(tool, 'exit');
    return tool.exitCode === 0;
  } catch {
    return false;
  }
}

/** The image on this machine's clipboard, as a PNG. */
export async function clipboardImage(signal?: AbortSignal, env = process.env): Promise<Buffer> {
  const tools = toolsFor(env);
  if (!tools) {
    const problem = 'there is no desktop here to have a clipboard; run agents on your own machine';
    throw new AgentsError('unsupported', problem);
  }
  const [program, ...args] = tools.readImage;
  const inHex = program === 'osascript';
  const maxBuffer = inHex ? 2 * MAX_ATTACHMENT_BYTES + KIB : MAX_ATTACHMENT_BYTES;
  const options = { encoding: 'buffer', timeout: TIMEOUT_MS, maxBuffer, env, signal } as const;
  const { stdout } = await promisify(execFile)(program, args, options).catch((error: unknown) => {
    if (codeOf(error) === 'ENOENT')
      throw new AgentsError('unsupported', `install ${program} to paste the clipboard's image`);
    if (codeOf(error) === 'ERR_CHILD_PROCESS_STDIO_MAXBUFFER')
      throw new AgentsError(
        'too_large',
        `the clipboard's image is over ${MAX_ATTACHMENT_BYTES / MIB} MiB`,
      );
    // Each of the tools fails when the clipboard holds something else.
    return { stdout: Buffer.alloc(0) };
  });
  const image = inHex ? Buffer.from(/PNGf(\w+)/.exec(stdout.toString())?.[1] ?? '', 'hex') : stdout;
  if (image.subarray(0, PNG_START.length).equals(PNG_START)) return image;
  throw new AgentsError('failed', 'the clipboard holds no image');
}
