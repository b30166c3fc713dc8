export const KIB = 1024;
export const MIB = 1024 * KIB;

export const MAX_AGENTS = 256;
export const MAX_COLS = 1000;
export const MAX_ROWS = 500;
export const MAX_BODY_BYTES = MIB;
export const MAX_PASTE_BYTES = 16 * MIB;
export const MAX_MESSAGE_BYTES = 256 * KIB;
export const MAX_ATTACHMENT_BYTES = 25 * MIB;
export const MAX_HELD_MESSAGES = 1000;
export const MAX_SCROLLBACK_ROWS = 100_000;

/** History travels in pages this long, so that one request never stalls the other panes. */
export const MAX_HISTORY_PAGE_ROWS = 500;

/** Input that a program has yet to read: the largest paste, and the keys around it. */
export const MAX_PENDING_INPUT_BYTES = MAX_PASTE_BYTES + MIB;
/** What each waiting write counts for besides its bytes, so that single keys are capped too. */
export const INPUT_OVERHEAD_BYTES = 256;

/** A viewer acknowledges its output in steps of this size, so that an echo costs no reply. */
export const OUTPUT_ACK_BYTES = 2 * KIB;

/** All the events that one broker keeps, and so its history of turns. */
export const MAX_HISTORY_BYTES = 256 * MIB;
export const MAX_GREP_LENGTH = 1000;

/** For config.toml and agents.toml. */
export const MAX_TOML_BYTES = 256 * KIB;

/** A diff summarises a larger file, a larger change to one file, and the files past its own size. */
export const MAX_DIFFED_FILE_BYTES = MIB;
export const MAX_PATCH_BYTES = 256 * KIB;
export const MAX_DIFF_BYTES = 8 * MIB;
/** A patch for a pipe summarises nothing. */
export const MAX_EXACT_PATCH_BYTES = 128 * MIB;

/** A checkpoint leaves out a larger file, and is not taken if more is new since the one before. */
export const MAX_CHECKPOINT_FILE_BYTES = 32 * MIB;
export const MAX_CHECKPOINT_BYTES = 256 * MIB;
export const MAX_CHECKPOINT_FILES = 100_000;
/** For each agent. The checkpoints of its oldest turns go first. */
export const MAX_CHECKPOINTED_TURNS = 50;
export const MAX_KEPT_CHECKPOINT_BYTES = 1024 * MIB;

/** For a checkout of a large repository, or an install of its dependencies. */
export const WORKTREE_TIMEOUT_MS = 600_000;
