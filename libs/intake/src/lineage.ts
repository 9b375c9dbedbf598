import { text } from 'node:stream/consumers';
import { InputError, type TaskAction } from '@batchwatch/contracts';
import { isAbsent } from './fields.ts';
import { parseJson } from './json.ts';
import { at, detailsOf, failedAssertions, textAt } from './lineage-facets.ts';
import { refuse, TooLargeError } from './refusal.ts';
import { fitMessage, type TaskReport } from './task-event.ts';
import { type Input, type Metering, textOf } from './text.ts';
import { readTime, type Unstamped } from './time.ts';
import { fitName, readId } from './values.ts';

export type LineageReport = TaskReport | Unstamped<TaskAction>;

const STATUSES = new Map<string, TaskReport['status']>([
  ['START', 'started'],
  ['RUNNING', 'running'],
  ['COMPLETE', 'succeeded'],
  ['FAIL', 'failed'],
  ['ABORT', 'failed'],
  ['OTHER', 'running'],
]);

const MAX_CONTAINERS = 1_000_000;

/** An empty object takes three bytes as text, and twenty times that once it is parsed. */
function refuseDense(json: string): void {
  const opening = /[[{]/g;
  for (let count = 0; opening.test(json); count++) {
    if (count === MAX_CONTAINERS)
      throw new TooLargeError('the request holds more than 1,000,000 objects and lists');
  }
}

/** The events of a request, which holds one or an array, gzip or not. */
export async function lineageEventsIn(input: Input, metering: Metering): Promise<unknown[]> {
  try {
    const json = await text(textOf(input, metering));
    refuseDense(json);
    const value = parseJson(json.trim());
    return Array.isArray(value) ? (value as unknown[]) : [value];
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException;
    throw code?.startsWith('Z_') ? new InputError(`the gzip data is damaged (${message})`) : error;
  }
}

/** What one OpenLineage event says about tasks. `prefix` goes before each task's name. */
export function readLineage(event: unknown, prefix = ''): LineageReport[] {
  if (isAbsent(at(event, 'run'))) {
    // Job and dataset events describe things, and report no run.
    if (at(event, 'job') || at(event, 'dataset')) return [];
    throw new InputError('this is not an OpenLineage event: it has no run, job or dataset');
  }
  const type = typeOf(event);
  const report = reportOf(event, type, prefix);
  const kind = (field: string): string | undefined =>
    textAt(event, 'job', 'facets', 'jobType', field)?.toUpperCase();
  const integration =
    kind('integration') ??
    /integration\/(spark|dbt)/.exec(textAt(event, 'producer') ?? '')?.[1]?.toUpperCase();

  if (integration === 'DBT' && kind('jobType') === 'SQL') return [];
  // Such an event does not say that a run is going, so it must not open one.
  if (type === 'OTHER') return [{ ...report, runId: undefined }];
  if (integration === 'DBT' && type === 'ABORT' && kind('jobType') !== 'JOB') return skipped(report);
  if (integration === 'SPARK' && kind('jobType') !== 'APPLICATION')
    return [sparkAction(report, at(event, 'run', 'facets', 'parent'), prefix)];
  const needNeverEnd = ['STREAMING', 'SERVICE'].includes(kind('processingType') ?? '');
  return needNeverEnd && (type === 'START' || type === 'RUNNING') ? [] : [report];
}

function typeOf(event: unknown): string {
  const given = at(event, 'eventType') ?? 'OTHER';
  const type = typeof given === 'string' ? given.toUpperCase() : '';
  return STATUSES.has(type)
    ? type
    : refuse('eventType', given, `is not known. Use one of ${[...STATUSES.keys()].join(', ')}`);
}

function reportOf(event: unknown, type: string, prefix: string): TaskReport {
  const job = textAt(event, 'job', 'name');
  if (!job) throw new InputError('job.name is missing');
  const time = at(event, 'eventTime');
  return {
    type: 'task',
    task: fitName(prefix + job),
    runId: readId(at(event, 'run', 'runId'), 'run.runId'),
    status: type === 'COMPLETE' && failedAssertions(event) ? 'failed' : (STATUSES.get(type) ?? 'running'),
    eventTime: isAbsent(time) ? undefined : readTime(time, 'eventTime'),
    ...(type === 'ABORT' && { exitStatus: type }),
    ...((type === 'FAIL' || type === 'ABORT') && { final: true }),
    ...detailsOf(event),
  };
}

/** A model that dbt skipped neither ran nor failed. Its start is repeated, in case the real one comes late. */
function skipped({ task, runId, eventTime }: TaskReport): LineageReport[] {
  return [
    { type: 'task', task, runId, eventTime, status: 'started' },
    { type: 'task-action', action: 'retract', task, runId, by: 'dbt', reason: 'dbt skipped it' },
  ];
}

/**
 * A Spark application always ends COMPLETE, and its actions have names that change from run to run. So the
 * application is the task: its actions add their details to its run, and the failure of any fails it.
 */
function sparkAction(action: TaskReport, parent: unknown, prefix: string): TaskReport {
  const [application, runId] = [textAt(parent, 'job', 'name'), textAt(parent, 'run', 'runId')];
  if (!application || !runId) return action;
  const part = { ...action, task: fitName(prefix + application), runId: fitName(runId) };
  if (action.status !== 'failed') return { ...part, status: 'running' };
  return { ...part, message: fitMessage(`${action.task}: ${action.message ?? 'Spark gave no cause'}`) };
}
