import { textsOf, TOKENS, type Api } from './api';

/** What Claude Code itself puts into user messages. */
const INJECTED = /^\s*(<(system-reminder|local-command-|command-name)|\[Request interrupted)/;

export const anthropic: Api = {
  kind: 'claude',
  path: /^\/v1\/messages$/,
  entries: (body) =>
    body.messages.flatMap(({ role, content }) => {
      if (role === 'assistant') return { role, text: textsOf(content).join('') };
      if (role !== 'user') return [];
      const parts = typeof content === 'string' ? [{ type: 'text', text: content }] : content;
      return parts.flatMap((part) => {
        if (part.type === 'tool_result') {
          return { role: 'tool', text: textsOf(part.content).join('\n') };
        }
        return part.type === 'text' && !INJECTED.test(part.text) ? { role, text: part.text } : [];
      });
    }),
  tools: (body) => body.tools ?? [],
  sideAnswer(body) {
    if (!body.tools?.length) return '{"title":"Mock title"}';
    if (JSON.stringify(body.messages.slice(-2)).includes('SUGGESTION MODE')) return 'run the tests';
  },
  shell: (command) => ({ name: 'Bash', input: { command } }),
  events(output, id) {
    const [block, delta, stop_reason] =
      'text' in output
        ? [{ type: 'text', text: '' }, { type: 'text_delta', text: output.text }, 'end_turn']
        : [
            { type: 'tool_use', id: `toolu_${id}`, name: output.call.name, input: {} },
            { type: 'input_json_delta', partial_json: JSON.stringify(output.call.input) },
            'tool_use',
          ];
    const usage = { input_tokens: TOKENS.input, output_tokens: TOKENS.output };
    const message = { id: `msg_${id}`, type: 'message', role: 'assistant', model: 'mock' };
    return [
      { type: 'message_start', message: { ...message, content: [], usage } },
      { type: 'content_block_start', index: 0, content_block: block },
      { type: 'content_block_delta', index: 0, delta },
      { type: 'content_block_stop', index: 0 },
      { type: 'message_delta', delta: { stop_reason }, usage },
      { type: 'message_stop' },
    ];
  },
};
