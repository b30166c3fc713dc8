// What it takes to run each program against the mock model, with no account and no dialog.
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { RECIPES } from '../real/support/launch';
import type { RealSandbox } from '../real/support/real-sandbox';
import { PROGRAMS_PATH } from './install.js';

const KEY = 'dummy-key-for-the-mock-model';

interface Program {
  command: string[];
  /** `files` are relative to HOME. `theme` is the program's own name for one. */
  setUp(url: string, cwd: string, theme?: string): { files: object; env?: object };
  /** On the screen once it takes keys. */
  ready: RegExp;
  /** On the screen during a turn, if that lags behind the request. */
  working?: RegExp;
  /** A call of its shell tool. */
  shell(command: string): { tool: string; input: object };
  /** On the screen while it asks to run that, and the key that agrees. */
  approval?: { shows: RegExp; key: string };
  /** A call of its tool that asks the person `QUESTION`. */
  question?: { tool: string; input: object };
  /** The keys that open a picker of its own, and what that shows. */
  picker: { keys: string[]; shows: RegExp };
}

export const QUESTION = { question: 'Which colour?', options: ['Red', 'Blue'] };
const questions = [
  {
    question: QUESTION.question,
    header: 'Colour',
    options: QUESTION.options.map((label) => ({ label, description: 'A colour' })),
  },
];
const bash = (command) => ({ tool: 'bash', input: { command, description: 'The test asks' } });

