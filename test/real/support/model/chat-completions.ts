import { textsOf, TOKENS, type Api } from './api';

/** What Kilo, Qwen Code and Cline add in the person's name. */
const ADDED = /^\s*<(environment_details|system-reminder|hook_context)\b/;

export const chatCompletions: Api = {
  kind: 'opencode',
  path: /^\/v1\/chat\/completions$/,
  entries: (body) =>
    body.messages.flatMap(({ role, content }) => {
      if (role === 'system') return [];
      const texts = textsOf(content);
      const own = role === 'user' ? texts.filter((it) => !ADDED.test(it)) : [texts.join('\n')];
      return own.map((text) => ({ role, text }));
    }),
  tools: (body) => (body.tools ?? []).map((tool) => ({ name: tool.function.name })),
  sideAnswer: (body) => (body.tools?.length ? undefined : 'Mock title'),
  shell: (command) => ({ name: 'bash', input: { command, description: 'The test asks' } }),
  events(output, id) {
    const chunk = (choice) => ({ id, model: 'demo', choices: [{ index: 0, ...choice }] });
    const call = ({ name, input }) => ({
      index: 0,
      id: `call_${id}`,
      type: 'function',
      function: { name, arguments: JSON.stringify(input) },
    });
    const [delta, finish_reason] =
      'text' in output
        ? [{ content: output.text }, 'stop']
        : [{ tool_calls: [call(output.call)] }, 'tool_calls'];
    return [
      chunk({ delta: { role: 'assistant', ...delta } }),
      {
        ...chunk({ delta: {}, finish_reason }),
        usage: { prompt_tokens: TOKENS.input, completion_tokens: TOKENS.output },
      },
      '[DONE]',
    ];
  },
};
