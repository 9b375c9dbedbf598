import { MINUTE } from '@batchwatch/clock';
import type { TaskEvent } from '@batchwatch/contracts';

/**
 * When something happened: by the reporter's clock, by the order of arrival where it gave no time, and for
 * verdicts. The last is never after the receipt, so a date in the future silences nothing.
 */
export type Mark = [time: number, tie: number, at: number];

export type Details = Pick<
  TaskEvent,
  | 'exitCode'
  | 'exitStatus'
  | 'message'
  | 'jobs'
  | 'jobsOptional'
  | 'rows'
  | 'dataFrom'
  | 'dataUntil'
  | 'final'
>;

/** One try of a run. Each reported end has its own, and other events join the first that ends after them. */
export interface Attempt extends Details {
  /** Empty if the run has no id. */
  id: string;
  /** Its first event of any kind. */
  first: Mark;
  launched?: true;
  start?: Mark;
  /** The latest start, if there were several. */
  restart?: Mark;
  end?: Mark;
  failed?: boolean;
  dismissed?: 'CLOSED' | 'RETRACTED';
}

const DETAILS = [
  'exitCode',
  'exitStatus',
  'message',
  'jobs',
  'jobsOptional',
  'rows',
  'dataFrom',
  'dataUntil',
  'final',
] as const;

export const at = (mark: Mark): number => mark[2];

const isAhead = (mark: Mark): boolean => mark[0] - at(mark) > 5 * MINUTE;

/** By the reporter's clock, unless only one of the two is dated in the future. */
const apart = (a: Mark, b: Mark): number => (isAhead(a) === isAhead(b) ? a[0] - b[0] : at(a) - at(b));

export const compare = (a: Mark, b: Mark): number => apart(a, b) || a[1] - b[1];

export const markOf = ({ eventTime, timeGiven, sequence, receivedAt }: TaskEvent): Mark => [
  eventTime,
  timeGiven ? 0 : sequence,
  Math.min(eventTime, receivedAt),
];

/** With an id, a second start before the end is a repeat. Without, it is the next run after one that died. */
export const startOf = ({ id, start, restart }: Attempt): Mark | undefined =>
  id ? start : (restart ?? start);

/** The start, or failing that the end: the sign of life that fills a slot. */
export function signOf(attempt: Attempt): number | undefined {
  const mark = startOf(attempt) ?? attempt.end;
  return mark && at(mark);
}

export function durationOf(attempt: Attempt): number | undefined {
  const start = startOf(attempt);
  return start && attempt.end && Math.max(apart(attempt.end, start), 0);
}

export const runIdOf = ({ id, first }: Attempt): string => id || `@${new Date(first[0]).toISOString()}`;

/** Adds an event to a task's attempts, in place. Any order of events, repeats included, gives the same attempts. */
export function record(attempts: Attempt[], event: TaskEvent, forgottenUntil: number): void {
  const id = event.runId ?? '';
  const mark = markOf(event);
  // A run id pairs its events by time alone. Without one, the order of arrival is all there is.
  const order = id ? apart : compare;
  let place = -1;
  for (let index = 0; index < attempts.length; index++) {
    const { id: other, end } = attempts[index]!;
    if (other !== id || (end && order(end, mark) < 0)) continue;
    const best = attempts[place];
    if (!best || (end && (!best.end || order(end, best.end) < 0))) place = index;
  }
  const next = attempts[place];

  if (event.status === 'succeeded' || event.status === 'failed') {
    const ended = { end: mark, failed: event.status === 'failed', ...detailsOf(event) };
    if (next?.end && order(next.end, mark) === 0) attempts[place] = endedTwice(next, ended);
    else if (!next || order(next.first, mark) > 0) attempts.push({ id, first: mark, ...ended });
    else attempts.splice(place, 1, ...split(next, ended, order));
    return;
  }
  // Its end may be among those we have let go of, and then it would look hung.
  if (at(mark) <= forgottenUntil && (!id || !next || next.start)) return;
  // Details that come after the end, such as a log line, open nothing.
  if (!next && event.status === 'running' && (!id || attempts.some((attempt) => attempt.id === id))) return;
  attempts[next ? place : attempts.length] = begun(next ?? { id, first: mark }, event, mark);
}

function detailsOf(source: Details): Details {
  const details: Record<string, unknown> = {};
  for (const key of DETAILS) if (source[key] !== undefined) details[key] = source[key];
  return details;
}

const earlier = (a: Mark, b: Mark): Mark => ((compare(a, b) || at(a) - at(b)) <= 0 ? a : b);

function begun(attempt: Attempt, event: TaskEvent, mark: Mark): Attempt {
  const details = detailsOf(event);
  const merged = {
    ...details,
    ...attempt,
    ...(!attempt.end && details),
    first: earlier(attempt.first, mark),
  };
  // Spark gives its row counts on the way, and 0 before it knows them.
  if (details.rows !== undefined && attempt.rows !== undefined)
    merged.rows = Math.max(details.rows, attempt.rows);
  if (event.status === 'launched') merged.launched = true;
  if (event.status !== 'started') return merged;
  const starts = [attempt.start, attempt.restart, mark].filter((start) => start !== undefined).sort(compare);
  merged.start = starts.reduce(earlier);
  const latest = starts.find((start) => compare(start, starts.at(-1) as Mark) === 0) as Mark;
  if (compare(latest, merged.start) > 0) merged.restart = latest;
  return merged;
}

type Ending = Details & { end: Mark; failed: boolean };

/** Two reports of one end: a failure wins. */
function endedTwice(attempt: Attempt, ended: Ending): Attempt {
  const end = earlier(attempt.end ?? ended.end, ended.end);
  const isWorse = badness(ended) > badness(attempt);
  return {
    ...(isWorse ? { ...attempt, ...ended } : { ...ended, ...attempt }),
    end,
    first: earlier(attempt.first, end),
  };
}

const badness = ({ failed, exitCode, jobs }: Attempt | Ending): number =>
  failed || exitCode ? 2 : jobs?.some(({ status }) => status !== 'COMPLETED') ? 1 : 0;

/** Ends an attempt that began before the end. Whatever of it came after the end is a further attempt. */
function split(attempt: Attempt, ended: Ending, order: (a: Mark, b: Mark) => number): Attempt[] {
  const { id, first, launched, start, restart, end, dismissed } = attempt;
  const starts = [start, restart].filter((mark) => mark !== undefined);
  const [before, after] = [
    starts.filter((mark) => order(mark, ended.end) <= 0),
    starts.filter((mark) => order(mark, ended.end) > 0),
  ];
  const startsOf = ([one, two]: Mark[]): Partial<Attempt> => ({ start: one, restart: two });
  // A run that a person closed for want of an end is judged afresh when its end comes.
  const kept = dismissed === 'RETRACTED' ? dismissed : undefined;
  const rows = ended.rows || attempt.rows === undefined || end ? ended.rows : attempt.rows;
  const own = {
    id,
    first,
    launched,
    ...(!end && detailsOf(attempt)),
    ...startsOf(before),
    ...ended,
    rows,
    dismissed: kept,
  };
  const rest = after[0] ?? end;
  return rest
    ? [own, { ...(end ? attempt : { id }), launched: undefined, ...startsOf(after), first: rest }]
    : [own];
}
