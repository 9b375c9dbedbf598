export { backoff } from './backoff.ts';
export type {
  BatchHandler,
  Bus,
  Consumer,
  Delivery,
  FoundSubscription,
  Gap,
  OutgoingMessage,
  Subscription,
} from './bus.ts';
export { type BusOptions, openBus } from './open-bus.ts';

// For `doctor`, which tries the connection by this very code. It loads only when asked for.
export const pubsubConnection = (): Promise<typeof import('./pubsub/connection.ts')> =>
  import('./pubsub/connection.ts');
