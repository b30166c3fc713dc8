import fc from 'fast-check';
import { expect, test } from 'vitest';
import { messageText } from '../../src/protocol/message-text';

test('no stored text holds a control character that could close a paste', () => {
  const parts = fc.constantFrom('\x1b', '[201~', '\x9b', '\r', '\x03', '\x7f', '\0', ']', 'a');
  const property = (pieces) => {
    expect(messageText(`x${pieces.join('')}`)).toMatch(/^[ -~\n]+$/);
  };
  fc.assert(fc.property(fc.array(parts), property));
});
