import { TOKENS, type Api } from './api';

/** What Gemini CLI itself puts into user messages. */
const INJECTED = /^\s*<(session_context|hook_context)>/;

export const gemini: Api = {
  kind: 'gemini',
  path: /^\/v1beta\/models\/.*:(streamG|g)enerateContent$/,
  entries: (body) =>
    body.contents.flatMap(({ role, parts }) =>
      parts.flatMap(({ text = '', functionResponse }) => {
        if (role === 'model') return { role: 'assistant', text };
        if (!functionResponse) return INJECTED.test(text) ? [] : { role: 'user', text };
        const { output, error } = functionResponse.response;
        return { role: 'tool', text: output ?? error ?? '' };
      }),
    ),
  tools: (body) => (body.tools ?? []).flatMap((tool) => tool.functionDeclarations ?? []),
  sideAnswer: (body) => (gemini.tools(body).length ? undefined : '{}'),
  shell: (command) => ({ name: 'run_shell_command', input: { command } }),
  events(output) {
    const part =
      'text' in output
        ? output
        : { functionCall: { name: output.call.name, args: output.call.input } };
    return [
      {
        candidates: [{ content: { role: 'model', parts: [part] }, finishReason: 'STOP' }],
        usageMetadata: {
          promptTokenCount: TOKENS.input,
          candidatesTokenCount: TOKENS.output,
          totalTokenCount: TOKENS.input + TOKENS.output,
        },
      },
    ];
  },
};
