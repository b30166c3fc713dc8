import type { Command } from 'commander';
import type { BrokerClient } from '../../client/broker-client';
import { OutputLink } from '../../client/output-link';
import type { AgentInfo, Size } from '../../protocol/agent';
import { AgentsError } from '../../protocol/errors';
import { withAgent } from '../connect';
import { example, print } from '../output';

const INTERRUPTS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

export function define(command: Command): void {
  command
    .description("print a recording of an agent in asciinema's format, until interrupted")
    .argument('<agent>')
    .addHelpText('after', example('agents record api > api.cast'))
    .action((address: string) =>
      withAgent(address, async ({ broker, agent }) =>
        record(broker, await broker.call('get', { agent })),
      ),
    );
}

function record(broker: BrokerClient, agent: AgentInfo): Promise<void> {
  let startedAt: number | undefined;
  const event = (code: 'o' | 'r', data: string) =>
    print(JSON.stringify([Math.round(performance.now() - (startedAt ?? 0)) / 1000, code, data]));
  const resize = ({ cols, rows }: Size) => event('r', `${cols}x${rows}`);

  function snapshot(size: Size, data: string): void {
    if (startedAt !== undefined) {
      resize(size);
      return event('o', `\x1bc${data}`);
    }
    startedAt = performance.now();
    const timestamp = Math.floor(Date.now() / 1000);
    print(
      JSON.stringify({
        version: 2,
        width: size.cols,
        height: size.rows,
        timestamp,
        title: agent.name,
      }),
    );
    event('o', data);
  }

  return new Promise((resolve, reject) => {
    const link: OutputLink = new OutputLink(
      broker,
      agent,
      {
        snapshot,
        resize,
        // The broker cuts its stream between characters.
        data: (bytes) => event('o', bytes.toString()),
        ended: () => link.close(),
        state: (state) => {
          if (state.phase === 'closed') resolve();
          else if ('reason' in state)
            reject(new AgentsError('unreachable', `the recording broke off: ${state.reason}`));
        },
      },
      'every-byte',
    );
    for (const signal of INTERRUPTS) process.once(signal, () => link.close());
  });
}
