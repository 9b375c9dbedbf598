import { MINUTE, SECOND } from '@batchwatch/clock';
import type { Warehouse } from '@batchwatch/warehouse';

/** Sums of progress notes. Repeats are in them, so they can only overstate what a count would find. */
interface Noted {
  sent: number;
  notSent: number;
  firstReceivedAt: number;
}

/** When the exact count of a run or campaign was taken, and what has been noted since. */
export interface Counting {
  /** Noted since the last good count began. Null if that count is still exact. */
  uncounted: Noted | null;
  /** The count under way, and the notes it is sure to cover. */
  inFlight: { startedAt: number; covers: Noted } | null;
  lastNoteAt: number;
  countedAt: number | null;
  took: number;
  failure: { attempts: number; at: number; error: string } | null;
}

export const NOTHING: Noted = { sent: 0, notSent: 0, firstReceivedAt: Number.MAX_SAFE_INTEGER };

export const NEVER_COUNTED: Counting = {
  uncounted: null,
  inFlight: null,
  lastNoteAt: 0,
  countedAt: null,
  took: 0,
  failure: null,
};

/** While notes keep coming, routine counts take about one part in this many of the time. */
const DUTY = 20;
const LONGEST_GAP = 5 * MINUTE;

const sum = (a: Noted | null, b: Noted): Noted => ({
  sent: (a?.sent ?? 0) + b.sent,
  notSent: (a?.notSent ?? 0) + b.notSent,
  firstReceivedAt: Math.min(a?.firstReceivedAt ?? Infinity, b.firstReceivedAt),
});

export const isExact = (counting: Counting): boolean => !counting.uncounted && !counting.inFlight;

export function noted(counting: Counting, note: Noted, now: number): Counting {
  return { ...counting, uncounted: sum(counting.uncounted, note), lastNoteAt: now };
}

export function started(counting: Counting, now: number): Counting {
  return {
    ...counting,
    uncounted: null,
    inFlight: { startedAt: now, covers: counting.uncounted ?? NOTHING },
  };
}

export function succeeded(counting: Counting, now: number): Counting {
  const took = now - (counting.inFlight?.startedAt ?? now);
  return { ...counting, inFlight: null, countedAt: now, took, failure: null };
}

export function failed(counting: Counting, error: string, now: number): Counting {
  return {
    ...counting,
    uncounted: sum(counting.uncounted, counting.inFlight?.covers ?? NOTHING),
    inFlight: null,
    failure: { attempts: (counting.failure?.attempts ?? 0) + 1, at: now, error: error.slice(0, 500) },
  };
}

/** `verdict`: a count could change the verdict now. `soon`: it could, but that may stay so for long. */
export type Urgency = 'verdict' | 'soon' | 'routine';

/** When to count next; undefined while a count is under way. */
export function nextCountAt(
  counting: Counting,
  urgency: Urgency,
  pace: Warehouse['pace'],
): number | undefined {
  const { inFlight, failure, countedAt, took, lastNoteAt } = counting;
  if (inFlight) return undefined;
  if (failure) return failure.at + Math.min(SECOND * 2 ** (failure.attempts - 1), LONGEST_GAP);
  if (countedAt === null) return 0;
  if (urgency === 'verdict') return countedAt + pace.spacing;
  if (urgency === 'soon') return countedAt + Math.max(pace.spacing, 3 * took);
  const whenQuiet = Math.min(lastNoteAt + pace.recountEvery, countedAt + Math.min(DUTY * took, LONGEST_GAP));
  return Math.max(countedAt + pace.recountEvery, whenQuiet);
}

/** One failure may be a restart; a few in a row are a fault. */
export const lastingFailure = ({ failure }: Counting): string | undefined =>
  failure && failure.attempts >= 5 ? failure.error : undefined;
