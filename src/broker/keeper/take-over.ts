// How a starting broker gets its local agents back: those that its keeper held as they were, and the
// others as `gone` or `exited`, with what they last showed.
import type { AgentState } from '../../agent/state';
import type { StreamFacts } from '../../kinds/read/stream-facts';
import type { TerminalFacts } from '../../protocol/routes/broker';
import { closePrivate } from '../../system/child';
import { isAlive } from '../../system/process-identity';
import type { Screen } from '../../terminal/screen';
import type { Agent, Earlier } from '../agent';
import { AgentRecord } from '../agent-record';
import { log, logged } from '../log';
import { PtySource } from '../pty/pty-source';
import type { SavedScreen } from '../store/agent-store';
import { descriptorsOf, INHERITANCE, type HeldAgent } from './inheritance';
import { Replay, type Notes } from './journal';
import { JournalFiles } from './journal-files';
import type { JournalFolder, KeptJournal } from './kept-agent';

const NOTHING = new Uint8Array();

export interface Stored {
  record: AgentRecord;
  /** The last screen that was saved apart from the journal. It may be half a minute old. */
  screen?: SavedScreen;
}

export interface TakeOverContext {
  journals: JournalFolder;
  adopt(record: AgentRecord, source: PtySource | undefined, earlier: Earlier): Agent;
  /** Follows an agent that is running, before any of its output is read. */
  keep(agent: Agent, source: PtySource, journal: KeptJournal): void;
  describeTerminal(facts: TerminalFacts): void;
}

export function takeOver(stored: Stored[], context: TakeOverContext): void {
  const left = new Map(stored.map((each) => [each.record.instance, each]));
  for (const held of INHERITANCE?.agents ?? []) {
    try {
      if (carryOn(held, left.get(held.instance), context)) left.delete(held.instance);
      else descriptorsOf(held).forEach(closePrivate);
    } catch (error) {
      log('taking over an agent failed', error);
    }
  }
  for (const each of left.values()) listEnded(each, context);
}

/** False if there is nothing to carry on with: its end is stored, or it has been removed. */
function carryOn(held: HeldAgent, stored: Stored | undefined, context: TakeOverContext): boolean {
  const { terminal, key } = held;
  if (stored ? stored.record.exit : !isAlive(terminal.process)) return false;
  const files = held.journal.length > 0 ? new JournalFiles(held.journal) : undefined;
  const replay = files && new Replay(files);
  const {
    record: noted,
    reportIds = [],
    published,
    drawn,
    terminal: facts,
    ...state
  }: Notes = replay?.notes(key) ?? {};
  // The journal's is never older, and is there when the record's own file is damaged or deleted.
  const known = AgentRecord.safeParse(noted).data ?? stored?.record;
  if (!known) return false;

  const record = { ...known, process: terminal.process, exit: null };
  const source = new PtySource(terminal, record.size);
  const restoreScreen = drawer(replay, stored?.screen);
  let agent: Agent;
  try {
    const earlier = noted ? (state as unknown as AgentState) : undefined;
    agent = context.adopt(record, source, { state: earlier, restoreScreen });
  } catch (error) {
    log("restoring an agent's state failed", error);
    agent = context.adopt(record, source, { restoreScreen });
  }
  replay?.end();
  if (facts) context.describeTerminal(facts);
  agent.listing.latest = { ...agent.listing.latest, ...(published as object) };
  agent.reportIds = reportIds as string[];
  agent.looks.times = { ...agent.looks.times, ...(drawn as object) };
  if (replay?.endsInOutput) agent.looks.drawn();
  context.keep(agent, source, { files, key });
  source.start(agent.screen.size);
  agent.reader.wrote(NOTHING);
  // What was under way in the broker that ended: waiting for a conversation to load, or a kill.
  if (agent.state.launch.isLoading) agent.dispatch({ type: 'loading', isLoading: false });
  if (agent.state.process === 'ending') agent.kill().catch(logged('ending an agent'));
  if (!replay?.whole) {
    source.askForRedraw();
    agent.notify('some of its output was lost when the broker ended');
  }
  if (JSON.stringify(record) !== JSON.stringify(stored?.record)) agent.update({}).catch(() => {});
  return true;
}

function listEnded({ record, screen }: Stored, context: TakeOverContext): void {
  const files = context.journals.open(record.instance);
  try {
    const replay = files && new Replay(files);
    const size = screen?.size ?? record.size;
    context.adopt({ ...record, size }, undefined, { restoreScreen: drawer(replay, screen) });
    replay?.end();
  } finally {
    files?.close();
  }
}

function drawer(replay: Replay | undefined, saved: SavedScreen | undefined) {
  return (screen: Screen, facts: StreamFacts) => {
    if (replay?.draw(screen, facts) || !saved) return;
    screen.reset();
    screen.resize(saved.size);
    facts.wrote(screen.write(saved.data));
  };
}
