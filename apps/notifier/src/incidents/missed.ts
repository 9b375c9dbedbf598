import { type Config, type Labels, type Recipients, labelsOf, recipientsOf } from '@batchwatch/config';
import type { Finding } from '@batchwatch/contracts';
import { groupBy } from '@batchwatch/runtime';
import type { Store } from '@batchwatch/store';
import { type IncidentState, MISSED, type Miss } from './state.ts';

const MISSES_SHOWN = 10;

/** A miss is chosen by what it would have been alone, and by its cause as far as that harms this one pipeline. */
export function labelsOfMiss(config: Config, cause: Finding, { pipeline = '' }: Miss): [Labels, Labels] {
  const pipelines = [
    cause.pipelines?.find(({ name }) => name === pipeline) ?? { name: pipeline, updatedTill: null },
  ];
  return [
    labelsOf(config, { subject: { type: 'pipeline', name: pipeline }, reason: MISSED, pipelines }),
    labelsOf(config, { subject: cause.subject, reason: MISSED, pipelines }),
  ];
}

/** By the routes that ask for a miss. Those for all the rest have its cause already. */
export const recipientsOfMiss = (config: Config, cause: Finding, miss: Miss): Recipients[] =>
  labelsOfMiss(config, cause, miss)
    .map((labels) => recipientsOf(config, labels))
    .filter(({ routes }) => routes.some((index) => !config.routes[index]?.otherwise));

/** One message for all the misses that the same channels must hear of. */
export function reportsOf(
  misses: Miss[],
  cause: Finding,
  following: string[],
  config: Config,
): { message: string; channels: string[] }[] {
  const news = misses.flatMap((miss) => {
    const asking = recipientsOfMiss(config, cause, miss).flatMap(({ channels }) => channels);
    // A channel that has heard of it is told again only to have it follow this incident.
    const channels = [...new Set([...following, ...asking])].filter(
      (name) => !(following.includes(name) && miss.heardOn?.includes(name)),
    );
    return miss.heardOn && channels.length === 0 ? [] : { message: miss.message!, channels };
  });
  return [...groupBy(news, ({ channels }) => JSON.stringify(channels)).values()].map((alike) => {
    const lines = alike.slice(0, MISSES_SHOWN).map(({ message }) => message);
    if (alike.length > 1)
      lines.unshift(
        `${alike.length} deadlines were missed${alike.length > MISSES_SHOWN ? ', among them' : ''}:`,
      );
    return { message: lines.join('\n'), channels: alike[0]!.channels };
  });
}

async function statesOf(store: Store, episodes: string[]): Promise<Map<string, IncidentState>> {
  const records = await store.read<{ state: IncidentState }>('incidents', [...new Set(episodes)]);
  return new Map(records.flatMap((record) => (record ? [[record.key, record.value.state]] : [])));
}

/**
 * A miss passes from its own incident to a cause's, and from one cause to the next. For each of these findings that
 * was told on the way, the channels that heard it.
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
    [...misses.values()].flatMap(({ lastCause }) => lastCause?.episode ?? []),
  );
  for (const [episode, { heard, told, lastCause }] of misses) {
    const cause = causes.get(lastCause?.episode ?? '');
    const miss = cause?.missed.find((each) => each.episode === episode);
    const throughCause = miss?.message === null ? cause?.told : miss?.heardOn;
    const audience = heard?.reasons.includes(MISSED) ? told : throughCause;
    if (audience) audiences.set(episode, audience);
  }
  return audiences;
}
