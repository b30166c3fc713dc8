import type { Modes } from '../modes';
import { encodeKey } from './encode-key';
import { Button, type InputEvent, type Mouse } from './events';
import { PASTE_END, PASTE_START } from './paste';
import { X10_OFFSET } from './scan';
import { MOUSE_MODS_SHIFT, MOUSE_MOTION } from './sequences';

const NOTHING = Buffer.alloc(0);

/** What a terminal in these modes would send for the event. Empty if it would send nothing. */
export function encode(event: InputEvent, modes: Modes): Uint8Array {
  switch (event.type) {
    case 'key':
      return Buffer.from(encodeKey(event, modes));
    case 'byte':
      return Buffer.of(event.value);
    case 'paste':
      if (!modes.bracketedPaste) return event.bytes;
      return Buffer.concat([Buffer.from(PASTE_START), event.bytes, Buffer.from(PASTE_END)]);
    case 'focus':
      return modes.focusReports ? Buffer.from(event.focused ? '\x1b[I' : '\x1b[O') : NOTHING;
    case 'mouse':
      return isTracked(event, modes) ? encodeMouse(event, modes) : NOTHING;
    case 'paste-refused':
    case 'reply':
      return NOTHING;
  }
}

function isTracked({ action, button }: Mouse, { mouseTracking }: Modes): boolean {
  return {
    none: false,
    x10: action === 'press' && button < Button.none,
    vt200: action !== 'move',
    drag: action !== 'move' || button !== Button.none,
    any: true,
  }[mouseTracking];
}

function encodeMouse({ action, button, mods, x, y }: Mouse, modes: Modes): Uint8Array {
  const flags =
    (modes.mouseTracking === 'x10' ? 0 : mods << MOUSE_MODS_SHIFT) |
    (action === 'move' ? MOUSE_MOTION : 0);
  if (modes.mouseEncoding === 'sgr') {
    return Buffer.from(
      `\x1b[<${button | flags};${x + 1};${y + 1}${action === 'release' ? 'm' : 'M'}`,
    );
  }
  const code = (action === 'release' ? Button.none : button) | flags;
  const fields = [code, x + 1, y + 1].map((field) => field + X10_OFFSET);
  return fields.some((field) => field > 0xff) ? NOTHING : Buffer.of(0x1b, 0x5b, 0x4d, ...fields);
}
