import js from '@eslint/js';
import { defineConfig } from 'eslint/config';
import globals from 'globals';
import tseslint from 'typescript-eslint';
import { noImportCircle } from './bin/no-import-circle.js';

/** The folders of `src/`, top first. A folder imports only from the rows below its own. */
const layers = [
  ['cli', 'mcp'],
  ['tui'],
  ['broker'],
  ['git'],
  ['client'],
  ['config'],
  ['system'],
  ['agent'],
  ['kinds'],
  ['terminal'],
  ['protocol'],
];
const alsoForbidden = { tui: ['broker', 'git'], broker: ['client'], git: ['client'] };
const withoutIo = ['agent', 'kinds', 'terminal', 'protocol'];
const io = {
  regex: '^(node:(fs|net|http|http2|child_process|tty|os)(/.*)?|ws|node-pty)$',
  message: 'This folder does no I/O.',
};
const inBroker = ['broker', 'git'];
const children = {
  regex: '^node:child_process$',
  allowTypeImports: true,
  message: "Use system/child.ts, or the child inherits the agents' terminals.",
};

const importRules = layers.flatMap((row, depth) =>
  row.map((folder) => {
    const forbidden = [...layers.slice(0, depth).flat(), ...(alsoForbidden[folder] ?? [])];
    const upward = forbidden.map((above) => ({
      regex: `^(\\.\\./)+${above}/`,
      message: `${folder}/ must not import ${above}/.`,
    }));
    const patterns = [...upward];
    if (withoutIo.includes(folder)) patterns.push(io);
    if (inBroker.includes(folder)) patterns.push(children);
    return {
      files: [`src/${folder}/**`],
      rules: { 'no-restricted-imports': ['error', { patterns }] },
    };
  }),
);

export default defineConfig(
  { ignores: ['dist', 'dist.*', '**/node_modules', 'fixtures'] },
  js.configs.recommended,
  // Escape sequences are this project's subject.
  { languageOptions: { globals: globals.node }, rules: { 'no-control-regex': 'off' } },
  { files: ['{test,bench}/**/*.{ts,tsx}'], extends: [tseslint.configs.recommended] },
  {
    files: ['src/**/*.{ts,tsx}'],
    extends: [tseslint.configs.recommendedTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    plugins: { own: { rules: { 'no-import-circle': noImportCircle } } },
    rules: {
      'own/no-import-circle': 'error',
      '@typescript-eslint/no-non-null-assertion': 'error',
      '@typescript-eslint/switch-exhaustiveness-check': [
        'error',
        { considerDefaultExhaustiveForUnions: true },
      ],
    },
  },
  importRules,
);
