import { MINUTE, SECOND, isoTime } from '@batchwatch/clock';
import {
  type Outgoing,
  type PipelineAction,
  type PipelineView,
  byWhom,
  messageOf,
} from '@batchwatch/contracts';
import {
  type Context,
  type Decision,
  type Entity,
  type Moment,
  NO_EPISODES,
  reconcile,
  toNotifier,
} from '@batchwatch/runtime';
import type { Graph } from './graph/graph.ts';
import type { Pipeline } from './graph/pipeline.ts';
import { type Alerts, alertsOf } from './pipeline-alerts.ts';
import { type Assessment, assess, unassessed } from './verdict/assess.ts';
import type { Deadline } from './verdict/deadlines.ts';
import { viewOf } from './verdict/view.ts';

type Resolve = Extract<PipelineAction, { type: 'resolve' }>;
export type PipelineMessage = { type: 'look' } | Resolve;

interface State {
  version: number;
  changedAt: number;
  /** The deadline as it is written, and the time from which it has been owed. */
  deadline: string | undefined;
  deadlinesFrom: number;
  deadlines: Deadline[];
  resolved?: Resolve;
  /** When we first took the data to be incorrect. */
  suspectedAt?: number;
  alerts: Alerts;
  view?: PipelineView;
  isGone?: true;
}

/** How often a forecast that may be sliding toward a deadline is looked at, at most. */
const CLOSEST_LOOK = 10 * SECOND;

const NEW: State = {
  version: 0,
  changedAt: 0,
  deadline: undefined,
  deadlinesFrom: 0,
  deadlines: [],
  alerts: { episodes: NO_EPISODES, explanations: {} },
};

/** Keeps each pipeline's verdict, its history and its alerts. The graph says how things stand. */
export function pipelines(context: Context, graph: Graph): Entity<State, PipelineMessage> {
  return {
    kind: 'pipelines',
    evidenceFrom: ['api', 'task-stability', 'dsp-evaluator'],
    declared: () => graph.pipelines.keys(),
    decide(before = NEW, message, moment) {
      const isNewer = message.type === 'resolve' && message.at > (before.resolved?.at ?? 0);
      const state = isNewer ? { ...before, resolved: message } : before;
      const pipeline = graph.pipelines.get(moment.key);
      if (!pipeline) return remove(state, moment);
      try {
        return decide(state, pipeline, context, moment);
      } catch (error) {
        context.log.error({ err: error, pipeline: pipeline.name }, 'a verdict failed');
        return withoutVerdict(state, pipeline, messageOf(error), moment);
      }
    },
    present: ({ view, changedAt, isGone }) => ({
      view,
      isGone,
      listedAt: changedAt,
      troubleAt: isGone || view?.stability.stable ? undefined : Date.parse(view?.stability.since ?? ''),
    }),
  };
}

/** It follows the clock, so that it also rises when a pipeline is deleted and made again. */
const nextVersion = ({ version }: State, now: number): number => Math.max(version + 1, now);

function changeOf({ version, changedAt, view, isGone }: State): Outgoing[] {
  if (!view) return [];
  const change = {
    version,
    changedAt: isoTime(changedAt),
    lastDeadline: view.deadlines[0] ?? null,
    deleted: Boolean(isGone),
  };
  return [{ topic: 'pipelineChanges', item: { ...view.stability, ...change } }];
}

function remove(before: State, { now }: Moment): Decision<State> {
  if (before.isGone) return { state: before, reason: 'gone' };
  const version = nextVersion(before, now);
  const occasion = {
    now,
    revision: version,
    acceptedUntil: 0,
    resolution: 'The pipeline is no longer defined.',
  };
  const { alerts, findings } = alertsOf(before.alerts, undefined, occasion);
  const state: State = { ...before, version, changedAt: now, alerts, isGone: true };
  return { state, reason: 'deleted', publish: [...changeOf(state), ...toNotifier(findings)] };
}

