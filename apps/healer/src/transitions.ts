import { isDeepStrictEqual } from 'node:util';
import { MINUTE } from '@batchwatch/clock';
import {
  type RemedyDecision,
  hasRemedyEnded,
  mayBeApproved,
  mayBeRejected,
  byWhom,
} from '@batchwatch/contracts';
import type { Failure } from './kind.ts';
import type { Course } from './remedy-state.ts';
import type { StepResult } from './steps.ts';

/** While it waits for a person, the fault may go away or change. */
const RECHECK_EVERY = 15 * MINUTE;
const RETRY_INSPECTION_AFTER = MINUTE;
const MAX_ERRORS = 5;

type Result<Type> = Extract<StepResult, { type: Type }>;

export function decided(course: Course, { type, revision, by, reason }: RemedyDecision): void {
  const { state } = course;
  const text = byWhom(type === 'approve' ? 'Approved' : 'Rejected', { by, reason });
  if (type === 'approve' && revision === state.revision && state.plan && mayBeApproved(state.status)) {
    Object.assign(state, {
      status: 'checking',
      message: text,
      isApproved: true,
      errors: 0,
      dueAt: course.now,
    });
    state.approvedAs = ++state.revision;
    course.record('approved', text, { by });
  }
  // A rejection is the safe side, so it holds for later plans too, but not against a later approval.
  if (type === 'reject' && mayBeRejected(state.status) && revision >= (state.approvedAs ?? 0)) {
    state.revision++;
    course.become('rejected', text, { by });
    course.tell('REMEDY_REJECTED', text);
  }
}

export function closed(course: Course, { status, why }: Result<'closed'>): void {
  // If word came during the inspection, its result may be out of date.
  if (hasRemedyEnded(course.state.status) || course.state.dueAt !== undefined) return;
  course.become(status, why);
  if (status === 'refused') course.tell('REMEDY_REFUSED', `It cannot be done: ${why}`);
}

export function planned(course: Course, { plan, clearance, wasApproved }: Result<'planned'>): void {
  const { state, now } = course;
  // A person decided while the inspection was under way.
  if (hasRemedyEnded(state.status) || wasApproved !== Boolean(state.isApproved)) return;
  const isNewPlan = !isDeepStrictEqual(plan.calls, state.plan?.calls);
  if (isNewPlan) state.revision++;
  Object.assign(state, { plan, errors: 0 });

  if ('go' in clearance) {
    const lastCalls = state.audit.findLast(({ event }) => event === 'acting')?.calls;
    const isRetry = !wasApproved && isDeepStrictEqual(plan.calls, lastCalls);
    Object.assign(state, { isApproved: false, mustAsk: undefined, attemptedAt: now, dueAt: now });
    state.attempts++;
    state.revision++;
    course.become('acting', clearance.go, { calls: plan.calls });
    if (!isRetry)
      course.tell('REMEDY_STARTED', `${clearance.go} Attempt ${state.attempts} begins.`, plan.calls);
  } else if ('wait' in clearance) {
    course.become('waiting', clearance.wait);
    state.dueAt ??= clearance.until ?? now + RECHECK_EVERY;
  } else {
    state.isApproved = false;
    state.dueAt ??= now + RECHECK_EVERY;
    if (state.status === 'proposed') return;
    course.become('proposed', clearance.ask);
    // A failed task has just alerted, and that it could be run again is no news.
    if (state.proposal.kind === 'rerun' && state.attempts === 0) return void state.told++;
    const how = `To approve: batchwatch approve ${state.proposal.id}`;
    course.tell('REMEDY_PROPOSED', `${clearance.ask} ${how}`, plan.calls);
  }
}

export function notInspected(course: Course, error: string): void {
  const { state, now } = course;
  if (hasRemedyEnded(state.status)) return;
  const isPatient = state.status === 'proposed';
  state.dueAt ??= now + (isPatient ? RECHECK_EVERY : RETRY_INSPECTION_AFTER);
  if (isPatient) return;
  const why = `The state could not be read, so nothing was done: ${error}`;
  if (++state.errors < MAX_ERRORS) return void course.become('checking', why);
  course.become('failed', why);
  course.tell('REMEDY_FAILED', why);
}

export function acted(course: Course, { failure }: Result<'acted'>, maxAttempts: number): void {
  if (failure) return attemptFailed(course, failure, maxAttempts);
  course.become('verifying', 'The calls were made.');
  course.state.dueAt = course.now;
}

/** The calls may or may not have been made. */
export function inDoubt(course: Course, error: string): void {
  const message = `The outcome of the calls is not known: ${error}`;
  course.record('doubt', message);
  const mustAsk = 'The last attempt was cut short, so look at the target before you approve another.';
  Object.assign(course.state, { status: 'verifying', message, mustAsk, dueAt: course.now });
}

export function verified(
  course: Course,
  { verdict, againAt }: Result<'verified'>,
  maxAttempts: number,
): void {
  if (course.state.status !== 'verifying') return;
  if ('failed' in verdict) return attemptFailed(course, verdict, maxAttempts);
  if ('pending' in verdict)
    return void Object.assign(course.state, { message: verdict.pending, dueAt: againAt });
  course.become('healed', verdict.healed);
  if (verdict.isNews) course.tell('REMEDY_HEALED', verdict.healed);
}

function attemptFailed(course: Course, { failed, isFinal }: Failure, maxAttempts: number): void {
  const { state } = course;
  const isLast = !state.mustAsk && (isFinal || state.attempts >= maxAttempts);
  const text = `Attempt ${state.attempts} failed${isLast ? ', and no other follows' : ''}: ${failed}`;
  state.dueAt = course.now;
  course.become(isLast ? 'failed' : 'checking', text);
  state.untold = isLast ? undefined : text;
  if (isLast) course.tell('REMEDY_FAILED', text);
}
