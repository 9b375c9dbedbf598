import { type Urgency, isExact } from './counting.ts';
import { expiryAfter } from './expiry.ts';
import { type Limits, allowance } from './limits.ts';
import { type RunState, missingOf, totalOf } from './run-state.ts';

/** When the run's next verdict by silence falls due: settling if it is finished, else expiry. */
export function silenceEndsAt(run: RunState, limits: Limits): number {
  if (run.finishedAt !== null) return Math.max(run.activeAt, run.finishedAt) + limits.settleFor;
  return expiryAfter(Math.max(run.activeAt, run.quietUntil?.value ?? 0), limits);
}

export const awaitsSilence = (run: RunState): boolean =>
  run.status === 'running' || (run.status === 'finished' && run.settledAt === null);

interface Evidence {
  now: number;
  /** The time up to which silence is certain. */
  silentUntil: number;
  justCounted: boolean;
}

export function judged(run: RunState, limits: Limits, { now, silentUntil, justCounted }: Evidence): RunState {
  const open = { ...run, finishedAt: null, expiredAt: null, settledAt: null };
  if (run.cancelled) return { ...open, status: 'cancelled' };

  const exact = isExact(run.counting);
  const expiresAt = silenceEndsAt(open, limits);
  const hasExpired = run.status === 'expired' ? expiresAt <= now : exact && expiresAt <= silentUntil;
  const missing = run.expected ? missingOf(run) : Infinity;
  const isComplete = missing === 0 && (exact || justCounted);
  // While a run is still moving, the last few contacts are late, not lost.
  const isTolerated =
    missing <= allowance(limits.maxMissing, totalOf(run)) && (hasExpired || run.status === 'finished');

  if (isComplete || isTolerated) {
    const finished: RunState = {
      ...run,
      status: 'finished',
      finishedAt: run.finishedAt ?? now,
      expiredAt: null,
    };
    const settlesAt = silenceEndsAt(finished, limits);
    return {
      ...finished,
      settledAt: run.settledAt ?? (exact && settlesAt <= silentUntil ? settlesAt : null),
    };
  }
  return hasExpired
    ? { ...open, status: 'expired', expiredAt: run.expiredAt ?? expiresAt }
    : { ...open, status: 'running' };
}

export const tooManyNotSent = (run: RunState, limits: Limits, uncounted = 0): boolean =>
  run.expected !== null && run.counts.notSent + uncounted > allowance(limits.maxNotSent, totalOf(run));

/** Notes can only overstate, so a count is urgent exactly when they could add up to a new verdict. */
export function urgencyOf(run: RunState, limits: Limits): Urgency {
  const { uncounted } = run.counting;
  if (!uncounted || run.cancelled) return 'routine';
  if (run.status === 'finished') return 'soon';
  if (run.expected && missingOf(run) <= uncounted.sent + uncounted.notSent) return 'verdict';
  return tooManyNotSent(run, limits, uncounted.notSent) !== tooManyNotSent(run, limits) ? 'soon' : 'routine';
}
