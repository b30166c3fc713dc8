import { isDeepStrictEqual } from 'node:util';
import type { Config } from '../config/config';
import type { LiveConfig } from '../config/live-config';
import type { Span } from './chrome/line';
import { type Theme, chooseTheme } from './chrome/theme';
import { type Binding, Keymap } from './input/keymap';

/** The config in force, and what is made from it. */
export class Settings {
  keymap: Keymap;
  theme: Theme;
  private background?: string;

  constructor(
    readonly file: LiveConfig,
    actionsWith: (commands: Config['commands']) => Binding[],
  ) {
    this.keymap = new Keymap(this.config, actionsWith(this.config.commands));
    this.theme = chooseTheme(this.config.theme, process.env);
    file.on('change', () => {
      this.keymap = new Keymap(this.config, actionsWith(this.config.commands));
      this.setBackground(this.background);
    });
  }

  get config(): Config {
    return this.file.current;
  }

  /** Why the file on disk is not the one in force. */
  get problem(): Span | undefined {
    return this.file.problem && { text: this.file.problem.brief, tone: 'bad' };
  }

  setBackground(colour: string | undefined): void {
    this.background = colour;
    const theme = chooseTheme(this.config.theme, process.env, colour);
    if (!isDeepStrictEqual(theme, this.theme)) this.theme = theme;
  }
}
