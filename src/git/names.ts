// A file's name is bytes, in any encoding or none. Here a name is a string with one character for each
// byte, from the top of the checkout, so that it goes back to git and to the disk unchanged.
import type { Stats } from 'node:fs';
import { lstat } from 'node:fs/promises';

const MAX_NAMES_LISTED = 10;

export function bytesOf(name: string): Buffer {
  return Buffer.from(name, 'latin1');
}

/** For people. */
export function shown(name: string): string {
  return bytesOf(name).toString();
}

export function listed(names: string[]): string {
  const more = names.length > MAX_NAMES_LISTED ? ['...'] : [];
  return [...names.slice(0, MAX_NAMES_LISTED).map(shown), ...more].join(', ');
}

export function pathOf(top: string, name: string): Buffer {
  return Buffer.concat([Buffer.from(`${top}/`), bytesOf(name)]);
}

export function statOf(top: string, name: string): Promise<Stats | undefined> {
  return lstat(pathOf(top, name)).catch(() => undefined);
}

/** As input for a command with `-z`. */
export function terminated(lines: string[]): Buffer {
  return bytesOf(lines.map((line) => `${line}\0`).join(''));
}

/** The folders that hold a file, innermost first. */
export function foldersOf(name: string): string[] {
  return [...name.matchAll(/\/(?!$)/g)].map(({ index }) => name.slice(0, index)).reverse();
}

/** Gives a test of whether a name is one of these, or lies inside one. */
export function within(names: string[]): (name: string) => boolean {
  const all = new Set(names.map((name) => name.replace(/\/$/, '')));
  return (name) => all.has(name) || foldersOf(name).some((folder) => all.has(folder));
}

/** The same, or holds one: a file and a folder cannot have one name. */
export function touching(names: string[]): (name: string) => boolean {
  const [isWithin, folders] = [within(names), new Set(names.flatMap(foldersOf))];
  return (name) => folders.has(name) || isWithin(name);
}
