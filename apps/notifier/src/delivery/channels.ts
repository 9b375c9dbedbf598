import { MINUTE, SECOND, isoTime } from '@batchwatch/clock';
import type { ChannelStatus } from '@batchwatch/contracts';
import {
  type Context,
  type Decision,
  type Entity,
  type Episodes,
  NO_EPISODES,
  type Unknown,
  type Wake,
  reconcile,
  toNotifier,
} from '@batchwatch/runtime';
import { type Failure, channelProblem, reportAt } from './channel-trouble.ts';
import { type Outcome, deliver } from './deliver.ts';
import { NO_TRICKLE, type Trickle } from './trickle.ts';

/** One channel sends one message at a time, whichever replica does it. */
interface ChannelState {
  name: string;
  /** From when there is something to send. */
  mailAt: number | null;
  sending: boolean;
  notBefore: number;
  lastSentAt: number | null;
  failure: Failure | null;
  episodes: Episodes;
  trickle: Trickle;
}

export type ChannelMessage = { type: 'mail' } | Outcome;

interface Send {
  channel: string;
  trickle?: Trickle;
}

/** A receiver that is back hears from us within this time. */
const LONGEST_BACKOFF = MINUTE;
const IDLE = {
  mailAt: null,
  sending: false,
  notBefore: 0,
  lastSentAt: null,
  failure: null,
  episodes: NO_EPISODES,
  trickle: NO_TRICKLE,
};

export function channels(context: Context): Entity<ChannelState, ChannelMessage, Send> {
  const declared = (): string[] => context.config.channels.map(({ name }) => name);
  return {
    kind: 'channels',
    declared,
    decide: (before, message, { key, now }) =>
      decide(absorbed({ ...IDLE, name: key, ...before }, message, now), declared().includes(key), now),
    present: (state) => ({ view: viewOf(state), troubleAt: state.failure?.since }),
    perform: ({ channel, trickle = NO_TRICKLE }) => deliver(channel, trickle, context),
  };
}

/** A channel that has left the config keeps its mail, in case it comes back. */
function decide(before: ChannelState, isDeclared: boolean, now: number): Decision<ChannelState, Send> {
  const { name, sending, mailAt, notBefore } = before;
  const failure = isDeclared ? before.failure : null;
  const isDead = failure && (before.episodes.open.delivery ?? reportAt(failure) <= now);
  const { episodes, findings } = reconcile(
    before.episodes,
    { delivery: isDead ? channelProblem(name, failure) : undefined },
    isDeclared ? `Alerts reach ${name} again.` : `${name} is no longer in the config.`,
  );
  const state = { ...before, failure, episodes };
  const publish = toNotifier(findings);
  if (sending || mailAt === null || !isDeclared) return { state, publish, reason: 'nothing to start' };
  const turnAt = Math.max(mailAt, notBefore);
  if (turnAt > now) {
    const wakeAt = Math.min(turnAt, failure && !isDead ? reportAt(failure) : Infinity);
    return { state, publish, reason: 'waiting for its turn', wakeAt };
  }
  return {
    state: { ...state, mailAt: null, sending: true },
    publish,
    reason: 'sending',
    effects: [{ channel: name, trickle: state.trickle }],
  };
}

function absorbed(
  state: ChannelState,
  message: ChannelMessage | Wake | Unknown<Send>,
  now: number,
): ChannelState {
  switch (message.type) {
    case 'wake':
      return state;
    case 'mail':
      return { ...state, mailAt: now };
    case 'sent': {
      const { trickle = state.trickle } = message;
      const done = { ...state, sending: false, mailAt: state.mailAt ?? message.nextAt, trickle };
      if (message.count > 0) return { ...done, failure: null, lastSentAt: now, notBefore: now + message.gap };
      // With nothing left, a send whose outcome was unknown has arrived, or a refused one was given up.
      return message.nextAt === null ? { ...done, failure: null } : done;
    }
    case 'refused':
    case 'unknown': {
      const {
        count = 0,
        notBefore: asked = 0,
        isLasting = false,
      } = message.type === 'refused' ? message : {};
      // A receiver that takes some and then refuses is not dead, and its backoff starts afresh.
      const { since = now, attempts = 0 } = (count === 0 ? state.failure : null) ?? {};
      const lastSentAt = count > 0 ? now : state.lastSentAt;
      const notBefore = asked > now ? asked : now + Math.min(SECOND * 2 ** attempts, LONGEST_BACKOFF);
      const failure = { since, attempts: attempts + 1, error: message.error, isLasting };
      return { ...state, sending: false, mailAt: now, notBefore, lastSentAt, failure };
    }
  }
}

function viewOf({ name, lastSentAt, failure, mailAt, notBefore }: ChannelState): ChannelStatus {
  return {
    name,
    lastSentAt: isoTime(lastSentAt),
    failingSince: isoTime(failure?.since),
    error: failure?.error ?? null,
    nextAttemptAt: isoTime(mailAt === null ? null : Math.max(mailAt, notBefore)),
  };
}
