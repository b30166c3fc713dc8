import type { Screen } from '../../terminal/screen';
import { ClaudeSpaces } from './claude-spaces';
import { PromptTracker } from './shell/prompt-tracker';

/** What the output stream has shown that the screen no longer does. It lives as long as its screen. */
export class StreamFacts {
  /** Whether the program has written anything. */
  started = false;
  readonly prompts: PromptTracker;
  readonly claudeSpaces: ClaudeSpaces;

  constructor(screen: Screen) {
    this.prompts = new PromptTracker(screen);
    this.claudeSpaces = new ClaudeSpaces(screen);
  }

  /** Call after each write to the screen, with the bytes that it took. */
  wrote(bytes: Uint8Array): void {
    if (bytes.length === 0) return;
    this.started = true;
    this.prompts.wrote(bytes);
    this.claudeSpaces.wrote();
  }

  /** Call after the screen has changed size. */
  resized(): void {
    this.prompts.resized();
  }
}
