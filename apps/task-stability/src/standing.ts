import { MINUTE } from '@batchwatch/clock';
import type { TaskSettings } from '@batchwatch/config';
import type { RunStatus, ScheduleSpec, Timing } from '@batchwatch/contracts';
import type { Gap } from '@batchwatch/runtime';
import { type Slot, scheduleFor } from '@batchwatch/schedule';
import { type Attempt, at, compare, signOf } from './attempts.ts';
import { type Coverage, NO_COVERAGE, covered } from './coverage.ts';
import {
  type Ended,
  type Result,
  type Rules,
  type Tally,
  count,
  countStraggler,
  endedRuns,
  isBackfill,
  isOutrun,
} from './results.ts';
import { type Owed, Slots } from './slots.ts';
import { type TaskState, pausesOf } from './task-state.ts';

/** All that a verdict depends on, besides the task's own state. */
export interface Setting {
  settings: TaskSettings;
  spec: ScheduleSpec | undefined;
  zone: string;
  isInPipeline: boolean;
  /** It is a step of a composed task. */
  isStep: boolean;
  gaps: Gap[];
  now: number;
  readUpTo: number;
}

export interface OpenRun {
  attempt: Attempt;
  status: RunStatus;
  /** When it is stuck, or for a launch, when it has failed to start. */
  limit: number;
  isOverdue: boolean;
  /** When it has hung for as long as `alertAfter` runs may take, if no missed slot would add to their count. */
  alertAt: number;
}

export interface EndedRun {
  run: Ended;
  result: Result;
  isBackfill: boolean;
  /** It succeeded, and left no job owed. */
  isGood: boolean;
  /** It is no later than the runs that have been let go of. */
  isStraggler: boolean;
  coverage: Coverage;
}

/** The facts about a task, worked out from its attempts and its schedule. */
export interface Standing {
  tally: Tally;
  /** The tally without the runs that the state keeps. */
  past: Tally;
  ended: EndedRun[];
  open: OpenRun[];
  /** The last sign of life of any run but a backfill. */
  lastSignAt: number;
  due?: Owed & { slots: Slots; timing: Timing; owedAfter: number };
}

export const ENDED_KEPT = 20;
/** Downtime this long may have swallowed the end of a run. */
const SWALLOWING_GAP = MINUTE;

export function slotsOf(timing: Timing, state: TaskState, { settings, gaps }: Setting): Slots {
  const earlyBy = 'every' in timing ? 0 : settings.earlyBy;
  return new Slots(scheduleFor(timing), {
    startWithin: settings.startWithin,
    earlyBy,
    pauses: pausesOf(state),
    blocks: state.blocks,
    gaps,
  });
}

/** What `every` counts from. A run from before it took effect sets the pace too, unless the next was due by then. */
const paceOf = (lastRunAt: number, every: number, { owedFrom }: TaskState): number =>
  lastRunAt + every >= owedFrom ? lastRunAt : owedFrom;

function rulesOf(state: TaskState, setting: Setting): Rules {
  const { spec, settings } = setting;
  const slots = spec && slotsOf({ spec }, state, setting);
  const waivedAt = state.resolved?.at ?? 0;
  const between = (slots: Slots, earlier: number, later: number, limit: number, after = 0): Slot[] =>
    slots.owed(
      Math.max(slots.filledBy(earlier), state.owedFrom - 1, after),
      slots.filledBy(later) + settings.startWithin - 1,
      limit,
    ).missed;
  // A slot that was missed while blocked alerts nobody, but its data is missing all the same.
  const everySlot = spec && settings.everySlot && slotsOf({ spec }, { ...state, blocks: [] }, setting);
  return {
    expectJobs: settings.expectJobs,
    waivedAt,
    owedBetween: (earlier, later, limit) =>
      everySlot ? between(everySlot, earlier, later, limit, waivedAt).map(({ due }) => due) : [],
    slotFrom: (time) => slots?.schedule.after(time - 1)?.due,
    inLaterSlot: (earlier, later) => !slots || slots.filledBy(later) > slots.filledBy(earlier),
    missesBefore(signAt, { lastSignAt, lastEndAt }) {
      const { every, alertAfter } = settings;
      if (alertAfter === 1) return 0;
      if (!every) return slots ? between(slots, lastSignAt, signAt, alertAfter).length : 0;
      // An interval has no fixed times, so a run fills the slot nearest to it.
      const from = paceOf(lastEndAt, every, state);
      return between(
        slotsOf({ every, from }, state, setting),
        from,
        signAt + Math.floor(every / 2),
        alertAfter,
      ).length;
    },
  };
}

