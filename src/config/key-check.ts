import { parseKeyName } from '../terminal/input/key-names';
import { CONTROL_KEYS, LETTER_KEYS, TILDE_KEYS } from '../terminal/input/key-table';
import { nearMiss } from './near-miss';

const KEY_NAMES = ['Space', ...CONTROL_KEYS.keys(), ...LETTER_KEYS.keys(), ...TILDE_KEYS.keys()];

/** Modifiers as keyboards, editors and other multiplexers spell them. */
const MODIFIER = /(c|ctrl|control|m|alt|meta|opt|option|s|shift)[-+ ]+(?=.)/giy;
const LETTERS: Record<string, string> = { c: 'C', s: 'S' };

/** What is wrong with a key's name, if anything. */
export function checkKeyName(name: string): string | undefined {
  if (parseKeyName(name)) return undefined;
  const modifiers = [...name.matchAll(MODIFIER)];
  const rest = name.slice(modifiers.map(([whole]) => whole).join('').length);
  const key = parseKeyName(rest) ? rest : nearMiss(rest, KEY_NAMES);
  if (!key) return `"${name}" is not a key; write one such as a, C-a, M-Left or F5`;
  const prefixes = modifiers.map(([whole]) => `${LETTERS[whole.charAt(0).toLowerCase()] ?? 'M'}-`);
  const meant = prefixes.includes('C-') && key.length === 1 ? key.toLowerCase() : key;
  return `"${name}" is not a key; did you mean "${prefixes.join('')}${meant}"?`;
}
