import type { TaskInFull } from '@batchwatch/api';
import { formatDuration } from '@batchwatch/clock';
import type { Task, TaskRun } from '@batchwatch/contracts';
import { facts, section } from '../layout.ts';
import { counted } from '../printable.ts';

const OUTPUT_LINES = 20;

const byWhom = ({ by, at, reason }: NonNullable<Task['retired']>): string =>
  `by ${by} at ${at}${reason ? `: ${reason}` : ''}`;

export const taskLine = ({ taskName, taskStatus, message, retired }: Task): string =>
  retired ? `${taskName}  retired ${byWhom(retired)}` : `${taskName}  ${taskStatus}  ${message}`;

const taskRunLine = ({ runId, status, startedAt, endedAt, durationMs, exitCode, rows }: TaskRun): string =>
  [
    startedAt ?? endedAt,
    runId,
    status,
    durationMs !== null && formatDuration(durationMs),
    exitCode && `exit code ${exitCode}`,
    rows !== null && counted(rows, 'row'),
  ]
    .filter(Boolean)
    .join('  ');

export function taskText(task: TaskInFull, runs: TaskRun[]): string[] {
  const output = runs.find(({ endedAt }) => endedAt)?.message?.trimEnd();
  return [
    ...section(
      taskLine(task),
      facts([
        ['trigger', task.taskTriggerType],
        ['schedule', task.schedule.join('; ') || null],
        ['next due', task.upcoming.slice(0, 3).join(', ') || null],
        ['last success', task.lastSuccessAt ?? 'none yet'],
        ['in trouble since', task.retired ? null : task.since],
        ['owner', task.owner],
        ['source', task.source],
        ['former names', task.formerNames.join(', ') || null],
      ]),
    ),
    ...section('Warnings', task.warnings),
    ...section('Latest runs', runs.map(taskRunLine)),
    ...section("The last run's message", output ? output.split(/\r?\n/).slice(-OUTPUT_LINES) : []),
  ];
}
