import { type Finding, type Incident, type Signature, byWhom, isNewer } from '@batchwatch/contracts';
import type { Mail } from '../senders/sender.ts';

export const MISSED = 'DEADLINE_MISSED';

const MAX_EXPLAINED = 200;
const MAX_MISSED = 1000;
/** In characters. A record holds several copies of the list, and must stay small. */
const AFFECTED_LENGTH = 24_000;

export interface IncidentState {
  /** The newest. Absent while only its consequences have been heard of. */
  finding?: Finding;
  moreAffected: number;
  resolvedAt: number | null;
  /** Whether it is an incident in its own right, and not held, explained or damped all along. */
  isListed: boolean;
  /** It ended while held or explained. */
  isDropped: boolean;
  isDamped: boolean;
  /** What people last heard, and every reason so far, while they take it to be open. */
  heard: { reason: string; reasons: string[]; firstAt: number; lastAt: number } | null;
  /** The channels that were told. */
  told: string[];
  /** How many notifications it has made, and when the last. */
  count: number;
  lastAt: number;
  /** `ackAt` orders acknowledgements and their withdrawals. */
  acknowledged: Signature | null;
  ackAt: string;
  isAckNew: boolean;
  /** A person closed it. It opens again if its subject has more to say. */
  closed: (Signature & { version: number }) | null;
  silenced: Incident['silenced'];
  explains: Incident['explains'];
  /** The incident that last explained it. */
  lastCause?: Finding['cause'];
  missed: Miss[];
  /** What is not known to be in the channels' mailboxes. */
  unposted: Mail[];
  repostAt: number | null;
  view?: Incident;
}

/** A deadline that was missed because of an incident. */
export interface Miss {
  episode: string;
  pipeline?: string;
  /** Null once it has been told. */
  message: string | null;
  toldAt?: number;
  /** The channels, if another incident has told it already. */
  heardOn?: string[];
}

interface Consequence {
  finding: Finding;
  heardOn?: Miss['heardOn'];
}

export type IncidentMessage =
  | { type: 'finding'; finding: Finding; isFlapping?: boolean }
  | { type: 'consequences'; consequences: Consequence[] }
  | { type: 'ack' | 'unack' | 'resolve'; signature: Signature }
  | { type: 'posted'; ids: string[] }
  | { type: 'review' };

export const UNHEARD: IncidentState = {
  moreAffected: 0,
  resolvedAt: null,
  isListed: false,
  isDropped: false,
  isDamped: false,
  heard: null,
  told: [],
  count: 0,
  lastAt: 0,
  acknowledged: null,
  ackAt: '',
  isAckNew: false,
  closed: null,
  silenced: null,
  explains: [],
  missed: [],
  unposted: [],
  repostAt: null,
};

export function absorbed(state: IncidentState, message: IncidentMessage, now: number): IncidentState {
  switch (message.type) {
    case 'finding':
      return withFinding(state, message, now);
    case 'consequences':
      return message.consequences.reduce(explaining, state);
    case 'ack':
    case 'unack': {
      const { signature } = message;
      const acknowledged = message.type === 'ack' ? signature : null;
      if (signature.at < state.ackAt || acknowledged?.at === state.acknowledged?.at) return state;
      return { ...state, acknowledged, ackAt: signature.at, isAckNew: acknowledged !== null };
    }
    case 'resolve':
      return state.finding && Date.parse(message.signature.at) >= state.lastAt
        ? { ...state, closed: { ...message.signature, version: state.finding.version } }
        : state;
    case 'posted':
      return {
        ...state,
        unposted: state.unposted.filter((mail) => !message.ids.includes(mail.notification.id)),
      };
    case 'review':
      return state;
  }
}

function withFinding(
  state: IncidentState,
  { finding, isFlapping = false }: IncidentMessage & { type: 'finding' },
  now: number,
): IncidentState {
  const known = state.finding;
  if (known && !isNewer(finding, known)) return state;
  let room = AFFECTED_LENGTH;
  const affected = finding.affected.filter((name) => (room -= name.length + 3) >= 0);
  const hasEnded = finding.resolution !== null;
  const wasHeld = [finding, known].some((some) => some?.cause || (some?.holdUntil ?? 0) > now);
  return {
    ...state,
    // `since` is part of the keys of its deliveries.
    finding: { ...finding, affected, since: state.count > 0 ? (known ?? finding).since : finding.since },
    moreAffected: finding.affected.length - affected.length,
    lastCause: finding.cause?.episode ? finding.cause : state.lastCause,
    isDropped: hasEnded && (state.isDropped || wasHeld || finding.holdUntil !== undefined),
    isDamped: state.isListed || known?.resolution != null ? state.isDamped : state.isDamped || isFlapping,
    closed: hasEnded || finding.version === state.closed?.version ? state.closed : null,
  };
}

function explaining(state: IncidentState, { finding, heardOn }: Consequence): IncidentState {
  const { episode, subject, reason, message } = finding;
  const entry = { id: episode, subject, reason };
  const listed = state.explains.some(({ id }) => id === episode);
  const isNews = reason === MISSED && !state.missed.some((missed) => missed.episode === episode);
  if (listed && !isNews) return state;
  const others = state.explains.filter(({ id }) => id !== episode);
  const miss = { episode, pipeline: subject.name, message: `Pipeline ${subject.name}: ${message}`, heardOn };
  return {
    ...state,
    explains: [...others, entry].slice(0, MAX_EXPLAINED),
    missed: isNews ? [...state.missed, miss].slice(-MAX_MISSED) : state.missed,
  };
}

/** How it ended for those who follow it, or null while it is open. */
export function endingOf({ closed }: IncidentState, { subject, cause, resolution }: Finding): string | null {
  if (closed) return byWhom('Resolved', closed);
  if (!cause) return resolution;
  return cause.name === subject.name
    ? `Merged into a graver incident of ${cause.name}.`
    : `Merged into the incident of ${cause.name}, which is its cause.`;
}
