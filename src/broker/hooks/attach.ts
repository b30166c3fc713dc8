// Gives the command of a coding agent its hooks, whether it is spawned or typed into a shell.
import { readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { findNode } from '../../config/find-program';
import type { Kind } from '../../kinds/kind';
import { messageOf } from '../../protocol/errors';
import type { Environment } from '../../protocol/routes/agents';
import { shellQuote } from '../../protocol/shell-quote';
import { installedFile } from '../keeper/own-build';
import type { Launch } from '../pty/pty-source';
import { askAgentProgram } from './ask-program';
import { freePort } from './event-stream';
import type { LaunchFacts, LaunchFolder } from './launch-folder';
import { launchVariables } from './launch-variables';
import { additionsTo } from './refusal';

export interface AttachRequest {
  plan: Launch;
  /** The coding agent in that command. `args` is the command's end. */
  found: { kind: Kind; args: string[] };
  folder: LaunchFolder;
  /** Whether it is to have hooks, and the MCP server. */
  reports: boolean;
  mcp: boolean;
  /** Why it is known that hooks cannot be had. */
  refusal?: string;
}

export interface Attached {
  command: string[];
  /** The variables to add. */
  env: Environment;
  facts: LaunchFacts;
}

/** The user's own flags for Node could slow or break a script of ours. */
export function nodeCommand(script: string): string {
  // An upgrade may delete this Node while the agent runs.
  const node = `"$(command -v ${shellQuote(findNode())} || echo node)"`;
  return `NODE_OPTIONS= NODE_EXTRA_CA_CERTS= ${node} ${shellQuote(script)}`;
}

function readIfFile(path: string): string | undefined {
  const stats = statSync(path, { throwIfNoEntry: false });
  return stats?.isFile() ? new TextDecoder().decode(readFileSync(path)) : undefined;
}

/** As in `env CODEX_HOME=x codex`. */
export function assignedIn(program: string[]): Environment {
  const pairs = program.flatMap((word) => {
    const [, name, value = ''] = /^(\w+)=(.*)$/s.exec(word) ?? [];
    return name ? [[name, value] as const] : [];
  });
  return Object.fromEntries(pairs);
}

/** Nothing for a command that is best left as it is. An error says why it cannot have what is asked for. */
async function tryToAttach(request: AttachRequest): Promise<Attached | undefined> {
  const { plan, folder, reports, mcp } = request;
  const { kind, args } = request.found;
  const program = plan.command.slice(0, plan.command.length - args.length);
  const own = { ...plan.env, ...assignedIn(program) };
  // Whatever it printed could reach the model.
  const hook = `${nodeCommand(folder.hookScript)} $PPID >/dev/null 2>&1 || true`;
  try {
    const attachment = await kind.hooks?.attach({
      args,
      env: own,
      cwd: plan.cwd,
      folder: folder.view,
      hook: reports ? hook : undefined,
      mcp: mcp ? { command: findNode(), args: [installedFile('cli.js'), 'mcp'] } : undefined,
      read: readIfFile,
      freePort,
      ask(query) {
        const command = program.filter((word) => !word.startsWith(`${query.scratchVariable}=`));
        return askAgentProgram({ ...plan, command }, query, join(folder.path, 'scratch'));
      },
    });
    if (!attachment) return undefined;
    const { files = {}, mirror, events, env } = attachment;
    const additions = additionsTo(args, attachment.args ?? args);
    const facts = {
      kind: kind.name,
      reports,
      mcp,
      files: Object.keys(files),
      additions,
      mirror,
      events,
    };
    folder.fill(files, facts);
    // An assignment on the command line would undo ours, which has taken it into account.
    const kept = program.filter(
      (word) => !Object.keys(assignedIn([word])).some((name) => env?.[name]),
    );
    return {
      command: [...kept, ...(attachment.args ?? args)],
      env: launchVariables(own, env),
      facts,
    };
  } catch (error) {
    folder.remove();
    throw error;
  }
}

/** Gives a command as much of what is asked for as it can have. Its facts say what it lacks, and why. */
export async function attach(request: AttachRequest): Promise<Attached> {
  const { plan, found, mcp, refusal } = request;
  const reports = request.reports && !refusal;
  let attached: Attached | undefined;
  try {
    if (reports || mcp) attached = await tryToAttach({ ...request, reports });
  } catch (error) {
    // A parser's message goes on to quote the file.
    const cause = messageOf(error).split('\n')[0] || 'it failed';
    return attach({ ...request, mcp: mcp && reports, refusal: cause });
  }
  const facts = { kind: found.kind.name, reports: false, mcp: false, files: [], additions: [] };
  attached ??= { command: plan.command, env: {}, facts };
  return { ...attached, facts: { ...attached.facts, refusal } };
}
