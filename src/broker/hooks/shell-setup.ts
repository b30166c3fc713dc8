// An agent that is typed into a shell gets its hooks from a stand-in: a script of the same name, in a
// folder at the front of PATH. Start-up files put other folders there, and an alias may name a program
// by its path, so bash, zsh and fish each get a function that mends both before a command.
import { readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { findProgram } from '../../config/find-program';
import { usesOf, type Invocation } from '../../kinds/invocation';
import type { Environment } from '../../protocol/routes/agents';
import { shellQuote } from '../../protocol/shell-quote';
import type { Launch } from '../pty/pty-source';
import { nodeCommand } from './attach';
import type { LaunchFolder } from './launch-folder';

const TYPED_SOURCE = readFileSync(new URL('typed.cjs', import.meta.url), 'utf8');

/** Runs any command with hooks. Each stand-in is a link to it. */
export const RUNNER = 'with-agents';

/** The agent's own PATH has no stand-ins, so an agent that it runs as a tool stays out of it. */
const runner = (typed: string) => `#!/bin/sh
[ "\${0##*/}" = ${RUNNER} ] || set -- "\${0##*/}" "$@"
agents_rest=$PATH: PATH=
while [ -n "$agents_rest" ]; do
  case \${agents_rest%%:*} in
    */launches/launch-*/bin) ;;
    *) PATH=$PATH:\${agents_rest%%:*} ;;
  esac
  agents_rest=\${agents_rest#*:}
done
PATH=\${PATH#:}
if [ -t 0 ] && [ -t 1 ]; then eval "$(${nodeCommand(typed)} $$ "$@" 2>/dev/null)"; fi
exec "$@"
`;

interface Setting {
  folder: LaunchFolder;
  /** The folder of the stand-ins, quoted. */
  bin: string;
  names: string[];
  /** A pattern for the text of an alias that goes round PATH. Its first group is any assignments. */
  bypass: string;
  env: Environment;
}

type SetUp = (args: string[], setting: Setting) => { args?: string[]; env?: Environment };

/** Harmless in a shell that inherits it, and silent under `set -x`. */
const BASH_HOOK = '{ eval "${AGENTS_PROMPT-}"; } 2>/dev/null';

/** Only `--rcfile` lets us run after the user's file. Without one, the hook comes as a variable. */
const bash: SetUp = (args, { folder, bin, names, bypass, env }) => {
  const setUp = `
__agents_prompt() {
  local status=$? bin=${bin} bypass=${shellQuote(bypass)} name text
  if [[ $PATH != "$bin":* ]]; then text=:$PATH:; text=\${text//":$bin:"/:}; PATH=$bin\${text%:}; fi
  for name in ${names.join(' ')}; do
    if [[ ! -e $bin/$name ]] && type -P $name >/dev/null; then command ln -s ${RUNNER} "$bin/$name" || :; hash -r; fi
  done
  for name in "\${!BASH_ALIASES[@]}"; do
    text=\${BASH_ALIASES[$name]}
    case $text in *${RUNNER}*) ;; ${names.map((name) => `*[/\\ ]${name}*`).join('|')})
      if [[ $text =~ $bypass ]]; then alias -- "$name=\${BASH_REMATCH[1]}${RUNNER} \${text:\${#BASH_REMATCH[1]}}"; fi
    esac
  done
  return $status
}
unset AGENTS_PROMPT; AGENTS_PROMPT=__agents_prompt
[[ \${PROMPT_COMMAND-} == *AGENTS_PROMPT* ]] || PROMPT_COMMAND=\${PROMPT_COMMAND-}$'\\n'${shellQuote(BASH_HOOK)}
`;
  if (args.some((arg) => /^(-[a-z]*l[a-z]*|--login|--norc|--posix)$/.test(arg))) {
    const own = env.PROMPT_COMMAND;
    const file = folder.write(
      'bashrc',
      `${setUp}${own ? '' : 'export -n PROMPT_COMMAND'}\n__agents_prompt\n`,
    );
    const PROMPT_COMMAND = own?.includes(BASH_HOOK) ? own : `${own ? `${own}\n` : ''}${BASH_HOOK}`;
    return { env: { PROMPT_COMMAND, AGENTS_PROMPT: `. ${shellQuote(file)}` } };
  }
  const own = usesOf(args, '--rcfile', '--init-file').at(-1);
  const path = own ? shellQuote(own.value.replace(/^(?!\/)/, './')) : '~/.bashrc';
  const file = folder.write('bashrc', `if [ -e ${path} ]; then . ${path}; fi\n${setUp}`);
  return { args: args.toSpliced(own?.from ?? 0, own ? own.to - own.from : 0, '--rcfile', file) };
};

/** Our `.zshenv` puts ZDOTDIR back, so that zsh goes on with the user's own files. */
const zsh: SetUp = (args, { folder, bin, names, bypass, env }) => {
  if (args.some((arg) => /^(-[a-z]*f[a-z]*|--no-?rcs)$/.test(arg))) return {};
  const file = folder.write(
    'zsh/.zshenv',
    `${env.ZDOTDIR === undefined ? 'unset ZDOTDIR' : `ZDOTDIR=${shellQuote(env.ZDOTDIR)}`}
__agents_prompt() {
  emulate -L zsh
  local bin=${bin} bypass=${shellQuote(bypass)} name text MATCH MBEGIN MEND match mbegin mend
  [[ $path[1] == $bin ]] || path=($bin "\${(@)path:#$bin}")
  for name in ${names.join(' ')}; do
    if [[ ! -e $bin/$name ]] && whence -p $name >/dev/null; then command ln -s ${RUNNER} $bin/$name 2>/dev/null; rehash; fi
  done
  for name in \${(k)aliases[(R)*[/ ](${names.join('|')})*]}; do
    text=$aliases[$name]
    if [[ $text =~ $bypass ]]; then aliases[$name]="$match[1]${RUNNER} \${text:\${#match[1]}}"; fi
  done
}
precmd_functions+=(__agents_prompt)
preexec_functions+=(__agents_prompt)
if [[ -r \${ZDOTDIR-$HOME}/.zshenv ]]; then source "\${ZDOTDIR-$HOME}/.zshenv"; fi
`,
  );
  return { env: { ZDOTDIR: join(file, '..') } };
};

/** An alias of fish is a function, which is loaded when it is first used. */
const fish: SetUp = (args, { folder, bin, names, bypass }) => {
  const inBody = shellQuote(bypass.replace('^', '^ +').replace(')*)', ')*)(?:command )?(?=') + ')');
  const file = folder.write(
    'setup.fish',
    `function __agents_preexec --on-event fish_preexec
  set -l bin ${bin}
  if set -l index (contains -i -- $bin $PATH); set -e PATH[$index]; end
  set -gx PATH $bin $PATH
  for name in ${names.join(' ')}
    if not test -e $bin/$name; and command -q $name; command ln -s ${RUNNER} $bin/$name 2>/dev/null; end
  end
  for name in (string match -ra -- '[\\\\w.-]+' (string sub -l 200 -- $argv[1]))
    if functions -q -- $name; and functions -- $name | string match -qr -- ${inBody}
      functions -- $name | string replace -r -- ${inBody} ' $1${RUNNER} ' | source
    end
  end
end
`,
  );
  return { args: [`--init-command=source ${shellQuote(file)}`, ...args] };
};

const SHELLS: Record<string, SetUp> = { bash, zsh, fish };

/** Any other shell gets only the folder on its PATH. `names` are the commands of the kinds with hooks. */
export function setUpShell(
  plan: Launch,
  shell: Invocation,
  names: string[],
  folder: LaunchFolder,
): Launch {
  const script = runner(folder.write('typed.cjs', TYPED_SOURCE));
  const bin = join(folder.write(`bin/${RUNNER}`, script, 0o700), '..');
  // A program that is not installed must not seem to be.
  for (const name of names.filter((it) => findProgram(it, plan.env.PATH, plan.cwd)))
    symlinkSync(RUNNER, join(bin, name));

  const agent = `(${names.join('|')})`;
  const bypass = `^(([A-Za-z0-9_]+=[^ ]* +)*)(([^ =]*/|env( +[^ ]+=[^ ]*)* +[^ =]*/)${agent}["']?( |$)|(npx|bunx|pnpx) .*${agent})`;
  const setting = { folder, bin: shellQuote(bin), names, bypass, env: plan.env };
  const { args = shell.args, env } = SHELLS[shell.program]?.(shell.args, setting) ?? {};
  const program = plan.command.slice(0, plan.command.length - shell.args.length);
  const path: Environment = plan.env.PATH ? { PATH: `${bin}:${plan.env.PATH}` } : {};
  return { ...plan, command: [...program, ...args], env: { ...plan.env, ...path, ...env } };
}
