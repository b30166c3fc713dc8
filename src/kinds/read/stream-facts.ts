import { Screen } from '../../terminal/screen';
import { ClaudeSpaces } from '../claude/spaces';
import { PromptTracker } from '../shell/prompt-tracker';

const BRACKETED_PASTE = 2004;
const TITLES = [0, 2];

/** What the output stream has shown that the screen no longer does. It lives as long as its screen. */
export class StreamFacts {
  /** Whether the program has written anything. */
  started = false;
  /** Whether the title was set after bracketed paste came on, and so not by a shell before. */
  titled = false;
  readonly prompts: PromptTracker;
  readonly claudeSpaces: ClaudeSpaces;

  constructor(screen: Screen) {
    this.prompts = new PromptTracker(screen);
    this.claudeSpaces = new ClaudeSpaces(screen);
    screen.on('mode', (mode, set) => (this.titled &&= !(mode === BRACKETED_PASTE && set)));
    screen.on('osc', (id, data) => (this.titled ||= TITLES.includes(id) && data !== ''));
  }

  /** As JSON. Every field of its parts is plain data, another part, or the screen. */
  save(): string {
    return JSON.stringify(this, (_, value: unknown) =>
      value instanceof Screen ? undefined : value,
    );
  }

  /** Call it once the screen is what it was. A field that a later release has added stays as it is. */
  load(saved: string): void {
    fill(this, JSON.parse(saved));
    this.prompts.loaded();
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

function fill(part: object, saved: unknown): void {
  const fields = part as Record<string, unknown>;
  for (const [name, value] of Object.entries(Object(saved) as object)) {
    const field = fields[name];
    const isPart =
      field instanceof Object && ![Object, Array].some((it) => it === field.constructor);
    if (isPart) fill(field, value);
    else fields[name] = value;
  }
}
