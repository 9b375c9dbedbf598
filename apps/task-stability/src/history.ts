import { isoTime } from '@batchwatch/clock';
import type { RunDetails, RunStatus, TaskRun, TaskRunChange } from '@batchwatch/contracts';
import { type Attempt, at, durationOf, runIdOf, startOf } from './attempts.ts';
import type { Ended } from './results.ts';
import { ENDED_KEPT, type Setting, type Standing } from './standing.ts';
import type { TaskState } from './task-state.ts';

const OPEN_KEPT = 1000;
/** Only the latest runs keep their output in the state. The warehouse has it for all. */
const OUTPUTS_KEPT = 2;

const detailsOf = (attempt: Attempt, status: RunStatus): RunDetails => ({
  runId: runIdOf(attempt),
  status: attempt.dismissed ?? status,
  startedAt: startOf(attempt)?.[2],
  endedAt: attempt.end?.[2],
  durationMs: durationOf(attempt),
  exitCode: attempt.exitCode,
  exitStatus: attempt.exitStatus,
  message: attempt.message,
  jobs: attempt.jobs,
  rows: attempt.rows,
  dataFrom: attempt.dataFrom,
  dataUntil: attempt.dataUntil,
});

export function runView(attempt: Attempt, status: RunStatus): TaskRun {
  const run = detailsOf(attempt, status);
  return {
    runId: run.runId,
    status: run.status,
    startedAt: isoTime(run.startedAt),
    endedAt: isoTime(run.endedAt),
    durationMs: run.durationMs ?? null,
    exitCode: run.exitCode ?? null,
    exitStatus: run.exitStatus ?? null,
    message: run.message ?? null,
    jobs: run.jobs ?? null,
    rows: run.rows ?? null,
    dataFrom: isoTime(run.dataFrom),
    dataUntil: isoTime(run.dataUntil),
  };
}

/**
 * Returns the history rows of the runs that have changed, and lets go of the oldest, in place.
 * `unchanged` holds the attempts as they were before.
 */
export function archive(
  state: TaskState,
  { ended, open, past }: Standing,
  unchanged: Set<Attempt>,
  setting: Setting,
): TaskRunChange[] {
  const rowOf = (run: Attempt & Pick<Ended, 'key'>, status: RunStatus): TaskRunChange => ({
    task: state.names[0] ?? '',
    attempt: `${run.id}@${run.key ?? (run.end ?? run.first).slice(0, run.id ? 1 : 2).join('.')}`,
    // What is left of a run that we have let go of must not replace its whole row.
    version: run.end && at(run.end) <= state.forgottenUntil ? 0 : state.version + 1,
    at: at(run.first),
    changedAt: setting.now,
    run: detailsOf(run, status),
  });
  const rows = ended.filter(({ run }) => !unchanged.has(run)).map(({ run, result }) => rowOf(run, result));

  const oldest = ended.slice(0, -ENDED_KEPT).map(({ run }) => run);
  const forgottenUntil = Math.max(state.forgottenUntil, ...oldest.slice(-1).map(({ end }) => at(end)));
  const isOver = ({ attempt, status }: (typeof open)[number], index: number): boolean =>
    index < open.length - OPEN_KEPT ||
    (at(attempt.first) < forgottenUntil && (status === 'GIVEN_UP' || attempt.dismissed !== undefined));
  const dropped = open.filter(isOver);
  rows.push(...dropped.map(({ attempt }) => rowOf(attempt, 'GIVEN_UP')));

  const gone = new Set([...oldest, ...dropped.map(({ attempt }) => attempt)]);
  const recent = new Set<Attempt>(ended.slice(-OUTPUTS_KEPT).map(({ run }) => run));
  state.attempts = state.attempts
    .filter((attempt) => !gone.has(attempt) && !(attempt.end && at(attempt.end) < forgottenUntil))
    .map((attempt) =>
      attempt.message && attempt.message.length > 500 && !recent.has(attempt)
        ? { ...attempt, message: attempt.message.slice(-500).toWellFormed() }
        : attempt,
    );
  Object.assign(state, { past, forgottenUntil });
  return rows;
}
