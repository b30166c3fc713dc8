import type { Response } from '../protocol/routes';
import type { BrokerClient } from './broker-client';

export type Resources = Omit<Response<'resources'>[number], 'id'>;

/** By agent id. The broker measures only when it is asked, which takes it a moment. */
export async function resourcesOf(
  broker: BrokerClient,
  signal?: AbortSignal,
): Promise<Map<string, Resources>> {
  const measured = await broker.call('resources', {}, { signal });
  return new Map(measured.map(({ id, ...resources }) => [id, resources]));
}
