import { EventEmitter } from 'node:events';
import { join } from 'node:path';
import { messageOf } from '../protocol/errors';
import { DEFAULT_CONFIG, loadConfig, parseConfig } from './config';
import { FileWatch } from './file-watch';
import type { Home } from './home';
import { readText, TomlMistake } from './toml-file';

/** The broker's copy of the last config that was good, for whatever starts while the file is bad. */
export function lastGoodFile(home: Home): string {
  return join(home.state, 'last-good-config.toml');
}

/** The config in force. It follows the file, and a bad file never throws or replaces a good one. */
export class LiveConfig extends EventEmitter<{ change: [] }> {
  current = DEFAULT_CONFIG;
  /** The text that `current` was read from, once the file has been good. */
  text?: string;
  /** Why the file is not in force: in full, and without its path. */
  problem?: { message: string; brief: string };
  private readonly watch: FileWatch;

  constructor(
    private readonly home: Home,
    private readonly actions?: readonly string[],
  ) {
    super();
    this.watch = new FileWatch(home.configFile, () => this.reload());
    this.reload();
    try {
      if (this.problem) this.current = loadConfig(lastGoodFile(home));
    } catch {
      // The copy is from a release with other settings, so the defaults apply.
    }
  }

  /** For a command that may come sooner after a save than the watch reports it. */
  reload(): void {
    const before = { text: this.text, problem: this.problem?.message };
    try {
      const text = readText(this.home.configFile) ?? '';
      if (text !== this.text) this.current = parseConfig(this.home.configFile, text, this.actions);
      this.text = text;
      this.problem = undefined;
    } catch (error) {
      const message = messageOf(error);
      const brief = error instanceof TomlMistake ? `config.toml, ${error.brief}` : message;
      this.problem = { message, brief };
    }
    if (before.text !== this.text || before.problem !== this.problem?.message) this.emit('change');
  }

  close(): void {
    this.watch.close();
  }
}
