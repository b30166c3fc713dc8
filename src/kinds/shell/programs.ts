import { invocationsOf, type Invocation } from '../invocation';

const SHELLS = /^((ba|da|a|z|k|mk|c|tc|ya)?sh|fish|nu|pwsh|xonsh|elvish)(-[\d.]+)?$/;
const REPLS = /^([ib]python\d?|irb|pry|psql|mysql|sqlite3|redis-cli|gdb|lldb|ghci|iex|R)$/;
/** These are a REPL only when they are given nothing to run. */
const INTERPRETERS = /^((python|pypy)[\d.]*|node|nodejs|deno|lua[\d.]*|julia)$/;

export function isShell({ program }: Invocation): boolean {
  return SHELLS.test(program);
}

/** Whether it reads commands from its terminal, and not from a script or an argument. */
export function isInteractive(invocation: Invocation): boolean {
  const { program, args } = invocation;
  if (!isShell(invocation) && !INTERPRETERS.test(program)) return REPLS.test(program);
  const inline = isShell(invocation) ? /^(-[a-z]*c[a-z]*|--command)$/ : /^(-[cep]|--eval|--print)$/;
  const runsInline = args.some((arg) => inline.test(arg));
  if (args.includes('-i') || args.includes('--interactive')) {
    return !(runsInline && isShell(invocation));
  }
  return !runsInline && invocationsOf([program, ...args]).length === 1;
}

/** Whether a typed command ends in a shell or a REPL, as `cd api && uv run python` does. */
export function startsRepl(command: string): boolean {
  const words = (command.split(/[;&|]/).at(-1) ?? '').trim().split(/\s+/).slice(-8);
  return words.some((_, index) =>
    invocationsOf(words.slice(index)).slice(0, 1).some(isInteractive),
  );
}
