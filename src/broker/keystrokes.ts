/** Focus reports, and SGR mouse motion with or without modifiers but with no button held. */
const PASSIVE = /^(?:\x1b\[[IO]|\x1b\[<(?:35|39|43|47|51|55|59|63);\d+;\d+M)+$/;
/** Reports are sent as they happen, so anything longer is a paste. */
const MAX_REPORTS_BYTES = 4096;

/** Whether the input is only what a terminal sends while the person does nothing but look. */
export function isPassive(input: Buffer): boolean {
  return (
    input[0] === 0x1b && input.length <= MAX_REPORTS_BYTES && PASSIVE.test(input.toString('latin1'))
  );
}

/** A paste without brackets is millions of keys, and following each would stall every pane. */
export const MAX_FOLLOWED_KEYS = 16_384;
