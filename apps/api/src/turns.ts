import { Overloaded, PATIENCE } from './overloaded.ts';

/** Uploads that wait behind this many are refused when their patience ends. */
const AT_THE_FRONT = 8;

/**
 * However many send in bulk, each turn of the event loop reads one chunk, as an alert needs dozens of turns.
 * The oldest request goes first: with equal shares, every sender would time out and start again.
 */
export class Turns {
  private readonly waiting: { since: number; resolve: () => void; reject: (error: Error) => void }[] = [];

  /** `since` is when the request began, by `performance.now()`. */
  take(since: number): Promise<void> {
    const { waiting } = this;
    if (waiting.length === 0) setImmediate(this.give);
    const place = waiting.findLastIndex((other) => other.since <= since) + 1;
    return new Promise((resolve, reject) => waiting.splice(place, 0, { since, resolve, reject }));
  }

  private readonly give = (): void => {
    const { waiting } = this;
    waiting.shift()?.resolve();
    while ((waiting[AT_THE_FRONT]?.since ?? Infinity) < performance.now() - PATIENCE)
      waiting.splice(AT_THE_FRONT, 1)[0]!.reject(new Overloaded());
    if (waiting.length > 0) setImmediate(this.give);
  };
}
