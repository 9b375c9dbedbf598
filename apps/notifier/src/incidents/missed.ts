import type { Finding } from '@batchwatch/contracts';
import type { Store } from '@batchwatch/store';
import { type IncidentState, MISSED } from './state.ts';

async function statesOf(store: Store, episodes: string[]): Promise<Map<string, IncidentState>> {
  const records = await store.read<{ state: IncidentState }>('incidents', [...new Set(episodes)]);
  return new Map(records.flatMap((record) => (record ? [[record.key, record.value.state]] : [])));
}

/**
 * A missed deadline passes from its own incident to a cause's, and from one cause to the next. For each of these
 * findings that was told on the way, the channels that heard it.
 */
export async function audiencesOf(findings: Finding[], store: Store): Promise<Map<string, string[]>> {
  const audiences = new Map<string, string[]>();
  const episodes = findings.flatMap(({ episode, reason, cause }) =>
    reason === MISSED && cause ? episode : [],
  );
  if (episodes.length === 0) return audiences;
  const misses = await statesOf(store, episodes);
  const causes = await statesOf(
    store,
    [...misses.values()].flatMap(({ lastCause }) => lastCause ?? []),
  );
  for (const [episode, { heard, told, lastCause = '' }] of misses) {
    const cause = causes.get(lastCause);
    const miss = cause?.missed.find((each) => each.episode === episode);
    const throughCause = miss?.message === null ? cause?.told : miss?.heardOn;
    const audience = heard?.reasons.includes(MISSED) ? told : throughCause;
    if (audience) audiences.set(episode, audience);
  }
  return audiences;
}
