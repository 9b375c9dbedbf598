import { type Notification, listed } from '@batchwatch/contracts';
import { groupBy } from '@batchwatch/runtime';

const MARKS = { opened: '🔴', updated: '🟠', reminder: '🔴', resolved: '✅', notice: 'ℹ️' };
const NAMES_SHOWN = 40;
const PIPELINES_SHOWN = 10;
const TIMES_SHOWN = 5;

export function label({ kind, reason, mergedInto, severity }: Notification): string {
  if (mergedInto) return `↪️ Merged (${reason})`;
  if (kind === 'resolved') return `${MARKS.resolved} Resolved (${reason})`;
  const mark = kind === 'notice' || severity === 'critical' ? MARKS[kind] : '🟡';
  return kind === 'reminder' ? `${mark} Still open (${reason})` : `${mark} ${reason}`;
}

const subjectOf = ({ subject }: Notification): string => `${subject.type.replace('-', ' ')} ${subject.name}`;

export const headline = (notification: Notification): string =>
  `${label(notification)}: ${subjectOf(notification)}`;

/** For several at once, where recoveries alone must not read like a storm. */
export function tally(notifications: Notification[]): string {
  const areOver = notifications.every(({ kind, mergedInto }) => kind === 'resolved' && !mergedInto);
  return `${notifications.length} alerts ${areOver ? 'resolved' : 'at once'}`;
}

export const titleOf = (notification: Notification): string =>
  `${notification.reason}: ${subjectOf(notification)}`;

const timeOf = (iso: string): string => `${iso.slice(0, 10)} ${iso.slice(11, 16)} UTC`;

/** The stalest first, and those that reach equally far on one line. */
function freshnessOf(pipelines: Notification['pipelines']): string[] {
  const byTime = groupBy(pipelines, ({ updatedTill }) => (updatedTill ? timeOf(updatedTill) : ''));
  const groups = [...byTime].sort(([a], [b]) => (a < b ? -1 : 1));
  const lines = groups.slice(0, TIMES_SHOWN).map(([time, group]) => {
    const [noun, is, has] = group.length > 1 ? ['Pipelines', 'are', 'have'] : ['Pipeline', 'is', 'has'];
    const names = listed(
      group.map(({ name }) => name),
      PIPELINES_SHOWN,
    );
    return `${noun} ${names} ${time ? `${is} good until ${time}` : `${has} no good data yet`}.`;
  });
  const rest = groups.slice(TIMES_SHOWN).flatMap(([, group]) => group.map(({ name }) => name));
  return rest.length > 0 ? [...lines, `Good until later: ${listed(rest, PIPELINES_SHOWN)}.`] : lines;
}

/** Since when, whose it is, and what data it harms. A line for each. */
export function factsOf(notification: Notification): string[] {
  const { kind, since, owner, affected, moreAffected, pipelines } = notification;
  if (kind === 'resolved' || kind === 'notice') return [];
  const unnamed = Math.max(0, affected.length - NAMES_SHOWN) + moreAffected;
  const names = affected.slice(0, NAMES_SHOWN).join(', ') + (unnamed > 0 ? ` and ${unnamed} more` : '');
  return [
    `Since ${timeOf(since)}.${owner ? ` Owner: ${owner}.` : ''}`,
    ...freshnessOf(pipelines),
    ...(affected.length > 0 ? [`Affected (${affected.length + moreAffected}): ${names}`] : []),
  ];
}

export const linksOf = ({ kind, runbook, url }: Notification): [label: string, url: string][] =>
  Object.entries({ Runbook: kind === 'resolved' ? null : runbook, Incident: url }).filter(
    (link): link is [string, string] => link[1] !== null,
  );
