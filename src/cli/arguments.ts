// Parsers for the values of flags. Commander reports what they throw as bad usage.
import { InvalidArgumentError } from 'commander';
import type { Size } from '../protocol/agent';
import { MAX_COLS, MAX_ROWS } from '../protocol/limits';

const UNIT_MS: Record<string, number> = { ms: 1, s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000 };

/** Gives milliseconds. */
export function parseDuration(text: string): number {
  const [, amount, unit = 's'] = /^(\d+\.?\d*|\.\d+)(ms|s|m|h|d)?$/.exec(text) ?? [];
  if (!amount) throw new InvalidArgumentError('Use seconds, or a unit: 30, 0.5, 5m.');
  return Math.round(Number(amount) * (UNIT_MS[unit] ?? 0));
}

export function parseCount(text: string): number {
  if (/^\d{1,15}$/.test(text) && Number(text) > 0) return Number(text);
  throw new InvalidArgumentError('Use a whole number above 0.');
}

export function parseTurn(text: string): number | 'last' {
  return text === 'last' ? text : parseCount(text);
}

export function parseSize(text: string): Size {
  const [cols = 0, rows = 0] = /^(\d+)x(\d+)$/i.exec(text)?.slice(1).map(Number) ?? [];
  if (cols >= 2 && rows >= 1 && cols <= MAX_COLS && rows <= MAX_ROWS) return { cols, rows };
  throw new InvalidArgumentError(
    `Use COLSxROWS, from 2x1 to the limit of ${MAX_COLS}x${MAX_ROWS}.`,
  );
}

/** Collects repeated `K=V` flags. */
export function parseVariable(
  text: string,
  earlier: Record<string, string> = {},
): Record<string, string> {
  const equals = text.indexOf('=');
  if (equals < 1) throw new InvalidArgumentError('Use NAME=VALUE.');
  return { ...earlier, [text.slice(0, equals)]: text.slice(equals + 1) };
}
