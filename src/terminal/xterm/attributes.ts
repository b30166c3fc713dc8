// Corrections to how the emulator keeps links and underlines.
import { UNDERLINE } from '../style';
import { storedUnderline } from './cells';
import type { Core } from './internals';

/** Browsers and terminals stop at about this length. */
const MAX_LINK_LENGTH = 2083;
const UNDERLINE_COLOUR = 58;

/** The emulator's own table puts a marker on each linked row, and visits them all on every scroll. */
export function keepLinksInCells({ _oscLinkService: links }: Core): void {
  links.addLineToLink = () => {};
  links.registerLink = ({ id, uri }) => {
    if (uri.length + (id?.length ?? 0) > MAX_LINK_LENGTH) return 0;
    return `${id ? `id=${id}` : ''};${uri}`.replace(/[^ -~]+/g, encodeURIComponent);
  };
}

/** The emulator saves that text is underlined but not how, which leaves its pen at odds with itself. */
export function saveUnderlinesWithCursor({ _inputHandler: handler, buffers }: Core): void {
  const save = handler.saveCursor.bind(handler);
  const restore = handler.restoreCursor.bind(handler);
  handler.saveCursor = () => {
    buffers.active.savedCurAttrData.extended = handler._curAttrData.extended;
    return save();
  };
  handler.restoreCursor = () => {
    restore();
    const pen = handler._curAttrData;
    pen.extended = pen.extended.clone();
    pen.extended._ext = pen.fg & UNDERLINE ? buffers.active.savedCurAttrData.extended._ext : 0;
    pen.updateExtended();
    return true;
  };
}

export function keepWhiteUnderlines({ _inputHandler: handler }: Core): void {
  const extract = handler._extractColor.bind(handler);
  handler._extractColor = (params, at, attributes) => {
    const taken = extract(params, at, attributes);
    const { extended } = attributes;
    if (params.params[at] === UNDERLINE_COLOUR) extended._ext = storedUnderline(extended._ext);
    return taken;
  };
}
