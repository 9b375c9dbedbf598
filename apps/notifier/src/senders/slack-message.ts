import { SECOND } from '@batchwatch/clock';
import { type Notification, cut } from '@batchwatch/contracts';
import { groupBy } from '@batchwatch/runtime';
import type { IncomingWebhookSendArguments } from '@slack/webhook';
import type { Mail } from './sender.ts';
import { factsOf, headline, label, linksOf, tally } from './wording.ts';

type Block = NonNullable<IncomingWebhookSendArguments['blocks']>[number];
export type SlackBody = IncomingWebhookSendArguments;

export const SLACK_GAP = SECOND;
/** After a digest more is likely to follow, and is better gathered. */
const DIGEST_GAP = 3 * SECOND;
const SECTION_LENGTH = 3000;
/** For the text of all blocks together. Slack refuses a message somewhere above this. */
const MESSAGE_LENGTH = 10_000;
/** Up to this many are given in full. More become a digest of names. */
const IN_FULL = 8;
const DIGEST_GROUPS = 20;
/** A digest covers at least this many, if need be by counting those that it has no room to name. */
const LEAST_DIGEST = 100;
/** So many waiting are a flood, and all go into one digest. */
const FLOOD = 1000;

const escape = (text: string): string =>
  text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');

const fit = (escaped: string, length: number): string => cut(escaped, length).replace(/&\w*…$/, '…');

/** One message for as much of what is waiting as it can hold. */
export function slackMessage(waiting: Mail[]): { covers: Mail[]; gap: number; body: SlackBody } {
  const all = waiting.map(({ notification }) => notification);
  if (all.length <= IN_FULL) return { covers: waiting, gap: SLACK_GAP, body: inFull(all) };
  let room = MESSAGE_LENGTH;
  const named = all.filter(({ subject }) => (room -= escape(subject.name).length + 2) >= 0).length;
  const count = all.length >= FLOOD ? all.length : Math.max(named, LEAST_DIGEST);
  const sections = digest(all.slice(0, count));
  return {
    covers: waiting.slice(0, count),
    gap: count < all.length ? SLACK_GAP : DIGEST_GAP,
    body: bodyOf(sections, sections.map(plain)),
  };
}

export function inFull(notifications: Notification[]): SlackBody {
  const share = Math.floor(MESSAGE_LENGTH / notifications.length);
  const parts = notifications.map((notification) => {
    const links = linksOf(notification)
      .map(([title, url]) => `<${escape(url.replace(/[|\s]/g, encodeURIComponent))}|${title}>`)
      .filter((link) => link.length <= Math.min(share / 4, SECTION_LENGTH - 600))
      .join(' · ');
    const room = Math.min(SECTION_LENGTH, share - links.length);
    const [head, facts] = [escape(headline(notification)), factsOf(notification).map(escape)];
    const evidence = fit(
      escape(notification.message),
      Math.max(room / 3, room - [head, ...facts].join('\n').length - 1),
    );
    return { text: fit([head, evidence, ...facts].join('\n'), room), links };
  });
  return bodyOf(
    parts.map(({ text }) => text),
    parts.flatMap(({ text, links }): Block[] =>
      links
        ? [plain(text), { type: 'section', text: { type: 'mrkdwn', text: links, verbatim: true } }]
        : [plain(text)],
    ),
  );
}

const plain = (text: string): Block => ({
  type: 'section',
  text: { type: 'plain_text', text, emoji: false },
});

const bodyOf = (sections: string[], blocks: Block[]): SlackBody => ({
  // Slack reads markup in this fallback, and the zero-width space stops a bare @channel.
  text: fit(sections.join('\n').replaceAll('@', '@\u200b'), SECTION_LENGTH),
  blocks,
  unfurl_links: false,
  unfurl_media: false,
});

/** Each incident appears once, as it stands last, and open ones come first. */
function digest(notifications: Notification[]): string[] {
  const latest = [...new Map(notifications.map((one) => [one.incidentId, one])).values()];
  latest.sort((a, b) => Number(a.kind === 'resolved') - Number(b.kind === 'resolved'));
  const groups = [...groupBy(latest, label)];
  const others = groups.splice(DIGEST_GROUPS).flatMap(([, group]) => group);
  if (others.length > 0) groups.push(['Other', others]);
  let room = MESSAGE_LENGTH;
  const sections = groups.flatMap(([title, group]) => {
    const names = group
      .map(({ subject }) => escape(subject.name))
      .filter((name) => (room -= name.length + 2) >= 0);
    if (names.length < group.length) names.push(`${group.length - names.length} not named here`);
    return packed(`${escape(title)} (${group.length}): `, names);
  });
  return [`${tally(latest)}. \`batchwatch incidents\` lists all that are open.`, ...sections];
}

/** A list after its title, over as many sections as it takes. */
function packed(title: string, names: string[]): string[] {
  const sections = [title];
  for (const [index, name] of names.entries()) {
    const joined = sections.at(-1) + (index > 0 ? ', ' : '') + name;
    if (joined.length <= SECTION_LENGTH) sections[sections.length - 1] = joined;
    else sections.push(name);
  }
  return sections;
}
