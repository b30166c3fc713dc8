import type { Request, Response, Route } from '../../protocol/routes';
import type { Broker } from '../broker';

export interface RequestContext {
  broker: Broker;
  /** Aborts when the client goes away. */
  signal: AbortSignal;
  /** Resolves when nothing is half done. The process then ends, once it has replied. */
  restart: () => Promise<void>;
}

/** The handlers of one table of routes. A request has been checked against its schema. */
export type Handlers<Table> = {
  [R in keyof Table & Route]: (
    request: Request<R>,
    context: RequestContext,
  ) => Response<R> | Promise<Response<R>>;
};
