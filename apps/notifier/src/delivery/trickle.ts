import { MINUTE } from '@batchwatch/clock';
import type { Mail } from '../senders/sender.ts';

/**
 * Messages about missed slots that follow each other closely, as when a scheduler is down.
 * Once there have been many, a channel that people read gets the next ones together, ever more rarely.
 */
export interface Trickle {
  count: number;
  lastAt: number;
}

export const NO_TRICKLE: Trickle = { count: 0, lastAt: 0 };

const SENT_AT_ONCE = 10;
const FIRST_WAIT = 5 * MINUTE;
const LONGEST_WAIT = 30 * MINUTE;
/** It is over when nothing has come for this long after a wait. */
const CALM = 10 * MINUTE;

export const gatheredUntil = ({ count, lastAt }: Trickle): number =>
  count < SENT_AT_ONCE ? 0 : lastAt + Math.min(FIRST_WAIT * 2 ** (count - SENT_AT_ONCE), LONGEST_WAIT);

/** What was waiting at the last message belongs to that one, however many it takes to send. */
export const isDrop = ({ notification: { reason, at } }: Mail, { lastAt }: Trickle): boolean =>
  reason === 'NOT_STARTED' && Date.parse(at) > lastAt;

export function afterDrop(trickle: Trickle, now: number): Trickle {
  const isOver = now > Math.max(trickle.lastAt, gatheredUntil(trickle)) + CALM;
  return { count: isOver ? 1 : trickle.count + 1, lastAt: now };
}
