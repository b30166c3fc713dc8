// Input for a pane. tmux itself checks each piece, in the same step in which it passes it on.
import { randomUUID } from 'node:crypto';
import { AgentsError } from '../../../protocol/errors';
import { tmuxWord, type ControlClient } from './control-client';
import { PANE_FORMAT, parsePanes, refusalOf, type PaneFacts } from './facts';

/** `send-keys` takes an argument for each byte, and tmux is slow to parse long lists. */
const KEYS_PER_COMMAND = 256;
const PASTE = /\x1b\[200~([^\0]+?)\x1b\[201~/;

export const TYPIST = 'somebody is typing there in tmux';

/**
 * Rejects unless the pane still has the process of `facts`, and would give the bytes to it alone. For
 * a message, nobody may have pressed a key in tmux, with this pane in front, since `facts` were taken.
 */
export async function typeInto(
  client: ControlClient,
  facts: PaneFacts,
  bytes: Uint8Array,
  isMessage: boolean,
): Promise<void> {
  const { id, pid, sessionActivity } = facts;
  const target = `-t '${client.session}:.${id}'`;
  const unwatched = `#{?#{&&:#{pane_active},#{window_active}},#{session_activity},${sessionActivity}}`;
  const found = `#{pane_pid} #{pane_dead}#{pane_in_mode}#{pane_synchronized}#{pane_input_off} ${isMessage ? unwatched : ''}`;
  const isSafe = `'#{==:${found},${pid} 0000 ${isMessage ? sessionActivity : ''}}'`;
  const ifSafe = (command: string) =>
    client.ask(
      `if-shell -F ${target} ${isSafe} { ${command} } { display-message -p ${target} ${PANE_FORMAT} }`,
      2,
      ([, said = []]) => {
        if (said.length > 0) throw refusal(facts, parsePanes(said)[0]);
      },
    );

  const sent = Buffer.from(bytes)
    .toString('latin1')
    .split(PASTE)
    .flatMap((part, index) => {
      if (index % 2 === 0)
        return keysOf(part).map((keys) => ifSafe(`send-keys -H -t ${id} ${keys}`));
      // tmux knows for certain whether the program wants a paste bracketed, and we may have had to guess.
      const buffer = `-b agents-${randomUUID()}`;
      return [
        client.ask(`set-buffer ${buffer} -- ${tmuxWord(part)}`, 1, () => {}),
        ifSafe(`paste-buffer -pr ${buffer} -t ${id}`),
        client.ask(`delete-buffer ${buffer}`, 1, () => {}),
      ];
    });
  await Promise.all(sent);
}

function keysOf(bytes: string): string[] {
  const hex = [...bytes].map((byte) => byte.charCodeAt(0).toString(16));
  const count = Math.ceil(hex.length / KEYS_PER_COMMAND);
  return Array.from({ length: count }, (_, n) =>
    hex.slice(n * KEYS_PER_COMMAND, (n + 1) * KEYS_PER_COMMAND).join(' '),
  );
}

function refusal({ pid }: PaneFacts, now: PaneFacts | undefined): AgentsError {
  if (now?.pid !== pid || now.dead === '1')
    return new AgentsError('not_running', 'the program has ended');
  return new AgentsError('conflict', refusalOf(now) ?? TYPIST);
}
