import { mkdir, open, rename, rm, writeFile } from 'node:fs/promises';
import { dirname } from 'node:path';

export const TEMPORARY_SUFFIX = '.tmp';

/**
 * Leaves the old content or the new, whenever the machine stops. One writer per file at a time.
 * write-file-atomic would not do: it takes a short write, as on a full disk, for a whole one.
 */
export async function writeDurably(file: string, content: string): Promise<void> {
  const made = await mkdir(dirname(file), { recursive: true, mode: 0o700 });
  if (made) await syncFolder(dirname(made));
  await replace(file, content, true);
  await syncFolder(dirname(file));
}

/** The same, but a power cut may take it back. On macOS each sync empties the whole disk's cache. */
export async function writeAtomically(file: string, content: string): Promise<void> {
  await mkdir(dirname(file), { recursive: true, mode: 0o700 });
  await replace(file, content, false);
}

async function replace(file: string, content: string, flush: boolean): Promise<void> {
  const temporary = file + TEMPORARY_SUFFIX;
  try {
    await writeFile(temporary, content, { mode: 0o600, flush });
    await rename(temporary, file);
  } catch (error) {
    await rm(temporary, { force: true }).catch(() => {});
    throw error;
  }
}

export async function removeDurably(file: string): Promise<void> {
  await rm(file);
  await syncFolder(dirname(file));
}

async function syncFolder(path: string): Promise<void> {
  const folder = await open(path);
  await folder.sync().finally(() => folder.close());
}
