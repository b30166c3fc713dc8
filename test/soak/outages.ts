import { setTimeout as sleep } from 'node:timers/promises';
import { expect } from 'vitest';
import { killBroker } from '../support/processes';
import { probed } from '../support/resources';

/** Kills and restarts a sandbox's broker, and knows which work was under way meanwhile. */
export class Outages {
  kills = 0;
  restarts = 0;
  private begun = 0;

  constructor(private box) {}

  /** Two kills to each restart, for so long. Each broker lives for 1 to 10 seconds. */
  async strike(durationMs, below) {
    const end = performance.now() + durationMs;
    do {
      await sleep(1000 + below(Math.min(9000, Math.ceil(durationMs / 5))));
      await (this.begun % 3 === 2 ? this.restart() : this.kill());
    } while (performance.now() < end);
  }

  async kill() {
    this.begun++;
    await killBroker(this.box);
    this.kills++;
  }

  async restart() {
    this.begun++;
    const { code, stderr } = await this.box.run(['broker', 'restart'], { env: probed(this.box) });
    expect(code, stderr).toBe(0);
    this.restarts++;
  }

  /** Gives a function that tells whether any outage has fallen between now and its call. */
  watch() {
    const ended = this.kills + this.restarts;
    return () => this.begun > ended;
  }

  /** For a request that changes something: it may lose its connection, but only to an outage. */
  async mayCut(request) {
    const wasStruck = this.watch();
    await request().catch((error) => {
      if (!wasStruck() || !/lost the connection/.test(error.message)) throw error;
    });
  }
}
