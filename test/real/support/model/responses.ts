import { NO_SUCH_TOOL, textsOf, TOKENS, type Api } from './api';

/** What Codex itself puts into user messages. */
const INJECTED = /^\s*(<(environment_context|turn_aborted)>|# AGENTS\.md instructions)/;

export const responses: Api = {
  kind: 'codex',
  path: /^\/v1\/responses$/,
  entries: (body) =>
    body.input.flatMap((item) => {
      if (item.type?.endsWith('_call')) return { role: 'assistant', text: '' };
      if (item.type?.endsWith('_call_output')) {
        return { role: 'tool', text: textsOf(item.output).join('\n') };
      }
      if (item.role !== 'user' && item.role !== 'assistant') return [];
      return textsOf(item.content)
        .filter((text) => !INJECTED.test(text))
        .map((text) => ({ role: item.role, text }));
    }),
  script: (tool, input) =>
    `const tool = tools.mcp__agents__${tool};
     text(tool ? (await tool(${JSON.stringify(input)})).content[0].text : '${NO_SUCH_TOOL}')`,
  sideAnswer: (body) => (body.text?.format ? '{"title":"Mock title"}' : undefined),
  shell: (cmd) => ({
    name: 'exec_command',
    input: { cmd, sandbox_permissions: 'require_escalated', justification: 'The test asks.' },
  }),
  events(output, id) {
    const response = { id: `resp_${id}` };
    const usage = {
      input_tokens: TOKENS.input,
      output_tokens: TOKENS.output,
      total_tokens: TOKENS.input + TOKENS.output,
    };
    const streamed = [];
    let item;
    if ('text' in output) {
      const message = { type: 'message', id: `msg_${id}`, role: 'assistant' };
      item = { ...message, content: [{ type: 'output_text', text: output.text }] };
      streamed.push(
        { type: 'response.output_item.added', item: { ...message, content: [] } },
        { type: 'response.output_text.delta', delta: output.text },
      );
    } else if ('script' in output) {
      item = { type: 'custom_tool_call', call_id: id, name: 'exec', input: output.script };
    } else {
      const { input, ...tool } = output.call;
      item = { type: 'function_call', call_id: id, ...tool, arguments: JSON.stringify(input) };
    }
    return [
      { type: 'response.created', response },
      ...streamed,
      { type: 'response.output_item.done', item },
      { type: 'response.completed', response: { ...response, usage } },
    ];
  },
};
