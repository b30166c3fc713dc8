import * as z from 'zod';
import { changeMessage } from '../../client/messages';
import { defineTool } from '../tool';

export const cancelMessage = defineTool({
  name: 'cancel_message',
  description: 'Withdraws a message that is still held, on whichever host it waits.',
  input: z.strictObject({ id: z.string().describe('The id that send_to_agent gave') }),
  run: ({ id }, { fleet }) => changeMessage(fleet, 'cancel', id),
});
