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
