import { isSameFolder } from '../../config/folders';
import { AgentsError, messageOf } from '../../protocol/errors';
import type { Request, Response } from '../../protocol/routes';
import type { Environment } from '../../protocol/routes/agents';
import { shellQuote } from '../../protocol/shell-quote';
import { SerialQueue } from '../../system/serial-queue';
import type { Agent } from '../agent';
import type { AgentRecord } from '../agent-record';
import { launch, type LaunchContext } from '../launcher';
import { comebackOf, type Binding } from './binding';
import { followShell } from './follow-shell';
import { fitToDisk } from './on-disk';
import { awaitTranscript, findsNothing, isAtPrompt, until } from './outcomes';
import { storeEnvironmentPrefix } from './store-environment';

/** An agent that got its hang-up a moment ago may still be saving its work. */
const HANG_UP_GRACE_MS = 3000;
/** For so long after the broker's start, the end of a survivor is announced without being asked for. */
const SURVIVOR_WATCH_MS = 15_000;
/** The next agent starts when this one shows its input line, or after this long. */
const HEAD_START_MS = 2000;
/** A shell's start-up files can be slow. */
const PROMPT_TIMEOUT_MS = 60_000;

/** A binding, and whether its conversation is to be left to another agent. */
interface Choice {
  binding: Binding;
  takenBy?: string;
}

/** Brings agents back, one at a time, so that two requests for one agent start one process. */
export class Resumer {
  private readonly queue = new SerialQueue();

  constructor(private readonly broker: LaunchContext) {
    broker.registry.on('added', (agent) => {
      if (agent.survivors.pid)
        void agent.survivors.ended(SURVIVOR_WATCH_MS).then(() => agent.changed());
      if (agent.source && !agent.host.lacks.resume && this.comeback(agent.record).as !== 'agent')
        followShell(agent);
    });
  }

  resume(request: Request<'resume'>): Promise<Response<'resume'>> {
    const { registry } = this.broker;
    const { id } = registry.get(request.agent);
    registry.get({ id }).check('resume');
    return this.queue.run(async () => {
      await registry.get({ id }).survivors.ended(HANG_UP_GRACE_MS);
      const agent = registry.get({ id });
      if (agent.source) return { outcome: 'running', agent: agent.info() };
      try {
        const outcome = await this.bringBack(agent, request);
        return { outcome, agent: registry.get({ id }).info() };
      } catch (error) {
        if (!agent.survivors.pid) agent.notify(`not resumed: ${messageOf(error)}`);
        throw error;
      }
    });
  }

  private comeback(record: AgentRecord) {
    return comebackOf(record, this.broker.config.kinds);
  }

  private async bringBack(
    agent: Agent,
    { named, latest, callerEnv }: Request<'resume'>,
  ): Promise<'resumed' | 'left'> {
    const { address, survivors } = agent;
    if (survivors.pid) {
      const cause = `${address} has outlived its broker, and is still running as pid ${survivors.pid}`;
      throw new AgentsError('conflict', cause, `End it first: agents kill ${address}`);
    }
    const { record, notes } = fitToDisk(agent.record, this.broker.config.kinds);
    const comeback = this.comeback(record);
    const { binding } = comeback;
    const rivals = binding && !binding.id && !latest ? this.rivalsOf(agent, binding) : [];
    if (!named) {
      if (record.exit) return 'left';
      if (comeback.as === 'program' || (comeback.as === 'agent' && comeback.tunnelled)) {
        agent.notify('runs again only when it is resumed by name');
        return 'left';
      }
      if (rivals[0]) {
        agent.notify(
          `shares its folder with ${rivals[0].address}: resume by name the one that gets the latest conversation`,
        );
        return 'left';
      }
    }

    const choice = binding && { binding, takenBy: rivals.find(({ source }) => source)?.address };
    if (comeback.as === 'shell') {
      const shell = await launch(this.broker, record, record.command, callerEnv, comeback.folder);
      announce(shell, 'resumed as a new shell', ...notes);
      if (choice) this.inBackground(shell, this.resumeInShell(shell, choice, callerEnv));
      if (choice) await until(shell, HEAD_START_MS, () => hasStarted(shell));
    } else if (choice) {
      await this.resumeAgent(record, choice, notes, callerEnv);
    } else {
      (await launch(this.broker, record, record.command, callerEnv)).notify('run again');
    }
    return 'resumed';
  }

