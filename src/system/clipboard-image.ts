import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { AgentsError, codeOf } from '../protocol/errors';
import { KIB, MAX_ATTACHMENT_BYTES, MIB } from '../protocol/limits';

const TIMEOUT_MS = 10_000;
const PNG_START = Buffer.from('\x89PNG', 'latin1');

function toolFor(env: NodeJS.ProcessEnv): [program: string, ...args: string[]] {
  if (process.platform === 'darwin') return ['osascript', '-e', 'the clipboard as «class PNGf»'];
  if (env.WAYLAND_DISPLAY) return ['wl-paste', '--type', 'image/png'];
  if (env.DISPLAY) return ['xclip', '-selection', 'clipboard', '-target', 'image/png', '-out'];
  throw new AgentsError(
    'unsupported',
    'there is no desktop here to have a clipboard; run agents on your own machine',
  );
}

/** The image on this machine's clipboard, as a PNG, from the system's own tool. */
export async function clipboardImage(signal?: AbortSignal, env = process.env): Promise<Buffer> {
  const [program, ...args] = toolFor(env);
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
