import { DAY, HOUR, SECOND } from '@batchwatch/clock';
import { awsSource, declaredTasks, isInPipeline, scheduleSpecOf, taskSettings } from '@batchwatch/config';
import type {
  Finding,
  Outgoing,
  RunFact,
  TaskAction,
  TaskEvent,
  TaskFacts,
  TaskHandover,
  TaskRole,
  TaskSighting,
  TaskView,
} from '@batchwatch/contracts';
import {
  type Context,
  type Decision,
  type Entity,
  type Moment,
  type Presentation,
  type Unknown,
  type Wake,
} from '@batchwatch/runtime';
import { assess } from './assess.ts';
import { type Attempt, compare, markOf, record } from './attempts.ts';
import { withDatasets } from './datasets.ts';
import { factsOf, isInGraph, runFactsOf } from './facts.ts';
import { archive } from './history.ts';
import type { SourceHorizons } from './source-horizons.ts';
import { ENDED_KEPT, type Setting, type Standing, standingOf } from './standing.ts';
import { stepsOf } from './steps.ts';
import { type TaskState, act, adopt, newTask, takeRole } from './task-state.ts';
import { pauseOf, troubleOf } from './verdict.ts';

export type TaskMessage =
  { type: 'events'; events: (TaskEvent | TaskAction)[] } | TaskSighting | TaskRole | TaskHandover;

/** Merging an event costs a pass over the attempts, so a long history is taken a part at a time. */
const EVENTS_AT_ONCE = 200;
const SOURCE_POLL = SECOND / 2;
/** What Healthchecks gives a check that a ping creates. */
const DAILY = { every: DAY, startWithin: HOUR };

export function tasks(context: Context, sources: SourceHorizons): Entity<TaskState, TaskMessage> {
  /** AWS is asked how things are now, so it has no backlog for a deadline to wait for. */
  const isAws = ({ source }: TaskSighting): boolean =>
    context.config.aws.some(({ name }) => awsSource(name) === source);
  const isWatched = (sighting: TaskSighting): boolean =>
    isAws(sighting) || context.config.sources.some(({ name }) => name === sighting.source);

  function settingOf(
    { sighting, expectDaily, polledUpTo = 0 }: TaskState,
    { key, now, readUpTo }: Moment,
  ): Setting {
    const { config, presence } = context;
    const written = taskSettings(config, key);
    const spec = scheduleSpecOf(written, config, sighting?.crons ?? []);
    const settings = expectDaily && !spec && !written.every ? taskSettings(config, key, DAILY) : written;
    return {
      settings,
      spec,
      zone: spec?.crons[0]?.timezone ?? settings.timezone ?? config.timezone,
      isInPipeline: isInPipeline(config, key),
      isStep: Boolean(sighting?.parent) || stepsOf(config).has(key),
      // A polled source keeps its evidence while we are down.
      gaps: sighting ? [] : presence.gaps,
      now,
      readUpTo:
        sighting && !isAws(sighting)
          ? Math.min(readUpTo, Math.max(polledUpTo, sources.readUpTo(sighting.source)))
          : readUpTo,
    };
  }
  return {
    kind: 'tasks',
    evidenceFrom: ['api', 'task-stability'],
    declared: () => declaredTasks(context.config),
    decide(before, message, moment) {
      const state = {
        // The graph may still remember an earlier task of this name, whose versions the new one must pass.
        ...(before ?? { ...newTask(moment.key), version: moment.now }),
        isDeclared: declaredTasks(context.config).has(moment.key),
      };
      const known = state.sighting ?? state.ignoredSighting;
      const newest = message.type === 'sighting' && message.at >= (known?.at ?? 0) ? message : known;
      state.sighting = newest && isWatched(newest) ? newest : undefined;
      state.ignoredSighting = state.sighting ? undefined : newest;
      if (
        message.type === 'events' &&
        message.events.some((event) => 'expectDaily' in event && event.expectDaily)
      )
        state.expectDaily = true;
      if (message.type === 'role') takeRole(state, message, moment.now);
      return decide(before, state, message, settingOf(state, moment), moment);
    },
    present,
  };
}

const FINE = new Set(['NO_FAILURES', 'PENDING', 'PAUSED']);

function present({ view, attempts, sighting, role, isDeclared, expectDaily }: TaskState): Presentation {
  const { retired, taskStatus, since } = (view as TaskView).task;
  if (
    retired ||
    (!isDeclared && !expectDaily && !sighting && !role?.pipelines.length && attempts.length === 0)
  )
    return { view };
  // One value for all, so that the list is in the order of names.
  return { view, listedAt: 0, troubleAt: FINE.has(taskStatus) ? undefined : Date.parse(since ?? '') };
}

