import type { Route } from './routes';

/** Asking twice does what asking once does. */
const REPEATABLE: Route[] = [
  ...(['status', 'list', 'get', 'read', 'history', 'explain', 'result', 'inbox'] as const),
  ...(['log', 'events', 'resources', 'diff', 'listHosts', 'getLayout', 'folders'] as const),
  ...([
    'programs',
    'checkpoints',
    'countTmuxAgents',
    'keptWorktrees',
    'getSetup',
    'wait',
    'follow',
    'attach',
    'login',
    'setLayout',
  ] as const),
];

/** Such a request is asked again if its broker ends, so a restart need not wait for it. */
export function isRepeatable(route: string): boolean {
  return REPEATABLE.includes(route as Route);
}
