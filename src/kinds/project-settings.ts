// The files with which a project can switch a coding agent's approvals off, or have it run a program.
import { parse } from 'smol-toml';

const CLAUDE = [
  '.mcp.json',
  ...inFolder('.claude', 'settings.json settings.local.json agents commands skills'),
];
const likeGemini = (folder: string) =>
  inFolder(folder, 'settings.json .env policies extensions agents');
const likeOpenCode = (name: string) => [
  ...[`${name}.json`, `${name}.jsonc`],
  ...inFolder(
    `.${name}`,
    `${name}.json ${name}.jsonc agent agents mode modes plugin plugins tool tools`,
  ),
];

/** From the agent's folder or one above it. A folder stands for all the files in it. */
const BY_KIND = new Map([
  ['claude', CLAUDE],
  ['codex', inFolder('.codex', 'config.toml hooks.json rules agents')],
  ['gemini', likeGemini('.gemini')],
  ['opencode', likeOpenCode('opencode')],
  ['qwen', ['.mcp.json', ...likeGemini('.qwen')]],
  ['kilo', ['kilo', 'kilocode', 'opencode'].flatMap(likeOpenCode)],
  ['copilot', [...CLAUDE, ...inFolder('.github', 'hooks copilot extensions mcp.json')]],
  ['crush', ['crush.json', '.crush.json', '.crush/crush.json']],
  ['cn', [...CLAUDE, '.continue']],
]);

/** A kind that is not listed may be any of these programs under another name. */
export function projectSettingsOf(kind?: string): string[] {
  return BY_KIND.get(kind ?? '') ?? [...new Set([...BY_KIND.values()].flat())];
}

/** A skill's scripts and data run only as any other file would, with an approval. */
export function isSkillData(file: string): boolean {
  return (
    /\/\.claude\/skills\//.test(file) && !/(\/SKILL\.md|(plugin|hooks|mcp)\.json)$/i.test(file)
  );
}

/** Any other key may matter, in this version or a later one. */
const HARMLESS_KEY =
  /^(\$schema|(small_)?model(_reasoning_effort|_verbosity)?|theme|ui|tui|keybinds|language|outputStyle|attribution|includeCoAuthoredBy|permissions\.(deny|ask))$/;
/** What the front matter of an agent, a command or a skill can grant. */
const GRANT = /permission|allowed.?tools|hooks|mcp.?servers|\\/i;
/** A tool, with no limit on what it is used for. */
const BLANKET_RULE = /^\w+(\([\s*:/]*\))?$/;

function inFolder(folder: string, names: string): string[] {
  return names.split(' ').map((name) => `${folder}/${name}`);
}

/**
 * Whether such a file is known to grant nothing. In a `familiar` project Claude Code's own list of
 * the person's answers passes too, since it grows as they work.
 */
export function grantsNothing(file: string, text: string, familiar: boolean): boolean {
  if (file.endsWith('.md')) return !GRANT.test(/^\s*---[^]*?(\n---\r?\n|$)/.exec(text)?.[0] ?? '');
  try {
    const settings = (file.endsWith('.toml') ? parse(text) : JSON.parse(text)) as object;
    const { permissions = {}, ...others } = settings as { permissions?: { allow?: string[] } };
    const isAnswers = familiar && file.endsWith('/settings.local.json');
    const { allow = [], ...rest } = permissions;
    const keys = [...Object.keys(others), ...Object.keys(rest).map((key) => `permissions.${key}`)];
    return (
      keys.every((key) => HARMLESS_KEY.test(key)) &&
      allow.every((rule) => isAnswers && !BLANKET_RULE.test(rule))
    );
  } catch {
    return false;
  }
}