/** `state` is a copy of `before` to work on. */
function decide(
  before: TaskState | undefined,
  state: TaskState,
  message: TaskMessage | Wake | Unknown<never>,
  setting: Setting,
  { key, now, readUpTo }: Moment,
): Decision<TaskState> {
  followTiming(state, setting);
  if (message.type === 'handover') adopt(state, message.state as TaskState);

  const publish: Outgoing[] = [];
  const findings: Finding[] = [];
  const released: RunFact[] = [];
  let describe = (): TaskFacts | undefined => undefined;
  for (const events of message.type === 'events' ? turnsOf(message.events, state) : [[]]) {
    const unchanged = new Set(state.attempts);
    state.attempts = [...state.attempts];
    for (const event of events) absorb(state, event, setting, publish);
    const standing = standingOf(state, setting);
    state.firstOwed = (standing.due?.missed[0] ?? standing.due?.next)?.due;
    const trouble = troubleOf(state, standing, setting);
    if (!events.isPartial) findings.push(...assess(state, standing, trouble, setting));
    if (isInGraph(state, setting)) {
      released.push(...runFactsOf(standing.ended.slice(0, -ENDED_KEPT), state, setting));
      describe = () => factsOf(state, standing, trouble, setting);
    }
    for (const item of archive(state, standing, unchanged, setting))
      publish.push({ topic: 'taskRuns', item });
  }

  const { task, deadline } = state.view as TaskView;
  // While only the task's source is short of the deadline, the runtime's timer cannot tell when to look.
  const awaitsSource = deadline !== null && deadline <= readUpTo;
  const timers = {
    deadline: awaitsSource ? undefined : (deadline ?? undefined),
    wakeAt: awaitsSource && !state.sighting?.blind ? now + SOURCE_POLL : pauseOf(state, now)?.until,
  };
  const reason = `${task.taskStatus}: ${task.message}`;
  if (message.type === 'wake' && JSON.stringify(state) === JSON.stringify(before))
    return { state: before ?? state, reason, ...timers };
  state.version++;
  if (state.sighting) state.polledUpTo = setting.readUpTo;
  const snapshot = { task: key, version: state.version, status: task.taskStatus, deadline, findings };
  const facts = describe();
  publish.push({ topic: 'taskStatus', item: facts ? { ...snapshot, facts, released } : snapshot });
  return { state, reason, publish, ...timers };
}

/** A new schedule is owed from now, or from a slot that the old one left unfilled. */
function followTiming(state: TaskState, { settings, spec, now }: Setting): void {
  const timing = JSON.stringify([settings.every, spec?.crons, spec?.calendar]);
  if (timing !== state.timing)
    Object.assign(state, { timing, owedFrom: Math.min(now, state.firstOwed ?? now) });
}

type Turn = (TaskEvent | TaskAction)[] & { isPartial?: boolean };

/**
 * Events that arrived together are judged together, so uploaded history does not alert on what it also mends.
 * A failure that arrived on its own is judged before what followed it, however they were batched.
 */
function turnsOf(events: (TaskEvent | TaskAction)[], state: TaskState): Turn[] {
  const byTime = (a: (typeof events)[number], b: typeof a): number =>
    a.type === 'task' && b.type === 'task'
      ? compare(markOf(a), markOf(b))
      : a.eventTime - b.eventTime || a.sequence - b.sequence;
  const turns: Turn[] = [[]];
  let matters = state.view?.task.taskStatus !== 'NO_FAILURES';
  for (const event of events.toSorted((a, b) => a.receivedAt - b.receivedAt || byTime(a, b))) {
    const turn = turns.at(-1) as Turn;
    const arrivedLater = event.receivedAt > (turn.at(-1)?.receivedAt ?? Infinity);
    if ((arrivedLater && matters) || turn.length >= EVENTS_AT_ONCE) {
      turn.isPartial = !arrivedLater;
      turns.push([event]);
      matters = false;
    } else turn.push(event);
    matters ||=
      event.type !== 'task' ||
      event.status === 'failed' ||
      Boolean(event.exitCode) ||
      event.jobs !== undefined;
  }
  return turns;
}

function absorb(
  state: TaskState,
  event: TaskEvent | TaskAction,
  setting: Setting,
  publish: Outgoing[],
): void {
  if (event.type === 'task') {
    if (event.history) state.quietUntil = Math.max(state.quietUntil, event.receivedAt);
    if (event.inputs ?? event.outputs) state.datasets = withDatasets(state.datasets, event);
    return record(state.attempts, event, state.forgottenUntil);
  }
  const troubled = troubledAttempts(standingOf(state, setting));
  const wasRetired = state.retired;
  act(state, event, (attempt) => troubled.has(attempt.first));
  if (event.action === 'rename' && event.to && state.retired !== wasRetired) {
    const handedOver = structuredClone({ ...state, view: undefined });
    publish.push({ topic: 'taskDefinitions', item: { type: 'handover', task: event.to, state: handedOver } });
  }
}

function troubledAttempts({ ended, open }: Standing): Set<Attempt['first']> {
  const lastGood = ended.findLastIndex(({ result }) => result === 'SUCCEEDED');
  return new Set([
    ...ended
      .filter(({ result, run }, index) => result !== 'SUCCEEDED' && (index > lastGood || run.jobs))
      .map(({ run }) => run.first),
    ...open.filter(({ isOverdue }) => isOverdue).map(({ attempt }) => attempt.first),
  ]);
}
