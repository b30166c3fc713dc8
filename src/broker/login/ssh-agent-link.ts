import { existsSync, lstatSync, renameSync, rmSync, statSync, symlinkSync } from 'node:fs';
import { isAbsolute, join } from 'node:path';
import type { Home } from '../../config/home';
import { logged } from '../log';

/** Each SSH login has an agent socket of its own. Panes outlive logins, so they get a link to it. */
export class SshAgentLink {
  private readonly path: string;

  constructor(home: Home) {
    this.path = join(home.runtime, 'ssh-agent');
  }

  /** For a terminal that has attached: the person is there now. */
  point(socket: string | undefined): void {
    if (!socket || !isAbsolute(socket)) return;
    try {
      // A command run in a pane offers the link itself, perhaps by way of another broker's.
      if (this.leadsTo(socket)) return;
      const fresh = `${this.path}.new`;
      rmSync(fresh, { force: true });
      symlinkSync(socket, fresh);
      renameSync(fresh, this.path);
    } catch (error) {
      logged('linking the SSH agent')(error);
    }
  }

  /** For a command, whose login may end at once: it only replaces an agent that has gone. */
  offer(socket: string | undefined): void {
    if (!existsSync(this.path)) this.point(socket);
  }

  /** The SSH_AUTH_SOCK of a new pane whose caller has this one. None until there has been an agent. */
  forPane(socket: string | undefined): string | undefined {
    this.offer(socket);
    return lstatSync(this.path, { throwIfNoEntry: false }) ? this.path : socket;
  }

  private leadsTo(socket: string): boolean {
    if (socket === this.path) return true;
    const [ours, theirs] = [this.path, socket].map((path) =>
      statSync(path, { throwIfNoEntry: false }),
    );
    return ours !== undefined && ours.dev === theirs?.dev && ours.ino === theirs.ino;
  }
}
