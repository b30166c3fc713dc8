// What the box's shell is given to run. It may be fish or csh, so each script is one line for
// /bin/sh, with no exclamation mark.
import type { Box } from '../../protocol/host';
import { shellQuote } from '../../protocol/shell-quote';
import { inLoginShell, RAN } from '../../system/login-shell';

/** Under the home folder. A node-pty that was compiled on the box is looked for here. */
export const DATA_FOLDER = '.local/share/agents';
/** Where `host install` puts a build. */
export const INSTALL_FOLDER = `${DATA_FOLDER}/build`;

export const NO_NODE = 'agents: no node on the PATH';
export const NO_AGENTS = 'agents: no agents on the PATH';
export const ON_MUSL = 'agents: the C library is musl';

const INSTALLED = `"$HOME/${INSTALL_FOLDER}/bin/agents.js"`;
const HAS = 'has() { command -v "$1" >/dev/null 2>&1; }';

const SAY_PATH = `/bin/sh -c 'echo "@path@$PATH@end@"; exit ${RAN}'`;
/** Not to the end of the output: a daemon that a start-up file has started may hold it open. */
const FIRST_PATH =
  'while read -r line; do case $line in (*@path@*@end@*) line=${line##*@path@}; echo "${line%%@end@*}:"; break;; esac; done';
/** A command over SSH skips the start-up files in which nvm and its like extend the PATH. */
const USE_LOGIN_PATH = `PATH=$( ${inLoginShell(SAY_PATH)} | ${FIRST_PATH})$PATH; export PATH`;

function withNode(foundAll: string, ...steps: string[]): string {
  const script = [
    HAS,
    `${foundAll} || { ${USE_LOGIN_PATH}; }`,
    `has node || { echo ${NO_NODE} >&2; exit 127; }`,
    // `nsenter` and `env -i` set none.
    'export HOME="${HOME:-$(node -p "os.homedir()")}"',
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

export function agentsCommand({ command = FIND_AGENTS }: Box, args: string[]): string {
  return [command, ...args.map(shellQuote)].join(' ');
}
