import type { Channel } from '@batchwatch/config';
import { type Notification, cut } from '@batchwatch/contracts';
import { discard, request, under } from './http.ts';
import type { Mail, Sender } from './sender.ts';
import { linksOf, titleOf } from './wording.ts';

/** PagerDuty takes 120 events a minute on one key. */
const GAP = 500;
const SUMMARY_LENGTH = 1024;

/** Events API v2. The incident's id is the key by which PagerDuty drops repeats. */
export function pagerDuty({ routingKey, apiUrl }: NonNullable<Channel['pagerDuty']>): Sender {
  const post = (path: string, event: object): Promise<void> =>
    request(under(apiUrl, path), JSON.stringify({ routing_key: routingKey, ...event })).then(discard);

  async function send({ notification, isAck }: Mail): Promise<void> {
    const { kind, reason, incidentId, severity } = notification;
    const act = (action: string, rest?: object): Promise<void> =>
      post('v2/enqueue', { event_action: action, dedup_key: incidentId, ...rest });
    const { payload, links } = detailsOf(notification);
    if (isAck) return act('acknowledge');
    if (kind === 'resolved') return act('resolve');
    // Nothing would ever resolve a notice, so it goes as a change, which pages nobody.
    if (kind === 'notice' && reason !== 'TEST') return post('v2/change/enqueue', { payload, links });
    await act('trigger', { payload: { ...payload, severity, class: reason }, links, client: 'Batchwatch' });
    if (kind === 'notice') await act('resolve');
  }

  return { showsAcks: true, compose: ([mail]) => ({ covers: [mail!], gap: GAP, send: () => send(mail!) }) };
}

function detailsOf(notification: Notification): { payload: object; links: object[] } {
  const { subject, message, since, affected, pipelines, owner } = notification;
  return {
    payload: {
      summary: cut(`${titleOf(notification)}. ${message}`, SUMMARY_LENGTH),
      source: cut(subject.name, 255),
      timestamp: since,
      custom_details: { message, affected, pipelines, owner },
    },
    links: linksOf(notification).map(([text, href]) => ({ text, href })),
  };
}