export const PROGRAMS: Record<string, Program> = {
  // OpenCode 2, which reads the settings of the first. That is among the programs of test/real.
  opencode: {
    command: [
      fileURLToPath(new URL('node_modules/@opencode/cli-linux-x64/bin/opencode', import.meta.url)),
    ],
    setUp: (url, cwd, theme) => RECIPES.opencode(url, cwd, { theme }),
    ready: /Demo Mock/,
    working: /[■⬝]{4}/,
    shell: (command) => ({ tool: 'shell', input: { command, description: 'The test asks' } }),
    approval: { shows: /Allow once/, key: '\r' },
    question: { tool: 'question', input: { questions } },
    picker: { keys: ['\x10'], shows: /Commands/ },
  },

  kilo: {
    command: ['kilo'],
    setUp: (url, _cwd, theme) => ({
      files: {
        '.config/kilo/tui.json': { theme },
        '.config/kilo/kilo.json': {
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
        },
      },
      env: {
        KILO_NO_DAEMON: '1',
        KILO_TELEMETRY_LEVEL: 'off',
        KILO_DISABLE_AUTOUPDATE: '1',
        KILO_DISABLE_MODELS_FETCH: '1',
        KILO_DISABLE_LSP_DOWNLOAD: '1',
        KILO_DISABLE_DEFAULT_PLUGINS: '1',
        KILO_DISABLE_CODEBASE_INDEXING: '1',
      },
    }),
    ready: /Ask anything/,
    shell: bash,
    approval: { shows: /Allow once/, key: '\r' },
    question: { tool: 'question', input: { questions } },
    picker: { keys: ['\x10'], shows: /Commands/ },
  },

  qwen: {
    command: ['qwen', '--approval-mode', 'default'],
    setUp: (url, _cwd, theme) => ({
      files: {
        '.qwen/settings.json': {
          security: { auth: { selectedType: 'openai' } },
          privacy: { usageStatisticsEnabled: false },
          general: { enableAutoUpdate: false },
          ui: { theme },
        },
      },
      env: { OPENAI_BASE_URL: `${url}/v1`, OPENAI_API_KEY: KEY, OPENAI_MODEL: 'demo' },
    }),
    ready: /Type your/,
    shell: (command) => ({ tool: 'run_shell_command', input: { command } }),
    approval: { shows: /allow once/, key: '\r' },
    question: { tool: 'ask_user_question', input: { questions } },
    picker: { keys: ['/model', '\r'], shows: /Select Model/ },
  },

  pi: {
    command: ['pi', '--offline', '--model', 'mock/demo'],
    setUp: (url, _cwd, theme) => ({
      files: {
        '.pi/agent/settings.json': { theme },
        '.pi/agent/models.json': {
          providers: {
            mock: {
              baseUrl: `${url}/v1`,
              api: 'openai-completions',
              apiKey: KEY,
              models: [{ id: 'demo' }],
            },
          },
        },
      },
    }),
    ready: /demo/,
    shell: (command) => ({ tool: 'bash', input: { command } }),
    picker: { keys: ['\x0c'], shows: /^>$/m },
  },

  copilot: {
    command: ['copilot', '--no-auto-update'],
    setUp: (url, cwd, theme) => ({
      files: {
        '.copilot/config.json': { trustedFolders: [cwd] },
        '.copilot/settings.json': { theme },
      },
      env: {
        COPILOT_PROVIDER_BASE_URL: `${url}/v1`,
        COPILOT_MODEL: 'demo',
        COPILOT_OFFLINE: 'true',
      },
    }),
    ready: /^[┃❯]\s*$/m,
    shell: bash,
    approval: { shows: /1\. Yes/, key: '\r' },
    question: {
      tool: 'ask_user',
      input: {
        message: QUESTION.question,
        requestedSchema: { properties: { colour: { type: 'string', enum: QUESTION.options } } },
      },
    },
    picker: { keys: ['/theme', '\r'], shows: /esc/i },
  },

  cline: {
    command: ['cline', '--auto-approve', 'false'],
    setUp: (url, _cwd, theme) => ({
      files: {
        '.cline/data/settings/providers.json': {
          version: 1,
          lastUsedProvider: 'openai-compatible',
          providers: {
            'openai-compatible': {
              settings: {
                provider: 'openai-compatible',
                apiKey: KEY,
                model: 'demo',
                baseUrl: `${url}/v1`,
              },
              updatedAt: new Date().toISOString(),
              tokenSource: 'manual',
            },
          },
        },
      },
      env: {
        CLINE_NO_AUTO_UPDATE: '1',
        CLINE_DISABLE_CLINE_PASS_NOTICE: '1',
        CLINE_TELEMETRY_DISABLED: '1',
        ...(theme && { CLINE_THEME: theme }),
      },
    }),
    ready: /What can I do/,
    shell: (command) => ({ tool: 'run_commands', input: { commands: [command] } }),
    approval: { shows: /Approve/, key: 'y' },
    question: { tool: 'ask_question', input: QUESTION },
    picker: { keys: ['\x10'], shows: /Command Palette|Search/i },
  },

  crush: {
    command: ['crush'],
    setUp(url, cwd) {
      const model = { provider: 'mock', model: 'demo' };
      const models = [
        { id: 'demo', name: 'Demo', context_window: 128e3, default_max_tokens: 4096 },
      ];
      const mock = { type: 'openai-compat', name: 'Mock', base_url: `${url}/v1`, api_key: KEY };
      return {
        files: {
          '.config/crush/crush.json': {
            providers: { mock: { ...mock, models } },
            models: { large: model, small: model },
            options: { disable_provider_auto_update: true, disable_metrics: true },
          },
          // Otherwise it offers to write an AGENTS.md.
          [`${cwd}/.crush/init`]: {},
        },
      };
    },
    ready: /> (Ready|Yolo)/,
    shell: bash,
    approval: { shows: /Permission Required/, key: '\r' },
    picker: { keys: ['\x10'], shows: /Commands/ },
  },

  cn: {
    command: ['cn'],
    setUp: (url) => ({
      files: {
        '.continue/.onboarding_complete': {},
        // JSON is YAML too.
        '.continue/config.yaml': {
          name: 'Mock',
          version: '1.0.0',
          schema: 'v1',
          models: [
            {
              name: 'Demo',
              provider: 'openai',
              model: 'demo',
              apiBase: `${url}/v1`,
              apiKey: KEY,
              roles: ['chat'],
              capabilities: ['tool_use'],
            },
          ],
        },
      },
    }),
    ready: /Ask anything/,
    shell: (command) => ({ tool: 'Bash', input: { command } }),
    approval: { shows: /Would you like/, key: '\r' },
    question: { tool: 'AskQuestion', input: QUESTION },
    picker: { keys: ['/model', '\r'], shows: /Select Model/i },
  },
};

/** Writes the program's settings into the sandbox, and adds its variables to the sandbox's own. */
export function prepare(box: RealSandbox, name: string, theme?: string): Program {
  const program = PROGRAMS[name];
  const { files, env } = program.setUp(box.model.url, box.project, theme);
  for (const [file, content] of Object.entries(files)) {
    const path = file.startsWith('/') ? file : join(box.env.HOME, file);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, JSON.stringify(content));
  }
  Object.assign(box.env, env, { PATH: `${PROGRAMS_PATH}:${box.env.PATH}` });
  return program;
}
