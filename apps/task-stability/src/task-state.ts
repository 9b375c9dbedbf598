import { DAY } from '@batchwatch/clock';
import type { Span, TaskAction, TaskRole, TaskSighting, TaskView } from '@batchwatch/contracts';
import { type Episodes, NO_EPISODES } from '@batchwatch/runtime';
import { type Attempt, at, runIdOf } from './attempts.ts';
import type { Datasets } from './datasets.ts';
import { NO_RUNS, type Tally } from './results.ts';

export interface ByHand {
  by: string;
  reason?: string;
  at: number;
}

export interface TaskState {
  /** The present name first. */
  names: string[];
  version: number;
  /** Open attempts, and the latest that have ended. */
  attempts: Attempt[];
  /** The runs that have been let go of, and the end of the last. */
  past: Tally;
  forgottenUntil: number;
  /** How far its source was known to be read. A process that has just started knows of less. */
  polledUpTo?: number;
  /** Trouble from before this time is history, and alerts nobody. */
  quietUntil: number;

  /** The config names it. */
  isDeclared?: boolean;
  /** A ping made it. */
  expectDaily?: boolean;
  role?: TaskRole;
  /** The times in which an input was bad, and that are over. */
  blocks: Span[];
  datasets?: Datasets;

  sighting?: TaskSighting;
  /** From a source that our config lacks. The poller may have reloaded first, and does not repeat itself. */
  ignoredSighting?: TaskSighting;
  /** Slots are owed from when the schedule took effect. */
  timing: string;
  owedFrom: number;
  /** When the first slot that is neither filled nor excused was, or will be, due. */
  firstOwed?: number;

  pauses: (ByHand & { until: number })[];
  resumedAt: number[];
  resolved?: ByHand;
  retired?: ByHand;

  episodes: Episodes;
  /** The end of the last run whose anomalies were pointed out. */
  noticedAt: number;
  view?: TaskView;
}

const ACTIONS_KEPT = 20;
const DEFAULT_PAUSE = DAY;

export function newTask(name: string): TaskState {
  return {
    names: [name],
    version: 0,
    attempts: [],
    past: NO_RUNS,
    forgottenUntil: 0,
    quietUntil: 0,
    blocks: [],
    timing: '',
    owedFrom: 0,
    pauses: [],
    resumedAt: [],
    episodes: NO_EPISODES,
    noticedAt: 0,
  };
}

/** Each pause lasts until its own end, a resumption, or the next pause. */
export function pausesOf({ pauses, resumedAt }: TaskState): (Span & ByHand)[] {
  return pauses.map((pause, index) => ({
    ...pause,
    from: pause.at,
    until: Math.min(
      pause.until,
      pauses[index + 1]?.at ?? Infinity,
      ...resumedAt.filter((time) => time >= pause.at),
    ),
  }));
}

const later = (known: ByHand | undefined, other: ByHand): ByHand =>
  known && known.at >= other.at ? known : other;

/** Applies what a person did, in place. Each action is dated, so repeats and reordering change nothing. */
export function act(state: TaskState, action: TaskAction, isTrouble: (attempt: Attempt) => boolean): void {
  const time = Math.min(action.eventTime, action.receivedAt);
  const byHand = { by: action.by, reason: action.reason, at: time };
  const dismiss = (dismissed: Attempt['dismissed'], applies: (attempt: Attempt) => boolean): void => {
    state.attempts = state.attempts.map((attempt) =>
      applies(attempt) && at(attempt.first) <= time && attempt.dismissed !== 'RETRACTED'
        ? { ...attempt, dismissed }
        : attempt,
    );
  };
  switch (action.action) {
    case 'pause': {
      const pause = { ...byHand, until: action.until ?? time + DEFAULT_PAUSE };
      state.pauses = [...state.pauses.filter((other) => other.at !== time), pause]
        .sort((a, b) => a.at - b.at)
        .slice(-ACTIONS_KEPT);
      return;
    }
    case 'resume':
      // Nothing was owed while it was retired.
      if (state.view?.task.retired) state.owedFrom = Math.max(state.owedFrom, time);
      state.resumedAt = [...new Set([...state.resumedAt, time])].sort((a, b) => a - b).slice(-ACTIONS_KEPT);
      return;
    case 'resolve':
      if (state.resolved && state.resolved.at >= time) return;
      state.resolved = byHand;
      state.past = {
        ...state.past,
        fault: undefined,
        backfillFault: undefined,
        owedJobs: [],
        badInRow: 0,
        coverage: { ...state.past.coverage, holes: [] },
      };
      return dismiss('CLOSED', (attempt) => isTrouble(attempt) && (!attempt.end || at(attempt.end) <= time));
    case 'retire':
    case 'rename':
      state.retired = later(
        state.retired,
        action.to ? { ...byHand, reason: `renamed to ${action.to}` } : byHand,
      );
      return;
    case 'close':
    case 'retract':
      return dismiss(
        action.action === 'close' ? 'CLOSED' : 'RETRACTED',
        (attempt) => runIdOf(attempt) === action.runId,
      );
  }
}

/** Takes a place in the graph, in place. A block whose end we were never told ends now. */
export function takeRole(state: TaskState, role: TaskRole, now: number): void {
  if (role.version <= (state.role?.version ?? 0)) return;
  const [before, { block }] = [state.role?.block, role];
  const isReplaced = before && before.until === undefined && (block?.from ?? Infinity) > before.from;
  const ended = [isReplaced ? { ...before, until: now } : undefined, block].flatMap((each) =>
    each?.until === undefined ? [] : { from: each.from, until: each.until },
  );
  const others = state.blocks.filter(({ from }) => !ended.some((span) => span.from === from));
  Object.assign(state, { role, blocks: [...others, ...ended].slice(-ACTIONS_KEPT) });
}

export const openBlockOf = ({ role }: TaskState): TaskRole['block'] =>
  role?.block?.until === undefined ? role?.block : undefined;

/** A renamed task takes over what it was, in place. */
export function adopt(state: TaskState, former: TaskState): void {
  const known = new Set(state.attempts.map((attempt) => JSON.stringify([attempt.id, attempt.first])));
  state.names = [...new Set([...state.names, ...former.names])];
  state.attempts = [
    ...former.attempts.filter(({ id, first }) => !known.has(JSON.stringify([id, first]))),
    ...state.attempts,
  ];
  if (state.pauses.length === 0) Object.assign(state, { pauses: former.pauses, resumedAt: former.resumedAt });
  if (former.forgottenUntil > state.forgottenUntil)
    Object.assign(state, { past: former.past, forgottenUntil: former.forgottenUntil });
  state.owedFrom = Math.min(state.owedFrom, former.firstOwed ?? Infinity);
  state.quietUntil = Math.max(state.quietUntil, former.quietUntil);
  state.noticedAt = Math.max(state.noticedAt, former.noticedAt);
  state.expectDaily ??= former.expectDaily;
  state.retired = undefined;
}