  /** The others that could own the latest conversation of this kind in this folder. */
  private rivalsOf(agent: Agent, { kind, folder }: Binding): Agent[] {
    return this.broker.registry.all().filter((other) => {
      if (other === agent || other.record.exit || other.record.host !== agent.record.host)
        return false;
      const { binding } = this.comeback(other.record);
      return binding?.kind === kind && isSameFolder(binding.folder, folder);
    });
  }

  private async resumeAgent(
    earlier: AgentRecord,
    choice: Choice,
    notes: string[],
    env?: Environment,
  ): Promise<void> {
    const { binding, takenBy } = choice;
    const agent = await launch(
      this.broker,
      earlier,
      takenBy ? binding.fresh : binding.resume,
      env,
      binding.folder,
    );
    announce(agent, noticeOf(choice), ...notes);
    if (takenBy) return;

    this.inBackground(agent, awaitTranscript(agent, binding.style));
    const nothing = findsNothing(agent, binding.style, false);
    const fallBack = async () => {
      if (!(await nothing) || !this.broker.registry.has(agent)) return;
      const record = { ...agent.record, command: binding.fresh, conversation: null };
      announce(
        await launch(this.broker, record, binding.fresh, env, binding.folder),
        NOTHING_TO_CONTINUE,
      );
    };
    await until(agent, HEAD_START_MS, () => hasStarted(agent));
    if (agent.record.exit) await fallBack();
    else
      this.inBackground(
        agent,
        nothing.then(() => this.queue.run(fallBack)),
      );
  }

  /** Typed, not passed with `-c`, so that it is a job of the shell as it was before. */
  private async resumeInShell(shell: Agent, choice: Choice, env?: Environment): Promise<void> {
    const { binding, takenBy } = choice;
    const variables = storeEnvironmentPrefix(env ?? process.env, shell.record.inner?.storeEnv);
    // The command has what an alias added to it, which must not be added again.
    const prefix = [...(shell.hooks?.typed ? [shell.hooks.typed.runner] : []), ...variables];
    const command = [...prefix, ...(takenBy ? binding.fresh : binding.resume)];
    let touched = false;
    shell.once('keys', () => (touched = true));
    const ready = await until(shell, PROMPT_TIMEOUT_MS, () => touched || isAtPrompt(shell));
    if (!shell.source) return;
    if (!ready || touched || command.some((word) => /\p{Cc}/u.test(word))) {
      await shell.update({ inner: null, conversation: null });
      return shell.notify(`to get ${binding.kind} back, run: ${commandLine(command)}`);
    }
    shell.notify(noticeOf(choice));
    await shell.keyboard.type(Buffer.from(`${commandLine(command)}\r`));
    if (takenBy) return;
    this.inBackground(shell, awaitTranscript(shell, binding.style));
    if (!(await findsNothing(shell, binding.style, true))) return;
    shell.dispatch({ type: 'loading', isLoading: false });
    shell.notify(NOTHING_TO_CONTINUE);
    await shell.keyboard.type(Buffer.from(`${commandLine([...prefix, ...binding.fresh])}\r`));
    await shell.update({ conversation: null });
  }

  private inBackground(agent: Agent, work: Promise<void>): void {
    work.catch((error: unknown) => agent.notify(`not resumed: ${messageOf(error)}`));
  }
}

const NOTHING_TO_CONTINUE = 'nothing to continue: started a new conversation';

function noticeOf({ binding, takenBy }: Choice): string {
  if (takenBy) return `started a new conversation, since ${takenBy} may have the latest`;
  return binding.id
    ? `resumed conversation ${binding.id}`
    : "continued the folder's latest conversation";
}

function hasStarted({ reader: { current } }: Agent): boolean {
  return (
    current.kind.isAgent &&
    current.reading.composer !== 'none' &&
    current.reading.activity !== 'starting'
  );
}

function commandLine(command: string[]): string {
  return command.map((word) => (/^[\w./-]+$/.test(word) ? word : shellQuote(word))).join(' ');
}

/** The same for a new instance, whose launch may have left a notice of its own. */
function announce(agent: Agent, ...notices: string[]): void {
  agent.notify([...notices, agent.notice].filter(Boolean).join('; '));
}
