import { formatDuration } from '@batchwatch/clock';
import type { Config } from '@batchwatch/config';
import { type Finding, type Incident, type Subject, keyOf, FLAPPING_PREFIX } from '@batchwatch/contracts';
import { type Context, type Decision, type Entity, groupBy, toNotifier } from '@batchwatch/runtime';

const KIND = 'flapping';
const SWINGS_KEPT = 100;

type Limits = Config['alerts']['flapping'];
type Trouble = Pick<Finding, 'subject' | 'reason' | 'message' | 'affected' | 'pipelines'>;

/** One episode of a subject. */
interface Swing {
  id: string;
  version: number;
  reason: string;
  endedAt: number | null;
  /** While it is open. */
  trouble?: Trouble;
}

/** The recent swings of one subject. While it flaps, one incident, the carrier, speaks for them all. */
interface FlapState {
  swings: Swing[];
  changedAt: number;
  carrier?: Finding;
  /** How the last swing ended. */
  resolution: string;
  cause?: Finding['cause'];
}

export interface FlapMessage {
  type: 'swing';
  incident: Incident;
}

export const subjectKey = ({ type, name }: Subject): string => keyOf(type, name);

/** Whether a change of an incident counts towards flapping, or belongs to it. */
export const isSwing = ({ id, damped, status, mergedInto }: Omit<Incident, 'explains'>): boolean =>
  !id.startsWith(FLAPPING_PREFIX) && (damped || (status === 'resolved' && !mergedInto));

/** The episodes among these that begin while their subject flaps. */
export async function flappingAmong(
  findings: Finding[],
  { store, config, clock }: Context,
): Promise<Set<string>> {
  const { after, within } = config.alerts.flapping;
  const flapping = new Set<string>();
  if (after === 0) return flapping;
  const candidates = findings.filter(
    ({ notice, episode }) => !notice && !episode.startsWith(FLAPPING_PREFIX),
  );
  const bySubject = groupBy(candidates, ({ subject }) => subjectKey(subject));
  const records = await store.read<{ state: FlapState }>(KIND, [...bySubject.keys()]);
  [...bySubject.values()].forEach((group, index) => {
    const { swings = [], carrier } = records[index]?.value.state ?? {};
    const recent = swings.filter(({ endedAt }) => (endedAt ?? 0) > clock.now() - within);
    // A backlog brings many swings at once. Those that were far apart are no flapping.
    let ended: Finding[] = [];
    for (const finding of group) {
      const { episode, reason, since } = finding;
      const earlier = ended
        .filter((other) => other.since > since - within)
        .map((other) => ({ ...other, id: other.episode }));
      const alike = [...recent, ...earlier].filter(
        (other) => other.reason === reason && other.id !== episode,
      );
      if (carrier?.reason === 'FLAPPING' || new Set(alike.map(({ id }) => id)).size >= after)
        flapping.add(episode);
      if (finding.resolution !== null && !finding.cause && !finding.holdUntil)
        ended = [...ended.slice(-SWINGS_KEPT), finding];
    }
  });
  return flapping;
}

export function flaps(context: Context): Entity<FlapState, FlapMessage> {
  return {
    kind: KIND,
    decide(before = { swings: [], changedAt: 0, resolution: '' }, message, { now }) {
      const limits = context.config.alerts.flapping;
      return message.type === 'swing'
        ? swung(before, message.incident, limits, now)
        : judged(before, limits, now);
    },
    present: () => ({ view: undefined }),
  };
}

function swung(before: FlapState, incident: Incident, limits: Limits, now: number): Decision<FlapState> {
  const { id, version, subject, reason, message, affected, pipelines, resolvedAt, resolution } = incident;
  const known = before.swings.find((swing) => swing.id === id);
  const endedAt = resolvedAt === null ? null : Date.parse(resolvedAt);
  if (!isSwing(incident) || (known && known.version >= version)) return judged(before, limits, now);
  const trouble = { subject, reason, message, affected, pipelines };
  const others = before.swings.filter((swing) => swing !== known);
  const swings = [...others, { id, version, reason, endedAt, ...(endedAt === null && { trouble }) }];
  const state = {
    ...before,
    swings: swings.filter((swing, index) => swing.trouble ?? index >= swings.length - SWINGS_KEPT),
    changedAt: known?.endedAt === endedAt ? before.changedAt : now,
    ...(resolution !== null && { resolution, cause: incident.mergedInto ?? undefined }),
  };
  if (!incident.damped || state.carrier || (known && endedAt !== null)) return judged(state, limits, now);

  const steady = formatDuration(limits.steadyFor);
  const carrier = {
    ...trouble,
    episode: `${FLAPPING_PREFIX}${id}-${version}`,
    version: 1,
    reason: 'FLAPPING',
    message: `It keeps failing and recovering, so you will hear next when it has been steady for ${steady}. The last fault was ${reason}: ${message}`,
    since: now,
    resolution: null,
  };
  return {
    state: { ...state, carrier, changedAt: now },
    reason: 'it flaps',
    publish: toNotifier([carrier]),
    wakeAt: now + limits.steadyFor,
  };
}

/** Once the subject is steady, the carrier tells its true state, and follows it from then on. */
function judged(state: FlapState, { steadyFor }: Limits, now: number): Decision<FlapState> {
  const { carrier } = state;
  if (!carrier) return { state, reason: 'it does not flap' };
  const isFlapping = carrier.reason === 'FLAPPING';
  const steadyAt = state.changedAt + steadyFor;
  if (isFlapping && steadyAt > now) return { state, reason: 'it still flaps', wakeAt: steadyAt };
  const trouble = state.swings.findLast((swing) => swing.trouble)?.trouble;
  const steady = isFlapping ? `It has been steady for ${formatDuration(steadyFor)}. ` : '';
  const next = { ...carrier, ...(trouble ?? { resolution: steady + state.resolution, cause: state.cause }) };
  if (JSON.stringify(next) === JSON.stringify(carrier)) return { state, reason: 'it is still failing' };
  next.version++;
  return {
    state: { ...state, carrier: trouble && next },
    reason: trouble ? 'it is steadily failing' : 'it has recovered',
    publish: toNotifier([next]),
  };
}
