import * as z from 'zod';
import { AgentRef } from '../agent';
import { KIB } from '../limits';

export const MAX_COMMENTS = 200;
export const MAX_COMMENT_LENGTH = 16 * KIB;
/** Of the code that a comment is about, this much is quoted. */
export const QUOTED = { lines: 40, length: 400 };

/** What a person has written in a review, and not yet sent. */
export const Comment = z.object({
  id: z.string().max(64),
  path: z.string().max(4 * KIB),
  /** Its first and last line, in the old file if all were removed. Both are 0 for the whole file. */
  from: z.int(),
  to: z.int(),
  /** How many lines of the diff it covers, and the first of them, each after its sign. */
  count: z.int(),
  code: z.array(z.string().max(QUOTED.length)).max(QUOTED.lines),
  text: z.string().max(MAX_COMMENT_LENGTH),
});
export type Comment = z.infer<typeof Comment>;

export const commentRoutes = {
  /** Gives an agent's comments, after adding or replacing one and removing some. */
  comments: {
    request: z.object({
      agent: AgentRef,
      put: Comment.optional(),
      remove: z.array(z.string()).optional(),
    }),
    response: z.array(Comment),
  },
};
