import type { ZodError } from 'zod';

/** The first thing wrong with a value, on one line. */
export function describeSchemaError({ issues: [issue] }: ZodError): string {
  if (!issue) return 'invalid value';
  return issue.path.length ? `${issue.path.join('.')}: ${issue.message}` : issue.message;
}