/** A verdict that throws must neither stop the others nor leave the last one standing. */
function withoutVerdict(before: State, pipeline: Pipeline, error: string, { now }: Moment): Decision<State> {
  const message = `Batchwatch could not judge this pipeline: ${error}`;
  const subject = { type: 'pipeline' as const, name: pipeline.name };
  const verdict = { subject, reason: 'UNKNOWN', message, affected: [], since: now };
  const { open } = before.alerts.episodes;
  const { episodes, findings } = reconcile(before.alerts.episodes, { ...open, verdict }, '');
  const view = viewOf(pipeline, unassessed(pipeline, message, before.deadlines), before.view, now);
  const next = { reason: 'no verdict', wakeAt: now + MINUTE };
  if (findings.length === 0 && JSON.stringify(view) === JSON.stringify(before.view))
    return { state: before, ...next };
  const alerts = { ...before.alerts, episodes };
  const state = {
    ...before,
    version: nextVersion(before, now),
    changedAt: now,
    alerts,
    view,
    isGone: undefined,
  };
  return { state, publish: [...changeOf(state), ...toNotifier(findings)], ...next };
}

function decide(
  before: State,
  pipeline: Pipeline,
  { config }: Context,
  { now, readUpTo }: Moment,
): Decision<State> {
  const { settings } = pipeline.blueprint;
  const deadline =
    settings.deadline && JSON.stringify([settings.deadline, settings.timezone, settings.calendar]);
  const { deadlines, deadlinesFrom } =
    deadline === before.deadline ? before : { deadlines: [], deadlinesFrom: now - 1 };
  const { resolved } = before;
  const acceptedUntil = resolved?.at ?? 0;
  const assessment = assess(pipeline, { config, now, readUpTo, deadlines, deadlinesFrom, acceptedUntil });

  const version = nextVersion(before, now);
  const isByHand =
    resolved && Object.values(before.alerts.episodes.open).some(({ since }) => since <= resolved.at);
  const resolution = isByHand
    ? byWhom('Resolved', resolved)
    : `That no longer holds, and the pipeline is ${assessment.state}.`;
  const occasion = { now, revision: version, acceptedUntil, resolution };
  // Word that an input had succeeded in time may still be on its way to us.
  const suspectedAt = assessment.concerns.incorrect && (before.suspectedAt ?? now);
  const { alerts, findings } =
    suspectedAt !== undefined && suspectedAt > readUpTo && !before.alerts.episodes.open.incorrect
      ? { alerts: before.alerts, findings: [] }
      : alertsOf(before.alerts, { pipeline, assessment }, occasion);

  const view = viewOf(pipeline, assessment, before.view, now);
  const timers = timersOf(assessment, { maxAge: settings.maxAge, suspectedAt, alerts }, { now, readUpTo });
  const reason = assessment.state;
  const isSame =
    !before.isGone && deadline === before.deadline && JSON.stringify(view) === JSON.stringify(before.view);
  if (isSame && findings.length === 0 && suspectedAt === before.suspectedAt)
    return { state: before, reason, ...timers };
  const state = {
    version,
    changedAt: now,
    deadline,
    deadlinesFrom,
    deadlines: assessment.deadlines,
    resolved,
    suspectedAt,
    alerts,
    view,
  };
  return { state, reason, publish: [...(isSame ? [] : changeOf(state)), ...toNotifier(findings)], ...timers };
}

function timersOf(
  { nextUpdate, nextDeadline, updatedTill, slack, forecast }: Assessment,
  { maxAge = Infinity, suspectedAt, alerts }: Pick<State, 'suspectedAt' | 'alerts'> & { maxAge?: number },
  { now, readUpTo }: Pick<Moment, 'now' | 'readUpTo'>,
): Pick<Decision<State>, 'wakeAt' | 'deadline'> {
  const first = (after: number, times: (number | undefined)[]): number | undefined =>
    times
      .filter((time): time is number => time !== undefined && time > after && time < Infinity)
      .sort((a, b) => a - b)[0];
  // A forecast slides no faster than the clock, so it cannot pass the deadline before the slack is used up.
  const mayPassAt =
    slack !== undefined && slack >= 0 ? now + Math.max(slack + SECOND, CLOSEST_LOOK) : undefined;
  const holds = Object.values(alerts.explanations).map(({ holdUntil }) => holdUntil);
  return {
    wakeAt: first(now, [nextUpdate, mayPassAt, forecast && forecast.landsAt + 10 * MINUTE, ...holds]),
    deadline: first(readUpTo, [nextDeadline, updatedTill && updatedTill + maxAge, suspectedAt]),
  };
}
