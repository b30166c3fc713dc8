export const KINDS = ['claude', 'codex', 'gemini', 'opencode'] as const;
export type RealKind = (typeof KINDS)[number];

export interface LaunchOptions {
  /** False makes the agent ask whether to trust the folder. OpenCode never asks. */
  trusted?: boolean;
  /** The agent's own name for a theme. */
  theme?: string;
  /** Claude Code and Codex on the normal screen. */
  inline?: boolean;
  env?: Record<string, string>;
  args?: string[];
  /** More top-level keys for the user's settings file. */
  settings?: object;
}

/** What it takes to run an agent offline. `files` are relative to HOME, in JSON or TOML by name. */
interface Recipe {
  files: Record<string, object>;
  env: Record<string, string>;
  command: string[];
}

const KEY = 'dummy-key-for-the-mock-model';

export const RECIPES: Record<RealKind, (url: string, cwd: string, it: LaunchOptions) => Recipe> = {
  claude: (url, cwd, { trusted = true, theme, inline, settings }) => ({
    files: {
      '.claude.json': {
        hasCompletedOnboarding: true,
        customApiKeyResponses: { approved: [KEY.slice(-20)], rejected: [] },
        projects: trusted ? { [cwd]: { hasTrustDialogAccepted: true } } : {},
      },
      '.claude/settings.json': { theme, tui: inline ? 'default' : undefined, ...settings },
    },
    env: {
      ANTHROPIC_BASE_URL: url,
      ANTHROPIC_API_KEY: KEY,
      DISABLE_AUTOUPDATER: '1',
      DISABLE_TELEMETRY: '1',
      DISABLE_ERROR_REPORTING: '1',
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
    },
    command: ['claude', '--permission-mode', 'manual'],
  }),

  codex: (url, cwd, { trusted = true, theme, inline, settings }) => ({
    files: {
      '.codex/config.toml': {
        model_provider: 'mock',
        check_for_update_on_startup: false,
        analytics: { enabled: false },
        feedback: { enabled: false },
        tui: { theme },
        model_providers: {
          mock: { name: 'mock', base_url: `${url}/v1`, wire_api: 'responses', env_key: 'MOCK_KEY' },
        },
        projects: trusted ? { [cwd]: { trust_level: 'trusted' } } : {},
        ...settings,
      },
    },
    env: { MOCK_KEY: KEY },
    command: ['codex', '--no-daemon', ...(inline ? ['--no-alt-screen'] : [])],
  }),

  gemini: (url, cwd, { trusted = true, theme, settings }) => ({
    files: {
      '.gemini/settings.json': {
        security: { auth: { selectedType: 'gemini-api-key' } },
        privacy: { usageStatisticsEnabled: false },
        telemetry: { enabled: false },
        general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
        ui: { theme },
        ...settings,
      },
      '.gemini/trustedFolders.json': trusted ? { [cwd]: 'TRUST_FOLDER' } : {},
    },
    env: { GEMINI_API_KEY: KEY, GOOGLE_GEMINI_BASE_URL: url },
    command: ['gemini', '-m', 'gemini-2.5-flash'],
  }),

  opencode: (url, _cwd, { theme, settings }) => ({
    files: {
      '.config/opencode/opencode.json': {
        model: 'mock/demo',
        share: 'disabled',
        autoupdate: false,
        enabled_providers: ['mock'],
        permission: { bash: 'ask', edit: 'ask' },
        provider: {
          mock: {
            npm: '@ai-sdk/openai-compatible',
            name: 'Mock',
            options: { baseURL: `${url}/v1`, apiKey: KEY },
            models: { demo: { name: 'Demo' } },
          },
        },
        ...settings,
      },
      '.config/opencode/tui.json': { theme },
    },
    env: {
      OPENCODE_DISABLE_AUTOUPDATE: '1',
      OPENCODE_DISABLE_MODELS_FETCH: '1',
      OPENCODE_DISABLE_LSP_DOWNLOAD: '1',
    },
    command: ['opencode'],
  }),
};
