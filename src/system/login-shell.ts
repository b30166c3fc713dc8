// Runs a command with the environment that a person's login shell ends up with. The scripts may have
// to pass through fish or csh, so each is one line for /bin/sh, with no exclamation mark.
import { shellQuote } from '../protocol/shell-quote';

/** The command must exit with this. Any other status means that the shell never got to it. */
export const RAN = 73;
/** The variables that the script uses all begin with this, and the command sees them. */
export const LOGIN_VARIABLES = 'AGENTS_LOGIN_';

const RUN = '"$AGENTS_LOGIN_COMMAND"';
const AGAIN = '/bin/sh -c "$AGENTS_LOGIN_SCRIPT" sh';

/**
 * For start-up files that replace their shell, as `exec zsh` and `exec tmux` do, or leave it. The
 * shell reads them at our bidding, and hands what it would have become to the script.
 */
const READ_FILES = [
  `instead() { test $# = 0 && return; ${AGAIN} "$@"; trap - EXIT; exit; }`,
  'alias exec=instead',
  `trap ${shellQuote(AGAIN)} EXIT`,
  'for file in "$@"; do test -r "$file" && . "$file"; done',
].join('; ');

const ZSH_FILES = ['zshenv', 'zprofile', 'zshrc', 'zlogin']
  .map((name) => `/etc/${name} /etc/zsh/${name} "\${ZDOTDIR:-$HOME}/.${name}"`)
  .join(' ');
const readWith = (flags: string, files: string) =>
  `"$1" ${flags} -i -c ${shellQuote(READ_FILES)} "$1" ${files}`;

/** Its arguments are the login shell, or later what a start-up file wanted to run in its place. */
const SCRIPT = [
  'test "$1" = -l && shift',
  'export AGENTS_LOGIN_DEPTH="x$AGENTS_LOGIN_DEPTH"',
  'case $AGENTS_LOGIN_DEPTH:${1##*/} in ' +
    // csh reads .login only if -l is its sole option.
    `x:*csh) echo exec ${RUN} | "$1" -l;; ` +
    `x:*) "$1" -l -i -c ${RUN};; ` +
    `*:ssh|*:mosh) false;; xx:*sh|xxx:*sh) "$@" -i -c ${RUN};; ` +
    `*) eval ${RUN}; exit;; esac`,
  `test $? = ${RAN} && exit`,
  'for profile in ~/.bash_profile ~/.bash_login ~/.profile; do test -r "$profile" && break; done',
  'case $AGENTS_LOGIN_DEPTH:${1##*/} in ' +
    `x:bash) ${readWith('--norc', '/etc/profile "$profile"')};; ` +
    `*:bash) ${readWith('--norc', '~/.bashrc')};; ` +
    `*:zsh) ${readWith('-f', ZSH_FILES)};; ` +
    `x:sh|x:dash|x:ash|x:*ksh) ${readWith('', '/etc/profile ~/.profile')};; ` +
    // In fish `exec` cannot be replaced, but its files do such things only when it is interactive.
    `*:fish) "$1" -l -c ${RUN};; ` +
    `*) eval ${RUN};; esac`,
].join('; ');

/** A command for /bin/sh. `command` must mean the same to every shell, and exit with `RAN`. */
export function inLoginShell(command: string): string {
  const variables = `AGENTS_LOGIN_COMMAND=${shellQuote(command)} AGENTS_LOGIN_SCRIPT=${shellQuote(SCRIPT)}`;
  return `(export ${variables}; ${AGAIN} "\${SHELL:-/bin/sh}") </dev/null 2>/dev/null`;
}