export function standingOf(state: TaskState, setting: Setting): Standing {
  const rules = rulesOf(state, setting);
  const tally = { ...state.past };
  let { past } = state;
  const ended = endedRuns(state.attempts).map((run, index, all): EndedRun => {
    if (index === all.length - ENDED_KEPT) past = { ...tally };
    const isStraggler = at(run.end) <= state.forgottenUntil && index < all.length - ENDED_KEPT;
    const backfill = isBackfill(run, tally);
    const standsAlone = backfill || isStraggler || isOutrun(run, tally);
    const result = (isStraggler ? countStraggler : count)(tally, run, rules);
    const isGood = standsAlone ? result === 'SUCCEEDED' : tally.isGood;
    // The tally of a straggler holds runs that came after it, and it had none of their data.
    const coverage = isStraggler
      ? { ...covered(NO_COVERAGE, run, undefined, rules), holes: tally.coverage.holes }
      : tally.coverage;
    return { run, result, isBackfill: backfill, isGood, isStraggler, coverage };
  });
  const open = state.attempts
    .filter(({ end }) => !end)
    .sort((a, b) => compare(a.first, b.first) || (a.id < b.id ? -1 : 1))
    .map((attempt) => openRun(attempt, tally, setting));
  const lastSignAt = open.reduce(
    (last, { attempt }) =>
      attempt.dismissed === 'RETRACTED' || isBackfill(attempt, tally)
        ? last
        : Math.max(last, signOf(attempt) ?? 0),
    tally.lastSignAt,
  );
  const standing = { tally, past, ended, open, lastSignAt };
  return { ...standing, due: dueOf(state, standing, setting) };
}

function openRun(
  attempt: Attempt,
  { lastGoodSignAt }: Tally,
  { settings, spec, gaps, readUpTo }: Setting,
): OpenRun {
  const { start, restart, launched, first, dismissed } = attempt;
  const isWaiting = launched && !start;
  const since = at(start ?? first);
  const limit = since + (isWaiting ? settings.startWithin : settings.finishWithin);
  const mayHaveEnded = gaps.some(
    ({ from, until }) => until - from >= SWALLOWING_GAP && until > since && from < limit,
  );
  const isGivenUp = lastGoodSignAt > (mayHaveEnded ? since : limit);
  const isOverdue = !dismissed && !isGivenUp && limit <= readUpTo;
  const status =
    dismissed ?? (isGivenUp ? 'GIVEN_UP' : isWaiting ? 'LAUNCHED' : isOverdue ? 'STUCK' : 'RUNNING');
  const missesSlots = (spec ?? settings.every) && !restart;
  const alertAt = missesSlots ? Infinity : since + settings.alertAfter * (limit - since);
  return { attempt, status, limit, isOverdue, alertAt };
}

function dueOf(state: TaskState, { tally, open, lastSignAt }: Standing, setting: Setting): Standing['due'] {
  const { spec, settings, readUpTo } = setting;
  const { every, alertAfter } = settings;
  const resolvedAt = state.resolved?.at ?? 0;
  const lastRunAt = Math.max(lastSignAt, tally.lastEndAt);
  const from = paceOf(lastRunAt, every ?? 0, state);
  const timing = every ? { every, from } : spec && { spec };
  if (!timing) return undefined;
  const slots = slotsOf(timing, state, setting);
  const filled = every ? from : lastSignAt && slots.filledBy(lastSignAt);
  const owedAfter = Math.max(filled, state.owedFrom - 1, resolvedAt - settings.startWithin);
  // `every` counts from the last run, so nothing is due while one is going.
  const isBusy =
    every && open.some(({ attempt, status }) => status === 'RUNNING' && signOf(attempt) === lastRunAt);
  const owed = isBusy
    ? { missed: [], unseen: undefined, next: undefined }
    : slots.owed(owedAfter, readUpTo, alertAfter);
  return { ...owed, slots, timing, owedAfter };
}
