// What the box's shell is given to run. It may be fish or csh, so each script is one line for
// /bin/sh, with no backslash and no exclamation mark.
import type { SshHost } from '../../protocol/host';
import { shellQuote } from '../../protocol/shell-quote';

/** Where `host install` puts a build, under the home folder. */
export const INSTALL_FOLDER = '.local/share/agents/build';

export const NO_NODE = 'agents: no node on the PATH';
export const NO_AGENTS = 'agents: no agents on the PATH';

const INSTALLED = `"$HOME/${INSTALL_FOLDER}/bin/agents.js"`;
const HAS = 'has() { command -v "$1" >/dev/null 2>&1; }';

/** A command over SSH skips the start-up files in which nvm and its like extend the PATH. */
const USE_LOGIN_PATH = [
  `said=$("\${SHELL:-/bin/sh}" -lic 'echo "@path@$PATH@end@"' </dev/null 2>/dev/null)`,
  'case $said in *@path@*@end@*) said=${said##*@path@}; PATH=${said%%@end@*}:$PATH;; esac',
].join('; ');

function withNode(foundAll: string, ...steps: string[]): string {
  const script = [
    HAS,
    `${foundAll} || { ${USE_LOGIN_PATH}; }`,
    `has node || { echo ${NO_NODE} >&2; exit 127; }`,
    ...steps,
  ];
  return `exec /bin/sh -c ${shellQuote(script.join('; '))} sh`;
}

const FIND_AGENTS = withNode(
  `has node && { test -f ${INSTALLED} || has agents; }`,
  `test -f ${INSTALLED} && exec node ${INSTALLED} "$@"`,
  `has agents || { echo ${NO_AGENTS} >&2; exit 127; }`,
  'exec agents "$@"',
);

/** Runs the program that arrives on stdin. */
export const RUN_NODE = withNode('has node', 'exec node -');

export function agentsCommand({ command = FIND_AGENTS }: SshHost, args: string[]): string {
  return [command, ...args.map(shellQuote)].join(' ');
}
