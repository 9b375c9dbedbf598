import { formatDuration, moment } from '@batchwatch/clock';
import { type TaskFacts, type TaskStatus, byWhom } from '@batchwatch/contracts';
import { at, durationOf, signOf } from './attempts.ts';
import type { Setting, Standing } from './standing.ts';
import { type TaskState, openBlockOf, pausesOf } from './task-state.ts';
import { dueAndNothing, sentence, zoneHint } from './wording.ts';

export interface Verdict {
  status: TaskStatus;
  message: string;
  since?: number;
}

export type Trouble = NonNullable<TaskFacts['trouble']>;

/** What is wrong with the task, whether or not it is paused or out of sight. A fault of its own comes first. */
export function troubleOf(state: TaskState, standing: Standing, setting: Setting): Trouble | undefined {
  const miss = missOf(standing, setting);
  const blocked = blockOf(state, standing, miss);
  // A run that hangs explains the slots that were missed behind it.
  const troubles = [failureOf(standing, setting), stuckOf(standing, setting) ?? (blocked ? undefined : miss)];
  const [newest, older] = troubles
    .filter((trouble) => trouble !== undefined)
    .sort((a, b) => b.since - a.since);
  if (!newest) return blocked;
  // The newest shows, but the data has been bad since the first.
  return (older?.from ?? Infinity) < (newest.from ?? Infinity) ? { ...newest, from: older?.from } : newest;
}

/** A task without a schedule is taken to wait for its inputs. */
function blockOf(
  state: TaskState,
  { due, lastSignAt }: Standing,
  miss: Trouble | undefined,
): Trouble | undefined {
  const block = openBlockOf(state);
  if (!block || (due ? !miss || miss.since < block.from : lastSignAt >= block.from)) return undefined;
  const message = `Did not run, because of the trouble with ${block.by.join(', ')}.`;
  return { since: block.from, ...miss, status: 'BLOCKED', message };
}

/** Whether enough has gone wrong in a row to alert. */
export function hasLasted({ tally, open, due }: Standing, { settings, readUpTo }: Setting): boolean {
  const stuck = open.filter(({ isOverdue }) => isOverdue);
  const badInRow =
    tally.badInRow + Number(Boolean(tally.backfillFault)) + stuck.length + (due?.missed.length ?? 0);
  return badInRow >= settings.alertAfter || stuck.some(({ alertAt }) => alertAt <= readUpTo);
}

function failureOf({ tally }: Standing, { zone }: Setting): Trouble | undefined {
  const fault = tally.fault ?? tally.backfillFault;
  if (!fault) return undefined;
  return {
    status: fault.status,
    since: fault.at,
    from: tally.fault?.from,
    message: `At ${moment(fault.at, zone)}, ${tally.fault ? '' : 'in a backfill, '}${fault.evidence}`,
  };
}

function stuckOf({ open }: Standing, { zone, settings }: Setting): Trouble | undefined {
  const [oldest, ...others] = open.filter(({ isOverdue }) => isOverdue).sort((a, b) => a.limit - b.limit);
  if (!oldest) return undefined;
  const { attempt, status, limit } = oldest;
  const run = attempt.id ? `Run ${attempt.id}` : 'A run';
  const from = at(attempt.start ?? attempt.first);
  const began = moment(from, zone);
  const more = others.length > 0 ? ` So it is with ${others.length} more.` : '';
  return status === 'LAUNCHED'
    ? {
        status: 'NOT_STARTED',
        since: limit,
        from,
        message: `${run} was launched at ${began} and had not started within ${formatDuration(settings.startWithin)}.${more}`,
      }
    : {
        status: 'STUCK',
        since: limit,
        from,
        message: `${run} started at ${began} and had not ended within ${formatDuration(settings.finishWithin)}.${more}`,
      };
}

function missOf({ due, ended, open }: Standing, { zone, spec }: Setting): Trouble | undefined {
  const slot = due?.missed[0];
  if (!slot) return undefined;
  const since = due.slots.deadlineOf(slot);
  const overrun = open.some(({ status }) => status === 'RUNNING') ? ' An earlier run is still going.' : '';
  const hint = spec
    ? zoneHint(
        ended.map(({ run }) => signOf(run) ?? 0),
        due.slots.schedule,
      )
    : '';
  return {
    status: 'NOT_STARTED',
    since,
    from: slot.due,
    missed: true,
    message: `Did not start: ${dueAndNothing(slot, since, zone)}.${overrun}${hint}`,
  };
}

export const pauseOf = (state: TaskState, now: number): ReturnType<typeof pausesOf>[number] | undefined =>
  pausesOf(state).find(({ from, until }) => from <= now && now < until);

/** A person can accept that a task's schedule is gone, but not that its source cannot be read. */
export function blindnessOf({ sighting, resolved }: TaskState): Trouble | undefined {
  const blind = sighting?.blind;
  if (!blind || (blind.fault === 'task' && resolved && resolved.at >= blind.since)) return undefined;
  return { status: 'UNKNOWN', since: blind.since, message: sentence(blind.why) };
}

export function verdictOf(
  state: TaskState,
  standing: Standing,
  trouble: Trouble | undefined,
  { now, zone }: Setting,
): Verdict {
  const pause = pauseOf(state, now);
  if (pause) return { status: 'PAUSED', message: byWhom(`Paused until ${moment(pause.until, zone)}`, pause) };
  const known = blindnessOf(state) ?? trouble;
  if (known) return known;

  const { tally, due, ended } = standing;
  if (due?.unseen) {
    const message = `Batchwatch was down when a run was due at ${moment(due.unseen.due, zone)}, and has seen none since.`;
    return { status: 'UNKNOWN', since: due.unseen.due, message };
  }
  if (!tally.isGood) {
    return {
      status: 'PENDING',
      message: state.resolved ? byWhom('Resolved', state.resolved) : 'No result yet, and none is overdue.',
    };
  }
  const last = ended.at(-1);
  const took = last?.result === 'SUCCEEDED' ? durationOf(last.run) : undefined;
  return {
    status: 'NO_FAILURES',
    message: `The last run succeeded${took === undefined ? '' : ` in ${formatDuration(took)}`}.`,
  };
}
