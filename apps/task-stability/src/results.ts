import { type Job, listed } from '@batchwatch/contracts';
import { redact } from '@batchwatch/redshift';
import { type Attempt, type Mark, at, compare, signOf } from './attempts.ts';
import { type Coverage, type CoverageRules, NO_COVERAGE, covered } from './coverage.ts';

export type Failure = 'TASK_FAILURE' | 'JOB_FAILURE' | 'INTERRUPTED' | 'NO_JOBS_EXECUTED';
export type Result = 'SUCCEEDED' | Failure;

/** An attempt that has ended. `key` names it in the history. */
export type Ended = Attempt & { end: Mark; key?: number };

export interface Fault {
  status: Failure | 'STUCK';
  at: number;
  /** The start of the first of the bad runs in a row. */
  from: number;
  /** The latest start among them. */
  lastFrom?: number;
  evidence: string;
}

/** What a task's ended runs add up to, taken in the order of their ends. */
export interface Tally {
  /** The last sign of life, and the last end, of a run that was no backfill. */
  lastSignAt: number;
  lastEndAt: number;
  /** The same sign, of a good run. */
  lastGoodSignAt: number;
  lastSuccessAt: number | null;
  /** The end of the newest period that a good run has covered. */
  newestPeriod: number;
  coverage: Coverage;
  isGood: boolean;
  fault?: Fault;
  /** `periods` holds the end of each whose backfill has failed. */
  backfillFault?: Fault & { periods?: number[] };
  badInRow: number;
  hadJobs: boolean;
  /** Jobs that did not complete, and have not since. */
  owedJobs: (Job & { signAt: number })[];
}

export const NO_RUNS: Tally = {
  lastSignAt: 0,
  lastEndAt: 0,
  lastGoodSignAt: 0,
  lastSuccessAt: null,
  newestPeriod: 0,
  coverage: NO_COVERAGE,
  isGood: false,
  badInRow: 0,
  hadJobs: false,
  owedJobs: [],
};

export interface Rules extends CoverageRules {
  expectJobs: boolean | undefined;
  /** Whether runs that began at these two times fill different slots. */
  inLaterSlot(earlier: number, later: number): boolean;
  /** The slots that were missed between the last run and one that began at this time. */
  missesBefore(signAt: number, last: Tally): number;
}

const EVIDENCE_LENGTH = 300;

/** Ended attempts in order. A further end of a run, with no start of its own, corrects the end before it. */
export function endedRuns(attempts: Attempt[]): Ended[] {
  const ended = attempts.filter((attempt): attempt is Ended => attempt.end !== undefined).sort(byEnd);
  const runs: Ended[] = [];
  for (const attempt of ended) {
    const place = attempt.id && !attempt.start ? runs.findLastIndex(({ id }) => id === attempt.id) : -1;
    const run = runs[place];
    if (!run) runs.push(attempt);
    else if (!run.final && resultOf(run, false) !== resultOf(attempt, false)) {
      const { first, start, dataFrom, dataUntil, key = run.end[0] } = run;
      runs[place] = { dataFrom, dataUntil, ...attempt, first, start: start ?? run.end, key };
    }
  }
  return runs.length === ended.length ? runs : runs.sort(byEnd);
}

/** At one instant, a bad result counts as the later. */
const byEnd = (a: Ended, b: Ended): number =>
  at(a.end) - at(b.end) ||
  compare(a.end, b.end) ||
  Number(resultOf(a, false) !== 'SUCCEEDED') - Number(resultOf(b, false) !== 'SUCCEEDED') ||
  (a.id < b.id ? -1 : 1);

/** Of several executions of one job instance, the last counts. */
const unfinished = (jobs: Job[] = []): Job[] =>
  jobs.length === 0
    ? jobs
    : [...new Map(jobs.map((job) => [`${job.name}\n${job.instance}`, job])).values()].filter(
        ({ status }) => status !== 'COMPLETED',
      );

export function resultOf(run: Attempt, jobsExpected: boolean): Result {
  if (run.failed || run.exitCode) return 'TASK_FAILURE';
  const bad = unfinished(run.jobs);
  if (bad.length > 0) return bad.some(({ status }) => status === 'FAILED') ? 'JOB_FAILURE' : 'INTERRUPTED';
  return jobsExpected && !run.jobs?.length ? 'NO_JOBS_EXECUTED' : 'SUCCEEDED';
}

/** Its reporter, such as the poller for EMR, has limits of its own and found it past them. */
const isStuck = ({ failed, exitStatus }: Attempt): boolean => Boolean(failed) && exitStatus === 'STUCK';

export const isBackfill = (run: Attempt, tally: Tally): boolean =>
  run.dataUntil !== undefined && run.dataUntil < tally.newestPeriod;

/** It ended after a run that began later had gone wrong, so it cannot make that good. */
export const isOutrun = (run: Attempt, { fault }: Tally): boolean =>
  (signOf(run) ?? Infinity) < (fault?.lastFrom ?? 0);

