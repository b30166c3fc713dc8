// Images that the person pastes or drops on a pane. Each goes to the agent's host, and its path is pasted.
import { statSync } from 'node:fs';
import { homedir } from 'node:os';
import { isAbsolute } from 'node:path';
import { fileURLToPath } from 'node:url';
import { readAttachment, upload, type Attachment } from '../../client/attachments';
import { formatAddress } from '../../protocol/address';
import { AgentsError, messageOf } from '../../protocol/errors';
import { KIB } from '../../protocol/limits';
import { shellQuote } from '../../protocol/shell-quote';
import { splitWords } from '../../protocol/split-words';
import { clipboardImage } from '../../system/clipboard';
import type { InputEvent } from '../../terminal/input/events';
import { keyName } from '../../terminal/input/key-names';
import type { Needs } from '../context';
import type { Pane } from './pane';

const IMAGE_NAME = /\.(png|jpe?g|gif|webp|bmp|tiff?|heic|avif|svg)$/i;
/** A longer paste is no list of dropped files. */
const MAX_PATHS_BYTES = 8 * KIB;
const MAX_WAITING_KEYS = 10_000;

type Context = Needs<'copiedByProgram'>;
type Reader = (signal: AbortSignal) => Promise<Attachment>;

/** Gives a pane a paste. If it names images here and the agent is on a box, they are sent in its place. */
export function pasteInto(ui: Context, pane: Pane, event: InputEvent): void {
  const mayUpload = pane.broker.transport.remote && pane.input && !pane.copy && !pane.sending;
  const isShort = event.type === 'paste' && event.bytes.length <= MAX_PATHS_BYTES;
  const text = mayUpload && isShort ? Buffer.from(event.bytes).toString() : '';
  // A program that sets the clipboard must not get to choose which of the person's files it is sent.
  const paths = text.trim() === ui.copiedByProgram.trim() ? [] : imagePaths(text);
  if (paths.length === 0) return pane.send(event);
  const readers = paths.map((path) => () => readAttachment(path));
  void sendImages(ui, pane, readers, text.endsWith(' ') ? ' ' : '');
}

export function pasteClipboardImage(ui: Context, pane: Pane): void {
  if (!pane.input) return ui.say(`${formatAddress(pane.agent)} takes no keys now`, 'warning');
  if (pane.sending) return ui.say('an image is already on its way', 'warning');
  pane.leaveCopyMode();
  const read: Reader = async (signal) => ({
    name: 'clipboard.png',
    bytes: await clipboardImage(signal),
  });
  void sendImages(ui, pane, [read]);
}

/** The images that a paste names, if it holds nothing else. Terminals quote or escape a path, or give a URL. */
export function imagePaths(text: string): string[] {
  const spellings = [text.trim().split(/[\r\n]+/), splitWords(text)];
  return spellings.map((words) => words.map(pathOf)).find((paths) => paths.every(isImage)) ?? [];
}

function pathOf(word: string): string {
  try {
    return word.startsWith('file://') ? fileURLToPath(word) : word.replace(/^~(?=\/)/, homedir);
  } catch {
    return '';
  }
}

function isImage(path: string): boolean {
  try {
    return isAbsolute(path) && IMAGE_NAME.test(path) && statSync(path).isFile();
  } catch {
    return false;
  }
}

/** Keys typed meanwhile wait, so that an Enter never submits the prompt without its image. */
async function sendImages(ui: Context, pane: Pane, readers: Reader[], after = ''): Promise<void> {
  const stop = new AbortController();
  const { signal } = stop;
  const waiting: InputEvent[] = [];
  const cancel = (why: string) => stop.abort(new AgentsError('failed', why));
  const take = (event: InputEvent) => {
    const name = event.type === 'key' ? keyName(event) : '';
    if (name === 'Escape' || name === 'C-c') cancel('you cancelled it');
    else if (waiting.push(event) > MAX_WAITING_KEYS) cancel('too many keys were waiting for it');
  };
  const show = (status: string) => {
    if (pane.sending?.status === status) return;
    pane.sending = { status, take, cancel };
    ui.changed();
  };
  const paths: string[] = [];
  try {
    const target = { broker: pane.broker, agent: { instance: pane.agent.instance } };
    for (const read of readers) {
      show('reading the image; Esc cancels');
      const file = await read(signal);
      const progress = (percent: number) => show(`${percent}% of ${file.name} sent; Esc cancels`);
      progress(0);
      paths.push(await upload(target, file, { signal, progress }));
    }
    signal.throwIfAborted();
    if (!pane.input) throw new AgentsError('not_running', 'the agent takes no keys now');
  } catch (error) {
    pane.sending = undefined;
    const typed = waiting.some((event) => event.type !== 'key' || event.action !== 'release');
    const lost = typed ? 'the image and the keys after it were' : 'the image was';
    return ui.say(`${lost} not sent: ${messageOf(signal.reason ?? error)}`, 'bad');
  }
  pane.sending = undefined;
  const words = paths.map((path) => (pane.agent.kind === 'shell' ? shellQuote(path) : path));
  pane.send({ type: 'paste', bytes: Buffer.from(words.join(' ') + after) });
  for (const event of waiting) pasteInto(ui, pane, event);
  ui.changed();
}
