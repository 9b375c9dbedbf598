import { isoTime } from '@batchwatch/clock';
import type { BatchAction, ProgressNote, Views } from '@batchwatch/contracts';
import { type Episodes, type Moment, NO_EPISODES, type Unknown, type Wake } from '@batchwatch/runtime';
import type { CampaignCounts, CampaignScope } from '@batchwatch/warehouse';
import { type Counting, NEVER_COUNTED, NOTHING, failed, noted, succeeded } from './counting.ts';
import { alertsView } from './wording.ts';

/** A transactional campaign: contacts enter one by one, and each is owed an outcome within a limit. */
export interface CampaignState {
  firstReceivedAt: number;
  counting: Counting;
  counts: CampaignCounts;
  scope: CampaignScope;
  episodes: Episodes;
  resolved: BatchAction | null;
}

export type CampaignMessage =
  ProgressNote | BatchAction | { type: 'counted'; scope: CampaignScope; counts: CampaignCounts };

export type AnyMessage = CampaignMessage | Wake | Unknown<CampaignScope>;

export function newCampaign({ key, now }: Moment): CampaignState {
  return {
    firstReceivedAt: now,
    counting: NEVER_COUNTED,
    counts: {
      entered: 0,
      sent: 0,
      notSent: 0,
      waiting: 0,
      overdue: 0,
      oldestWaitingAt: null,
      nextWaitingAt: null,
      latency: null,
    },
    scope: { campaignId: key, from: now, overdueBefore: 0, waivedUntil: null },
    episodes: NO_EPISODES,
    resolved: null,
  };
}

export function absorbed(state: CampaignState, message: AnyMessage, now: number): CampaignState {
  const { counting } = state;
  switch (message.type) {
    case 'progress':
      return { ...state, counting: noted(counting, message, now) };
    case 'batch-action': {
      const isLatest =
        message.action === 'resolve' && message.receivedAt >= (state.resolved?.receivedAt ?? 0);
      return {
        ...state,
        resolved: isLatest ? message : state.resolved,
        counting: noted(counting, NOTHING, now),
      };
    }
    case 'counted':
      return { ...state, counts: message.counts, scope: message.scope, counting: succeeded(counting, now) };
    case 'unknown':
      return { ...state, counting: failed(counting, message.error, now) };
    case 'wake':
      return state;
  }
}

export function viewOf({ counts, counting, scope, episodes, resolved }: CampaignState): Views['campaigns'] {
  const { entered, sent, notSent, waiting, overdue, latency } = counts;
  return {
    campaign: {
      campaignId: scope.campaignId,
      status: overdue > 0 ? 'overdue' : 'ok',
      since: isoTime(scope.from),
      entered,
      sent,
      notSent,
      waiting,
      overdue,
      latencyMs: latency,
      countedAt: isoTime(counting.countedAt),
      ...alertsView(episodes, resolved),
    },
    scope,
  };
}
