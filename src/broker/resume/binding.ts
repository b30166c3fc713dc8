// Which conversation an agent goes back to. Pure, and worked out only from what the broker saw.
import { findKind, recognise } from '../../kinds';
import { programName } from '../../kinds/invocation';
import type { Kind, UserKinds } from '../../kinds/kind';
import { isInteractive, isShell } from '../../kinds/shell/programs';
import {
  isConversationId,
  readLaunch,
  resumeArguments,
  type ResumeStyle,
} from '../../kinds/resume';
import type { AgentRecord } from '../agent-record';

/** A coding agent, and the ways to start it again. */
export interface Binding {
  kind: string;
  style: ResumeStyle;
  folder: string;
  /** `reported` by a hook, `detected` in its arguments, or `synthesized`: the folder's latest. */
  source: 'reported' | 'detected' | 'synthesized';
  id?: string;
  resume: string[];
  /** The same flags, for a new conversation. */
  fresh: string[];
}

export type Comeback =
  /** `tunnelled`: behind `ssh` or `docker exec`, where we cannot see whether it has ended. */
  | { as: 'agent'; binding: Binding; tunnelled: boolean }
  | { as: 'shell'; folder: string; binding?: Binding }
  | { as: 'program'; binding?: undefined };

export function comebackOf(record: AgentRecord, userKinds: UserKinds): Comeback {
  const { command, cwd, inner } = record;
  const program = recognise(command, userKinds);
  if (program && isShell(program) && isInteractive(program)) {
    const folder = record.lastFolder ?? cwd;
    const agent = inner && recognise(inner.command, userKinds);
    if (!agent) return { as: 'shell', folder };
    return { as: 'shell', folder, binding: bind(record, agent, inner.command, folder) };
  }
  const direct = program && bind(record, program, command, record.lastFolder ?? cwd);
  if (direct) return { as: 'agent', binding: direct, tunnelled: false };

  const kind = record.kindIsExplicit && !program ? findKind(record.kind, userKinds) : undefined;
  const at = command.findIndex((word) =>
    kind?.recognises({ program: programName(word), args: [] }),
  );
  const behind =
    kind && at > 0 && bind(record, { kind, args: command.slice(at + 1) }, command, cwd);
  return behind ? { as: 'agent', binding: behind, tunnelled: true } : { as: 'program' };
}

/** `args` is the tail of `command` that the agent itself is given. */
function bind(
  { conversation }: AgentRecord,
  { kind, args }: { kind: Kind; args: string[] },
  command: string[],
  folder: string,
): Binding | undefined {
  const style = kind.resume;
  const launch = style && readLaunch(style, args);
  if (!style || !launch) return undefined;
  const program = command.slice(0, command.length - args.length);
  const reported = conversation?.kind === kind.name && isConversationId(conversation.id);
  const id = reported ? conversation.id : launch.conversation;
  const back = resumeArguments(style, id);
  if (!back) return undefined;
  return {
    kind: kind.name,
    style,
    folder,
    source: reported ? 'reported' : id ? 'detected' : 'synthesized',
    id,
    resume: [...program, ...back, ...launch.flags],
    fresh: [...program, ...launch.flags],
  };
}
