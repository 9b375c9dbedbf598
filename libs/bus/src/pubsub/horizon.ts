import { SECOND } from '@batchwatch/clock';
import { backoff } from '../backoff.ts';
import type { Delivery, Gap } from '../bus.ts';
import { earliestOf } from '../earliest.ts';
import { LEASE, lostFor } from './timing.ts';

/** Room for a message's way through Pub/Sub, and for clocks that differ. */
const MARGIN = 3 * SECOND;
/** Delivery is unordered, so an old message speaks for the backlog during one or two of these. */
const WINDOW = 2 * SECOND;
/** Pub/Sub may answer with nothing although messages wait, so a long backlog is believed gone only later. */
const LONG_BACKLOG = { age: 30 * SECOND, window: 15 * SECOND };
const MOST_REMEMBERED = 100_000;

type Message = Pick<Delivery, 'id' | 'since'>;

interface Nack extends Gap {
  failures: number;
  ids: string[];
  away: number;
}

const oldestOf = (messages: Message[]): number => earliestOf(messages, ({ since }) => since);

/** Estimates how far a subscription has been received. Only an answer from Pub/Sub moves it forward. */
export class Horizon {
  private answeredAt = 0;
  private window = { openedAt: -Infinity, oldest: 0, oldestBefore: 0 };
  private readonly gaps = new Set<Gap | Nack>();
  private readonly nackById = new Map<string, Nack>();

  constructor(private readonly gapLasts = lostFor()) {}

  time(): number {
    const hidden = earliestOf(this.gaps, ({ since }) => since);
    return Math.max(Math.min(this.seen(), hidden) - MARGIN, 0);
  }

  /** One gap that covers all the nacked messages that are still out. */
  away(): Gap | undefined {
    const nacks = [...this.gaps].filter((gap) => 'ids' in gap);
    if (nacks.length === 0) return undefined;
    return {
      since: earliestOf(nacks, ({ since }) => since) - MARGIN,
      until: nacks.reduce((latest, { until }) => Math.max(latest, until), 0),
    };
  }

  /** A pull made at `askedAt` has brought these messages, or none. */
  answered(askedAt: number, now: number, messages: Message[]): void {
    this.answeredAt = Math.max(this.answeredAt, askedAt);
    const { openedAt, oldest } = this.window;
    if (now - openedAt >= (openedAt - oldest > LONG_BACKLOG.age ? LONG_BACKLOG.window : WINDOW)) {
      this.window = { openedAt: now, oldest: Infinity, oldestBefore: oldest };
    }
    this.window.oldest = Math.min(this.window.oldest, oldestOf(messages));
    for (const gap of this.gaps) if (gap.until <= askedAt) this.forget(gap);
  }

  /** Messages may have been leased to nobody: to a broken connection, or to a process that died. */
  mayHaveLost(now: number): void {
    const since = this.seen();
    for (const gap of this.gaps) if (!('ids' in gap) && gap.since === since) this.gaps.delete(gap);
    this.gaps.add({ since, until: now + this.gapLasts });
  }

  handled(messages: Message[]): void {
    for (const { id } of messages) this.settle(id);
  }

  /** Returns how long the messages should stay away. */
  nacked(messages: Message[], now: number): number {
    // The least, so that a first failure never waits as long as a neighbour that keeps failing.
    const failures = 1 + earliestOf(messages, ({ id }) => this.nackById.get(id)?.failures ?? 0);
    this.handled(messages);
    const delay = backoff(failures);
    const ids = this.nackById.size < MOST_REMEMBERED ? [...new Set(messages.map(({ id }) => id))] : [];
    // The retry policy may add as much again. After that, another replica must have taken them.
    const nack = {
      since: oldestOf(messages),
      until: now + 2 * delay + LEASE,
      failures,
      ids,
      away: ids.length,
    };
    for (const id of ids) this.nackById.set(id, nack);
    this.gaps.add(nack);
    return delay;
  }

  private seen(): number {
    return Math.min(this.answeredAt, this.window.oldest, this.window.oldestBefore);
  }

  private settle(id: string): void {
    const nack = this.nackById.get(id);
    if (!nack) return;
    this.nackById.delete(id);
    if (--nack.away === 0) this.gaps.delete(nack);
  }

  private forget(gap: Gap | Nack): void {
    this.gaps.delete(gap);
    if ('ids' in gap) for (const id of gap.ids) if (this.nackById.get(id) === gap) this.nackById.delete(id);
  }
}
