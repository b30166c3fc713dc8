import * as z from 'zod';
import { Argument } from './agents';

/** What a new agent can be started from, on the broker's machine. */
export const choiceRoutes = {
  /** The folders whose path begins as `typed` does, spelled as it is, each ending in a slash. */
  folders: {
    /** A relative path is taken from `cwd`, or else from the home folder. */
    request: z.object({ typed: Argument, cwd: Argument.optional() }),
    response: z.array(z.string()),
  },
  /** The coding agents that are installed, then the person's shell, then a few other programs. */
  programs: {
    /** The caller's `PATH` and `SHELL`. Without them the broker's own are used. */
    request: z.object({ path: Argument.optional(), shell: Argument.optional() }),
    response: z.array(z.string()),
  },
};
