import { onTestFinished } from 'vitest';
import { BrokerClient } from '../../src/client/broker-client';
import { InputLink } from '../../src/client/input-link';
import { localTransport } from '../../src/client/local-broker';
import { OutputLink } from '../../src/client/output-link';
import { Screen } from '../../src/terminal/screen';

/** The sandbox's broker, without the cost of a process for each call. It must be running. */
export const clientOf = (box) => new BrokerClient(localTransport(box.home));

/** An input link, and the kinds of the notices that it has given. */
export function drive(box, agent, closeAfterTest = true) {
  const notices = [];
  const link = new InputLink(clientOf(box), agent, { notice: ({ kind }) => notices.push(kind) });
  if (closeAfterTest) onTestFinished(() => link.close());
  return { link, notices };
}

/** A copy of the agent's screen, kept by an output link. */
export function view(box, agent, closeAfterTest = true) {
  const screen = new Screen({ size: { cols: 2, rows: 1 }, scrollback: 0 });
  const viewer = {
    screen,
    bytes: 0,
    text: () =>
      screen
        .lines(screen.topRow, screen.size.rows)
        .map((line) => line.trimEnd())
        .join('\n')
        .trimEnd(),
    link: new OutputLink(clientOf(box), agent, {
      snapshot(size, data) {
        viewer.bytes += data.length;
        screen.reset();
        screen.resize(size);
        screen.write(data);
      },
      data(bytes) {
        viewer.bytes += bytes.length;
        screen.write(bytes);
      },
      resize: (size) => screen.resize(size),
    }),
  };
  if (closeAfterTest) onTestFinished(() => viewer.link.close());
  return viewer;
}
