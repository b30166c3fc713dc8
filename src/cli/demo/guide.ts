// The pane that says what to try. It is an ordinary client: it watches the agents and sends messages.
import { BrokerWatch } from '../../client/broker-watch';
import { postMessage } from '../../client/send-message';
import type { AgentInfo } from '../../protocol/agent';
import { BUG_REPORT, LOGIN_ORDER, RELEASE_ORDER } from './cast';
import { BLANK, type Entry } from './page';
import type { PretendAgent } from './pretend-agent';

/** Somebody who only watches still gets to see an agent that needs them. */
const PATIENCE_MS = 20_000;

const title = (text: string): Entry => ({ text, style: 'bold' });
const task = (text: string): Entry => ({ text, style: 'yellow' });
const key = (name: string, text: string): Entry => ({ mark: `Ctrl+] ${name}  `, text });

/** Each fits a pane of an 80x24 terminal. */
const PAGES = {
  draft: [
    title('1/3  Start a prompt'),
    { text: 'The panes, messages and keys are real.' },
    task('Type a few words into api, and stop before Enter.'),
    BLANK,
    key('d', 'leaves at any time'),
  ],
  held: [
    title('2/3  A message is waiting'),
    {
      text: 'tests has just written to api. Its border says "1 held": nothing ever lands on your draft.',
    },
    task('Finish typing, and press Enter.'),
  ],
  arrived: [
    title('2/3  There it is'),
    { text: 'The message went in once the line was free. Your words were not touched.' },
  ],
  needed: [
    title('3/3  An agent needs you'),
    { text: 'The message has arrived, and now deploy has a question.' },
    task('Press Ctrl+] and then a to jump there. Answer with 1.'),
  ],
  free: [
    title('That was the tour. Try these:'),
    key('w', 'all three projects'),
    key('q', 'answer open questions'),
    key('%', 'a shell beside'),
    key('?', 'every key'),
    key('d', 'leave the demo'),
  ],
};
type Page = keyof typeof PAGES;

export class Guide {
  private page: Page = 'draft';
  private readonly watch: BrokerWatch;
  /** By the names that they began with, which a rename does not change. */
  private readonly ids = new Map<string, string>();
  private readonly posted = new Set<string>();
  private wasAsked = false;

  constructor(private readonly pane: PretendAgent) {
    this.watch = new BrokerWatch(pane.broker, { change: () => this.observe() });
    this.turnTo('draft');
    setTimeout(() => this.postOnce('deploy', RELEASE_ORDER), PATIENCE_MS);
  }

  private observe(): void {
    for (const { name, id } of this.watch.agents) if (!this.ids.has(name)) this.ids.set(name, id);
    const [api, deploy] = [this.agent('api'), this.agent('deploy')];
    const isAsking = deploy?.status === 'blocked';
    this.wasAsked ||= isAsking;
    // After deploy, so that it is not the first in line.
    if (isAsking) this.postOnce('login', LOGIN_ORDER);
    switch (this.page) {
      case 'draft':
        if (api?.held) this.turnTo('held');
        else if (api?.composer === 'draft') this.postOnce('api', BUG_REPORT, 'tests');
        return;
      case 'held':
        if (api?.held) return;
        this.postOnce('deploy', RELEASE_ORDER);
        this.turnTo('arrived');
        return this.observe();
      case 'arrived':
        if (this.wasAsked) this.turnTo(isAsking ? 'needed' : 'free');
        return;
      case 'needed':
        if (!isAsking) this.turnTo('free');
        return;
      case 'free':
    }
  }

  private agent(name: string): AgentInfo | undefined {
    return this.watch.agents.find(({ id }) => id === this.ids.get(name));
  }

  private turnTo(page: Page): void {
    this.page = page;
    this.pane.show([BLANK, ...PAGES[page]]);
  }

  private postOnce(name: string, text: string, from = 'guide'): void {
    if (this.posted.has(name)) return;
    this.posted.add(name);
    const located = { broker: this.pane.broker, agent: { id: this.ids.get(name) ?? '' } };
    // The person has removed that agent, so the tour cannot go on.
    postMessage(located, text, { from }).catch(() => this.turnTo('free'));
  }
}
