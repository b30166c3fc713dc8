import { posix } from 'node:path';

/** A program by the name that people know it by, and its own arguments. */
export interface Invocation {
  program: string;
  args: string[];
}

interface Launcher {
  /** Options whose value is the next argument. */
  valued?: RegExp;
  /** Options after which no program is named, such as `sh -c`. */
  inline?: RegExp;
  /** Words that come before the program's name. */
  skipped?: RegExp;
}

const ASSIGNMENT = /^\w+=/;

/** Programs that run the one named in their arguments. */
const LAUNCHERS: [RegExp, Launcher][] = [
  [/^env$/, { valued: /^(-u|-C|--unset|--chdir)$/, skipped: ASSIGNMENT }],
  [/^(nice|nohup|time|caffeinate|stdbuf|busybox|with-agents)$/, { valued: /^-n$/ }],
  [/^(npx|bunx|pnpx|uvx)$/, { valued: /^(-p|--package|--from)$/ }],
  [/^(npm|pnpm|yarn)$/, { skipped: /^(exec|dlx)$/ }],
  [
    /^(node|nodejs|bun|deno)$/,
    {
      valued: /^(-r|--require|--import|--loader)$/,
      inline: /^(-[ep]|--eval|--print)$/,
      skipped: /^(run|x)$/,
    },
  ],
  [/^(python|pypy)[\d.]*$/, { valued: /^-[WX]$/, inline: /^-\w*c$/ }],
  [/^(ba|da|z|k)?sh$/, { valued: /^([-+][oO]|--rcfile|--init-file)$/, inline: /^-\w*[cs]\w*$/ }],
];

/** File names that say nothing: an entry point, or a binary named after its version. */
const ANONYMOUS = /^(cli|index|main|__main__|bin|dist|build|bundle|lib|src|versions|v?\d+\.\d.*)$/;

/** `/opt/claude/versions/2.1.3` and `claude@latest` are `claude`; a login shell's `-bash` is `bash`. */
export function programName(path: string): string {
  const names = path.split('/').map((part) =>
    part
      .replace(/^[-.]/, '')
      .replace(/(?<=.)@.*$/, '')
      .replace(/\.([cm]?js|py|exe)$/, ''),
  );
  const name = names.findLast((part) => part !== '' && !ANONYMOUS.test(part));
  // The interpreter of a macOS framework build is called `Python`.
  return (name ?? posix.basename(path)).replace(/^Python$/, 'python');
}

function launched({ program, args }: Invocation): string[] {
  const launcher = LAUNCHERS.find(([name]) => name.test(program))?.[1];
  if (!launcher) return [];
  for (let index = 0; index < args.length; index++) {
    const arg = args[index] ?? '';
    if (launcher.inline?.test(arg)) break;
    if (launcher.valued?.test(arg)) index++;
    else if (!arg.startsWith('-') && !launcher.skipped?.test(arg)) return args.slice(index);
  }
  return [];
}

/** The programs that a command runs, innermost first: `env X=1 node bin/gemini` is gemini, node, env. */
export function invocationsOf(argv: readonly string[]): Invocation[] {
  const found: Invocation[] = [];
  for (let [path, ...args] = argv; path !== undefined;) {
    const invocation = { program: programName(path), args };
    found.unshift(invocation);
    [path, ...args] = launched(invocation);
  }
  return found;
}

/** One use of an option, which takes up `args[from]` to just before `args[to]`. */
export interface OptionUse {
  value: string;
  from: number;
  to: number;
}

/** Every `--name VALUE`, `--name=VALUE` and `-nVALUE` ahead of a `--`. */
export function usesOf(args: string[], ...names: string[]): OptionUse[] {
  const end = args.includes('--') ? args.indexOf('--') : args.length;
  return args.slice(0, end).flatMap((arg, from) => {
    if (names.includes(arg)) return { value: args[from + 1] ?? '', from, to: from + 2 };
    const name = names.find((it) => arg.startsWith(it.startsWith('--') ? `${it}=` : it));
    return name ? { value: arg.slice(name.length).replace(/^=/, ''), from, to: from + 1 } : [];
  });
}
