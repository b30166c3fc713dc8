/** One message of a conversation, in a form common to the four APIs. */
export interface Entry {
  role: 'user' | 'assistant' | 'tool';
  text: string;
}

/** The answer to a step whose tool the agent does not offer, as while its MCP server starts. */
export const NO_SUCH_TOOL = 'I have no such tool.';

/** The tokens that every response says it took. */
export const TOKENS = { input: 7000, output: 30 };

export interface Tool {
  name: string;
}

export type Output = { text: string } | { call: Tool & { input: object } } | { script: string };

/** How one agent talks to its model. */
export interface Api {
  kind: string;
  path: RegExp;
  entries(body): Entry[];
  tools?(body): Tool[];
  /** In place of `tools`, for a model that calls an MCP tool by writing code. */
  script?(tool: string, input: object): string;
  /** A request that the person never sees, such as for a title. Gives the text that satisfies it. */
  sideAnswer(body): string | undefined;
  /** A call of the agent's shell tool that needs an approval. */
  shell(command: string): Tool & { input: object };
  /** The server-sent events of a whole response. `id` is unique to it. */
  events(output: Output, id: string): (object | string)[];
}

/** The texts of content that is either a string or a list of parts. */
export function textsOf(content): string[] {
  if (typeof content === 'string') return [content];
  return (content ?? []).flatMap((part) => part.text ?? []);
}
