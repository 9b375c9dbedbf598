import { MINUTE } from '@batchwatch/clock';
import type { Mail } from '../senders/sender.ts';

/**
 * Messages about missed slots that follow each other closely, as when a scheduler is down.
 * Once that has gone on for long, a channel that people read gets the next ones together, ever more rarely.
 */
export interface Trickle {
  count: number;
  firstAt: number;
  lastAt: number;
}

export const NO_TRICKLE: Trickle = { count: 0, firstAt: 0, lastAt: 0 };

const SENT_AT_ONCE = { count: 10, during: 10 * MINUTE };
const LONGEST_WAIT = 15 * MINUTE;
/** It is over when nothing has come for this long after a wait. */
const CALM = 10 * MINUTE;

export function gatheredUntil({ count, firstAt, lastAt }: Trickle): number {
  const age = lastAt - firstAt;
  if (count < SENT_AT_ONCE.count || age < SENT_AT_ONCE.during) return 0;
  return lastAt + Math.min(Math.floor(age / 2), LONGEST_WAIT);
}

/** What was waiting at the last message belongs to that one, however many it takes to send. */
export const isDrop = ({ notification: { reason, at } }: Mail, { lastAt }: Trickle): boolean =>
  reason === 'NOT_STARTED' && Date.parse(at) > lastAt;

export function afterDrop(trickle: Trickle, now: number): Trickle {
  const isOver = now > Math.max(trickle.lastAt, gatheredUntil(trickle)) + CALM;
  return isOver
    ? { count: 1, firstAt: now, lastAt: now }
    : { ...trickle, count: trickle.count + 1, lastAt: now };
}
