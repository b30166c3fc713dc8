import { isDeepStrictEqual } from 'node:util';
import type { Config } from '../config/config';
import type { Action } from './actions';
import type { Span } from './chrome/line';
import { type Theme, chooseTheme } from './chrome/theme';
import { Keymap } from './input/keymap';

/** The config in force, and what is made from it. */
export class Settings {
  keymap: Keymap;
  theme: Theme;
  /** Why the file on disk is not the one in force. */
  problem?: Span;
  private background?: string;

  constructor(
    public config: Config,
    private readonly actions: readonly Action[],
  ) {
    this.keymap = new Keymap(config, actions);
    this.theme = chooseTheme(config.theme, process.env);
  }

  apply(config: Config): void {
    this.keymap = new Keymap(config, this.actions);
    this.config = config;
    this.problem = undefined;
    this.setBackground(this.background);
  }

  setBackground(colour: string | undefined): void {
    this.background = colour;
    const theme = chooseTheme(this.config.theme, process.env, colour);
    if (!isDeepStrictEqual(theme, this.theme)) this.theme = theme;
  }
}
