import { basename } from 'node:path';
import * as z from 'zod';
import { postMessage } from '../../client/send-message';
import { spawnAgent } from '../../client/spawn-agent';
import { findHome } from '../../config/home';
import { LiveConfig } from '../../config/live-config';
import { BUILT_IN_KINDS, kindsInForce } from '../../kinds';
import type { Kind } from '../../kinds/kind';
import { AgentsError, messageOf } from '../../protocol/errors';
import { messageText } from '../../protocol/message-text';
import { summarise } from '../agent-summary';
import { defineTool } from '../tool';

/** The kinds that ask before they act. One that approves its own tools is as good as a shell. */
function askingKinds(kinds: readonly Kind[]): string[] {
  return kinds.filter((kind) => kind.approvesTools === false).map((kind) => kind.name);
}

const Input = z.strictObject({
  name: z.string().describe('A new NAME, or NAME@HOST'),
  kind: z
    .string()
    .optional()
    .describe(`Such as ${askingKinds(BUILT_IN_KINDS).join(', ')}`),
  command: z
    .array(z.string())
    .min(1)
    .optional()
    .describe('Any program and its arguments, if the server was started with --allow-shell'),
  model: z
    .string()
    .regex(/^\w[\w.:/@[\]-]*$/)
    .optional()
    .describe("The model, if not the agent's default"),
  cwd: z.string().optional().describe('Its folder: by default yours, or the home folder on a host'),
  worktree: z.boolean().optional().describe('Gives it a git worktree and a branch of its own'),
  prompt: z.string().optional().describe('Its first message, delivered once it is ready'),
});

function commandOf(input: z.infer<typeof Input>, allowShell: boolean): string[] {
  const { kind, model } = input;
  const [program = kind, ...args] = input.command ?? [];
  const config = new LiveConfig(findHome());
  config.close();
  const kinds = kindsInForce(config.current.kinds);
  const asking = askingKinds(kinds);
  const choice = `Give a "kind" of ${asking.join(', ')}.`;
  if (program === undefined) throw new AgentsError('usage', 'there is nothing to start', choice);
  // A flag can switch an agent's approvals off, and a false kind would open a shell to messages.
  const isPlain = asking.includes(program) && !args.length && program === (kind ?? program);
  if (!isPlain && !allowShell) {
    const cause =
      'without --allow-shell, this server starts only coding agents that ask before they act, with no arguments';
    throw new AgentsError('unsupported', cause, choice);
  }
  if (!input.command && kind === 'shell') return [basename(process.env.SHELL || 'sh')];
  const named = isPlain || !input.command ? kinds.find(({ name }) => name === program) : undefined;
  const option = named ? named.modelOption : '--model';
  if (model && !option) throw new AgentsError('usage', `${program} takes no model as it starts`);
  const choosesModel = model && option ? [option, model] : [];
  const asks = allowShell ? [] : (named?.askArgs ?? []);
  return [named?.command ?? program, ...asks, ...choosesModel, ...args];
}

export const spawnAgentTool = defineTool({
  name: 'spawn_agent',
  description:
    'Starts a coding agent in a pane of its own, and returns at once. With a prompt, pass the ' +
    '"message" of the result to wait_for_agent to get the answer.',
  input: Input,
  async run(input, { fleet, allowShell, sender }) {
    const { name, cwd, worktree } = input;
    const command = commandOf(input, allowShell);
    // Checked first, so that a bad prompt starts nothing.
    const prompt = input.prompt ? messageText(input.prompt) : undefined;
    const kind = input.command && input.kind;
    const agent = await spawnAgent(fleet, name, {
      command,
      kind,
      cwd,
      worktree,
      guarded: !allowShell,
    });
    if (prompt === undefined) return summarise(agent);
    try {
      const located = { broker: await fleet.broker(agent.host), agent: { id: agent.id } };
      const options = { from: await sender(), agentsOnly: !allowShell };
      const { id } = await postMessage(located, prompt, options);
      return { ...summarise(agent), message: id };
    } catch (error) {
      throw new AgentsError(
        'failed',
        `${name} has started, without the prompt: ${messageOf(error)}`,
      );
    }
  },
});
