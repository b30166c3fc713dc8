import { printableLine } from '../protocol/text';

export interface JsonOption {
  json?: boolean;
}

export function print(text: string): void {
  process.stdout.write(`${text}\n`);
}

export function jsonText(value: unknown, indent?: number): string {
  // JSON leaves DEL and the C1 controls bare, and a terminal would act on them.
  const escape = (control: string) => `\\u00${control.charCodeAt(0).toString(16)}`;
  return JSON.stringify(value, null, indent).replace(/[\x7f-\x9f]/g, escape);
}

export function printJson(value: unknown): void {
  print(jsonText(value, 2));
}

/** One line with the cause, then what to do. Also for warnings and progress. */
export function printError(cause: string, hint?: string): void {
  process.stderr.write(
    `agents: ${printableLine(cause)}\n${hint ? `${printableLine(hint)}\n` : ''}`,
  );
}

/** The end of a verb's help. */
export function example(...commands: string[]): string {
  const heading = commands.length > 1 ? 'Examples' : 'Example';
  return `\n${heading}:\n${commands.map((command) => `  ${command}`).join('\n')}`;
}
