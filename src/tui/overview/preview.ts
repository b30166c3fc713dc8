import { readLog } from '../../client/history';
import { readScreen } from '../../client/read-screen';
import type { AgentInfo, Size } from '../../protocol/agent';
import type { LoggedTurn } from '../../protocol/routes/history';
import { oneAtATime } from '../../system/serial-queue';
import type { Row } from '../chrome/line';
import type { Needs } from '../context';
import { turnRows } from './history';

const LATEST_TURNS = 5;

/** What an agent has said lately: its latest turns or, if it has had none, the end of its screen. */
export class Preview {
  private wanted?: AgentInfo;
  private loaded?: { id: string; turns: LoggedTurn[]; screen: string };

  constructor(
    private readonly ui: Needs<'live'>,
    private readonly signal: AbortSignal,
  ) {}

  /** It is fetched again only for another agent, or when the status has changed. */
  rows(agent: AgentInfo, { cols, rows }: Size): Row[] {
    if (agent.id !== this.wanted?.id || agent.since !== this.wanted.since) {
      this.wanted = agent;
      this.ui.attempt(this.load());
    }
    const { theme } = this.ui.settings;
    const { turns = [], screen = '' } = this.loaded?.id === agent.id ? this.loaded : {};
    const { task, summary, failure, status } = agent;
    const blocks = turns.map((turn) => turnRows(turn, cols, theme));
    if (status === 'working' || !turns.length) {
      blocks.push(
        turnRows(
          { prompt: task, answer: status === 'working' ? null : summary, failure },
          cols,
          theme,
        ),
      );
    } else if (failure && failure !== turns.at(-1)?.failure) {
      blocks.push(turnRows({ prompt: null, answer: null, failure }, cols, theme));
    }
    if (screen && !task)
      blocks.unshift(
        screen
          .split('\n')
          .slice(-rows)
          .map((text) => ({ left: [{ text, tone: 'quiet' }] })),
      );

    // As many as fit whole, and of a long last one its beginning.
    const [last = [], ...earlier] = blocks.filter(({ length }) => length).reverse();
    let shown = last.slice(0, rows);
    for (const block of earlier) {
      const room = rows - shown.length - 1;
      if (room < 1) break;
      shown = [...block.slice(-room), {}, ...shown];
    }
    return shown;
  }

  private readonly load = oneAtATime(async () => {
    const agent = this.wanted;
    if (!agent) return;
    const located = { broker: this.ui.live.brokerOf(agent), agent: { id: agent.id } };
    const query = { agent: located.agent, limit: LATEST_TURNS };
    // A host that is away or older has nothing to add to what the list knows.
    const turns = await readLog(located.broker, agent.host, query, this.signal).catch(() => []);
    const screen = turns.length ? '' : await readScreen(located, {}).catch(() => '');
    this.loaded = { id: agent.id, turns, screen: screen.trimEnd() };
  });
}
