import { invocationsOf, type Invocation } from './invocation';
import type { Kind } from './kind';
import { readUnknown } from './read/unknown';

const SHELLS = /^((ba|da|a|z|k|mk|c|tc|ya)?sh|fish|nu|pwsh|xonsh|elvish)(-[\d.]+)?$/;
const REPLS = /^([ib]python\d?|irb|pry|psql|mysql|sqlite3|redis-cli|ghci|iex|R)$/;
/** These are a REPL only when they are given nothing to run. */
const INTERPRETERS = /^((python|pypy)[\d.]*|node|nodejs|deno|lua[\d.]*|julia)$/;

function isRepl({ program, args }: Invocation): boolean {
  if (!INTERPRETERS.test(program)) return REPLS.test(program);
  if (args.includes('-i') || args.includes('--interactive')) return true;
  const inline = args.some((arg) => /^(-[cep]|--eval|--print)$/.test(arg));
  return !inline && invocationsOf([program, ...args]).length === 1;
}

export const shell: Kind = {
  name: 'shell',
  isAgent: false,
  recognises: (invocation) => SHELLS.test(invocation.program) || isRepl(invocation),
  read: readUnknown,
  submit: { paste: 'whole', enterGapMs: 0, interruptKey: 'C-c', commands: null },
};
