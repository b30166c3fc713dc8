// A repository's own config can name programs for git to run. Where whoever wrote that config may not
// run programs as the person, each is replaced by the person's own setting, or by nothing.
import { AgentsError } from '../protocol/errors';

export const LIST_CONFIG = ['config', '--list', '--show-scope', '-z'];

export const NO_HOOKS = ['core.hooksPath=/dev/null', 'core.fsmonitor='];

/** Git reads a submodule's config only if it goes in there, and this config does not list those keys. */
const NO_SUBMODULES = [
  'submodule.recurse=false',
  'diff.ignoreSubmodules=dirty',
  'status.submoduleSummary=false',
];
const NO_HOUSEKEEPING = ['gc.auto=0', 'maintenance.auto=false'];

const HARMLESS: [keys: RegExp, value: string][] = [
  [/^filter\.[^]*\.(clean|smudge|process)$/, ''],
  [/^filter\.[^]*\.required$/, 'false'],
  // An empty driver would succeed, and silently drop one side.
  [/^merge\.[^]*\.driver$/, 'git merge-file %A %O %B'],
  [/^diff\.(external|[^]*\.(command|textconv))$/, ''],
  [/^gpg\.([^]*\.)?(program|defaultkeycommand)$/, 'false'],
  [/^(hook|trailer)\.[^]*\.(command|cmd)$/, 'true'],
  [/^core\.(editor|askpass|sshcommand|alternaterefscommand)$/, 'false'],
  [/^lfs\.(extension|customtransfer)\.[^]*\.(clean|smudge|path)$/, 'false'],
  [/^(branch\.[^]*\.mergeoptions|credential\.([^]*\.)?helper)$/, ''],
  [/^submodule\.[^]*\.ignore$/, 'dirty'],
  [/^pull\.twohead$/, 'ort'],
];

/** The settings that keep git from running anything of the repository's, given what `LIST_CONFIG` printed. */
export function disarm(config: string): string[] {
  const own = new Map<string, string>();
  const foreign = new Set<string>();
  for (const [, scope, key = '', value = ''] of config.matchAll(
    /([^\0]*)\0([^\n\0]*)\n?([^\0]*)\0/g,
  )) {
    if (scope === 'local' || scope === 'worktree') foreign.add(key);
    else own.set(key, value);
  }
  const replaced = [...foreign].flatMap((key) => {
    const harmless = HARMLESS.find(([keys]) => keys.test(key))?.[1];
    if (harmless === undefined) return [];
    // `git -c` could not name such a key.
    if (/[=\ufffd]/.test(key))
      throw new AgentsError('unsupported', `the repository's setting ${key} cannot be turned off`);
    return `${key}=${own.get(key) ?? harmless}`;
  });
  return [...NO_HOOKS, ...NO_SUBMODULES, ...NO_HOUSEKEEPING, ...replaced];
}
