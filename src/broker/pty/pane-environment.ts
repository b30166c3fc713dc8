import type { Home } from '../../config/home';
import type { Environment } from '../../protocol/routes/agents';
import type { AgentRecord } from '../agent-record';

/** What describes the caller's terminal, multiplexer or coding agent is untrue inside a pane. */
const NOT_INHERITED = new RegExp(
  `^(${[
    'TMUX|TMUX_PANE|STY|WINDOW|ZELLIJ(_SESSION_NAME|_PANE_ID)?',
    'TERM_PROGRAM(_VERSION)?|TERM_SESSION_ID|LC_TERMINAL(_VERSION)?|TERMINAL_EMULATOR',
    'TERMCAP|COLUMNS|LINES|WINDOWID|VTE_VERSION|WT_SESSION|XTERM_VERSION',
    '(KITTY|ITERM|WEZTERM|GHOSTTY|ALACRITTY|KONSOLE)_.*',
    'CLAUDECODE|CLAUDE_CODE_(CHILD_SESSION|SESSION_ID|ENTRYPOINT|SSE_PORT)',
    'CODEX_(THREAD_ID|SANDBOX.*)|GEMINI_CLI|OPENCODE(_PID)?',
    'AGENTS_(PORT|HOME|STATE_DIR|CONFIG_DIR)',
  ].join('|')})$`,
);

export function inheritable(env: Environment): Environment {
  return Object.fromEntries(Object.entries(env).filter(([name]) => !NOT_INHERITED.test(name)));
}

export function paneEnvironment(
  inherited: Environment,
  record: AgentRecord,
  home: Home,
  ofFolder: Environment = {},
): Environment {
  return {
    ...inheritable(inherited),
    TERM: 'xterm-256color',
    COLORTERM: 'truecolor',
    ...home.env,
    ...ofFolder,
    ...record.env,
    AGENTS_NAME: record.name,
    AGENTS_INSTANCE: record.instance,
    AGENTS_SOCKET: home.socket,
  };
}
