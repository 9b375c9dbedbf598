import { SECOND, formatDuration } from '@batchwatch/clock';
import { byWhom } from '@batchwatch/contracts';
import {
  type Context,
  type Decision,
  type Entity,
  type Moment,
  NO_EPISODES,
  type Problem,
  type Unknown,
  type Wake,
  reconcile,
  toNotifier,
} from '@batchwatch/runtime';
import { KEPT_FOR } from '../runs/run-views.ts';
import { Move } from './move.ts';
import type { Performer } from './performer.ts';
import { type Effect, type Order, type Step, type StepMessage, viewOf } from './step.ts';

/** A restart or the work's own report often settles a doubt within this time. */
const ASK_AFTER = 30 * SECOND;

type Message = StepMessage | Wake | Unknown<Effect>;
type State = (Step & { isGone?: boolean }) | undefined;

const newStep = (order: Order, now: number): Step => ({
  ...{ order, phase: 'clearing', tries: 0, launches: 0, doubts: 0, episodes: NO_EPISODES },
  ...{ startedAt: now, launchedAt: now, since: now },
});

const isOut = ({ phase }: Step): boolean => ['clearing', 'launching', 'running', 'unknown'].includes(phase);

function take(move: Move, message: Message, isNew: boolean): void {
  const { step } = move;
  switch (message.type) {
    case 'order':
      if (message.stop) return move.stop('CANCELLED', message.stop);
      if (!isNew) return;
      return step.order.displaces ? move.perform('clear') : move.nextTry();
    case 'stop':
      return move.stop('CANCELLED', message.why);
    case 'verdict':
      return move.judge(message);
    case 'news':
      return void (message.launches === step.launches && isOut(step) && move.hear(message.news));
    case 'answer':
      if (step.phase !== 'unknown' || message.doubt !== step.doubts) return;
      if (message.answer === 'not-started') return move.launch();
      return move.finish(
        { status: message.answer, message: byWhom(`Declared to have ${message.answer}`, message) },
        { mayRetry: false },
      );
    case 'unknown': {
      const { type, launch } = message.effect;
      if (launch.launches !== step.launches || !isOut(step)) return;
      if (type === 'launch' || type === 'watch') return move.perform('find');
      // A command's folder still says how it stands, and whoever watches it next also stops it.
      const isCommand = step.order.follows === 'command';
      if (isCommand && type === 'stop') return;
      return move.hear(
        isCommand || type === 'clear' ? { type: 'later' } : { type: 'unsure', why: message.error },
      );
    }
  }
}

function questionOf({ phase, order: { task, runId }, note, since }: Step): Problem | undefined {
  if (phase !== 'unknown') return undefined;
  const answer = `batchwatch answer ${runId} ${task} not-started|succeeded|failed`;
  const message = `Run ${runId} waits, because it is not known what became of its launch of ${task}: ${note}. Find out, and say so with \`${answer}\`.`;
  return { subject: { type: 'task', name: task }, reason: 'LAUNCH_UNKNOWN', message, affected: [], since };
}

/** When the present try has taken too long. What others report is only missing once we have read that far. */
function limitOf({ phase, stop, order, launchedAt }: Step): Pick<Decision<State>, 'wakeAt' | 'deadline'> {
  if (stop || (phase !== 'launching' && phase !== 'running')) return {};
  const isSeen = order.follows === 'command' || order.follows === 'answer';
  return { [isSeen ? 'wakeAt' : 'deadline']: launchedAt + order.timeout };
}

function decide(before: State, message: Message, { now, readUpTo }: Moment): Decision<State, Effect> {
  const known = before ?? (message.type === 'order' ? newStep(message.order, now) : undefined);
  if (!known) return { state: undefined, reason: 'no step of ours' };
  if (known.phase === 'ended') {
    const wakeAt = known.since + KEPT_FOR;
    return now < wakeAt
      ? { state: known, reason: 'ended', wakeAt }
      : { state: { ...known, isGone: true }, reason: 'old' };
  }

  const move = new Move({ ...known }, now);
  const { step, effects, publish } = move;
  take(move, message, !before);
  if (message.type === 'wake') {
    const { wakeAt = Infinity, deadline = Infinity } = limitOf(step);
    if ((step.lookAt ?? Infinity) <= now) move.look();
    if (wakeAt <= now || deadline <= readUpTo)
      move.stop('TIMED_OUT', `It had not ended within ${formatDuration(step.order.timeout)}.`);
  }

  const { episodes, findings } = reconcile(step.episodes, { launch: questionOf(step) }, 'It is known now.');
  step.episodes = episodes;
  publish.push(
    ...toNotifier(findings.map((finding) => ({ ...finding, holdUntil: finding.since + ASK_AFTER }))),
  );
  const { wakeAt: limit, deadline } = limitOf(step);
  const wakeAt = Math.min(
    step.lookAt ?? Infinity,
    limit ?? Infinity,
    step.phase === 'ended' ? now + KEPT_FOR : Infinity,
  );
  return {
    state: step,
    reason: step.phase,
    publish,
    effects,
    deadline,
    wakeAt: wakeAt < Infinity ? wakeAt : undefined,
  };
}

/** One for each visit of a run to a step. It is stored before anything is launched, and launches once a try. */
export const steps = (_: Context, performer: Performer): Entity<State, StepMessage, Effect> => ({
  kind: 'composed-steps',
  evidenceFrom: ['api', 'task-stability', 'composer'],
  decide,
  present: (step) => ({
    view: step && viewOf(step),
    listedAt: step?.phase === 'ended' ? undefined : step?.startedAt,
    isGone: step?.isGone,
  }),
  perform: async (effect) => ({
    type: 'news',
    launches: effect.launch.launches,
    news: await performer.perform(effect),
  }),
});
