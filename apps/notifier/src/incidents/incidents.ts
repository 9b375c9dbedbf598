import { SECOND, isoTime } from '@batchwatch/clock';
import { type Incident, type Outgoing, incidentChange } from '@batchwatch/contracts';
import type { Context, Decision, Entity } from '@batchwatch/runtime';
import type { PostOffice } from '../delivery/post-office.ts';
import type { Mail } from '../senders/sender.ts';
import type { Windows } from '../windows.ts';
import { News, type Setting } from './news.ts';
import { type IncidentMessage, type IncidentState, UNHEARD, absorbed } from './state.ts';
import { incidentOf, notificationOf } from './views.ts';

const REPOST_AFTER = SECOND;

export function incidents(
  context: Context,
  postOffice: PostOffice,
  windows: Windows,
): Entity<IncidentState, IncidentMessage, Mail[]> {
  return {
    kind: 'incidents',
    decide(before = UNHEARD, message, { now }) {
      const setting = { config: context.config, windows: windows.at(now), now };
      if (message.type === 'wake') return decide(before, setting);
      if (message.type === 'unknown') return decide({ ...before, repostAt: now + REPOST_AFTER }, setting);
      return decide(absorbed(before, message, now), setting);
    },
    present({ view, explains, isListed, finding }) {
      const listedAt = view && isListed ? finding?.since : undefined;
      const troubleAt = view?.status === 'open' ? listedAt : undefined;
      return { view: view && { ...view, explains }, listedAt, troubleAt };
    },
    async perform(mail) {
      await postOffice.post(mail);
      return { type: 'posted', ids: mail.map(({ notification }) => notification.id) };
    },
  };
}

function decide(before: IncidentState, setting: Setting): Decision<IncidentState, Mail[]> {
  const { finding } = before;
  if (!finding) return { state: before, reason: 'only its consequences are known' };
  const { config, now } = setting;
  const { state, pieces, wakeAt } = new News(before, finding, setting);
  const publish: Outgoing[] = [];
  for (const piece of pieces) {
    // Replicas' clocks differ, and mailboxes are in order of time.
    Object.assign(state, { count: state.count + 1, lastAt: Math.max(state.lastAt, now) });
    const notification = notificationOf(state, finding, piece, config);
    state.unposted = [...state.unposted, { notification, isAck: piece.isAck, isHarm: piece.isHarm }];
    if (!piece.isAck) publish.push({ topic: 'notifications', item: notification });
  }

  const isHeld = finding.cause !== undefined || state.isDropped || (finding.holdUntil ?? 0) > now;
  const isShown = state.view ?? (!finding.notice && (state.isListed || (state.isDamped && !isHeld)));
  const view = isShown ? incidentOf(state, finding, config) : undefined;
  if (view && JSON.stringify(view) !== JSON.stringify(state.view)) {
    state.view = { ...view, version: view.version + 1 };
    publish.push(changeOf(state.view, now));
  }

  // Each posting holds all that is unposted, so no notification can overtake an earlier one.
  const mustPost = pieces.length > 0 || (state.repostAt ?? Infinity) <= now;
  if (mustPost) state.repostAt = null;
  return {
    state: JSON.stringify(state) === JSON.stringify(before) ? before : state,
    reason: pieces.map(({ kind }) => kind).join(' and ') || 'nothing new to tell',
    publish,
    effects: mustPost && state.unposted.length > 0 ? [state.unposted] : [],
    wakeAt: state.repostAt === null ? wakeAt : Math.min(state.repostAt, wakeAt ?? Infinity),
  };
}

const changeOf = (view: Incident, now: number): Outgoing => ({
  topic: 'incidentChanges',
  item: incidentChange.parse({ ...view, changedAt: isoTime(now) }),
});