/** Adds a run to the tally, in place, and returns its result. */
export function count(tally: Tally, run: Ended, rules: Rules): Result {
  const result = resultOf(
    run,
    rules.expectJobs ?? (run.jobs !== undefined && (!run.jobsOptional || tally.hadJobs)),
  );
  if (run.dismissed === 'RETRACTED') return result;
  const endAt = at(run.end);
  const signAt = signOf(run) ?? endAt;
  const fault =
    result === 'SUCCEEDED' || run.dismissed
      ? undefined
      : {
          status: isStuck(run) ? ('STUCK' as const) : result,
          at: endAt,
          from: tally.fault?.from ?? signAt,
          lastFrom: Math.max(tally.fault?.lastFrom ?? 0, signAt),
          evidence: evidenceOf(run, result),
        };
  if (result === 'SUCCEEDED') tally.lastSuccessAt = endAt;
  if (isBackfill(run, tally)) {
    tally.backfillFault = backfillFaultAfter(run, fault, tally);
    if (result === 'SUCCEEDED') tally.coverage = covered(tally.coverage, run, undefined, rules);
    return result;
  }

  if (fault) tally.badInRow += 1 + rules.missesBefore(signAt, tally);
  tally.lastSignAt = Math.max(tally.lastSignAt, signAt);
  tally.lastEndAt = endAt;
  tally.hadJobs ||= Boolean(run.jobs?.length);
  const keepsFault = !fault && isOutrun(run, tally);
  if (!keepsFault) {
    if (tally.owedJobs.length > 0 || fault) tally.owedJobs = jobsOwedAfter(run, signAt, tally, rules);
    tally.fault = fault ?? owedJobsFault(tally);
  }
  tally.isGood = result === 'SUCCEEDED' && !tally.fault;
  if (!tally.fault) tally.badInRow = 0;
  if (result !== 'SUCCEEDED' || (tally.fault && !keepsFault)) return result;
  tally.backfillFault = undefined;
  tally.coverage = covered(tally.coverage, run, tally.lastGoodSignAt, rules);
  tally.lastGoodSignAt = Math.max(tally.lastGoodSignAt, signAt);
  // A period that lies ahead must not make backfills of all that follow.
  tally.newestPeriod = Math.max(tally.newestPeriod, Math.min(run.dataUntil ?? 0, endAt));
  return result;
}

/** A run that is older than some in the tally can only fill a hole. */
export function countStraggler(tally: Tally, run: Ended, rules: Rules): Result {
  const result = count({ ...tally }, run, rules);
  if (result === 'SUCCEEDED' && !run.dismissed)
    tally.coverage = covered(tally.coverage, run, undefined, rules);
  return result;
}

/** A failed backfill is made good by one of its own period, and not by that of another. */
function backfillFaultAfter(
  { dataUntil = 0, dataFrom = dataUntil }: Ended,
  fault: Fault | undefined,
  { backfillFault: before }: Tally,
): Tally['backfillFault'] {
  const left =
    before?.periods?.filter((end) => end !== dataUntil && (end <= dataFrom || end > dataUntil)) ?? [];
  if (fault) return { ...fault, periods: [...left, dataUntil].slice(-100) };
  return before && left.length > 0 ? { ...before, periods: left } : undefined;
}

/** A job is made good by its own instance completing, or by the job completing for a later slot. */
function jobsOwedAfter(run: Ended, signAt: number, tally: Tally, rules: Rules): Tally['owedJobs'] {
  const { jobs, failed, dismissed } = run;
  if (dismissed || (!jobs && !failed)) return [];
  const stillOwed = tally.owedJobs.filter(
    (owed) =>
      !jobs?.some(
        ({ name, instance }) =>
          name === owed.name && (instance === owed.instance || rules.inLaterSlot(owed.signAt, signAt)),
      ),
  );
  return [...stillOwed, ...unfinished(jobs).map((job) => ({ ...job, signAt }))].slice(-100);
}

function owedJobsFault({ owedJobs, fault }: Tally): Fault | undefined {
  if (owedJobs.length === 0 || !fault) return undefined;
  const status = owedJobs.some((job) => job.status === 'FAILED') ? 'JOB_FAILURE' : 'INTERRUPTED';
  return { ...fault, status, evidence: `${jobList(owedJobs)}, and the runs since have not made that good` };
}

const jobList = (jobs: Job[]): string =>
  listed(jobs.map(({ name, status }) => `job ${name} ${status === 'FAILED' ? 'failed' : `is ${status}`}`));

function evidenceOf(run: Ended, result: Failure): string {
  const name = run.id ? `run ${run.id}` : 'the run';
  const jobs = jobList(unfinished(run.jobs));
  if (result === 'NO_JOBS_EXECUTED') return `${name} ended without running any job`;
  if (result !== 'TASK_FAILURE') return `${name} ended without an error, but ${jobs}`;
  const text = run.message ? redact(run.message).trim() : '';
  const output =
    text.length > EVIDENCE_LENGTH
      ? `${text.slice(0, EVIDENCE_LENGTH / 3)} … ${text.slice((-2 * EVIDENCE_LENGTH) / 3)}`
      : text;
  return `${name} ${isStuck(run) ? 'was stuck' : 'failed'}${run.exitCode ? ` with exit code ${run.exitCode}` : ''}${jobs && `, and ${jobs}`}${output && `: ${output.toWellFormed()}`}`;
}
