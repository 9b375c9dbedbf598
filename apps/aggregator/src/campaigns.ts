import { DAY, formatDuration } from '@batchwatch/clock';
import { byWhom } from '@batchwatch/contracts';
import {
  Batcher,
  type Context,
  type Decision,
  type Entity,
  type Moment,
  type Problem,
  reconcile,
  toNotifier,
  troubleAt,
} from '@batchwatch/runtime';
import type { CampaignCounts, CampaignScope, Warehouse } from '@batchwatch/warehouse';
import {
  type AnyMessage,
  type CampaignMessage,
  type CampaignState,
  absorbed,
  newCampaign,
  viewOf,
} from './campaign-state.ts';
import { NOTHING, lastingFailure, nextCountAt, started } from './counting.ts';
import { limitsFor } from './limits.ts';
import { contacts } from './wording.ts';

const REPORTED_PERIOD = DAY;

export function campaigns(context: Context): Entity<CampaignState, CampaignMessage, CampaignScope> {
  const { warehouse } = context;
  const counter = new Batcher<CampaignScope, CampaignCounts>((scopes) => warehouse.countCampaigns(scopes));
  return {
    kind: 'campaigns',
    evidenceFrom: ['collector', 'aggregator'],
    decide(state, message, moment) {
      const { outcomeWithin } = limitsFor(context, moment.key);
      return decide(
        absorbed(state ?? newCampaign(moment), message, moment.now),
        message,
        moment,
        outcomeWithin,
        warehouse.pace,
      );
    },
    present: (state) => ({
      view: viewOf(state),
      listedAt: state.firstReceivedAt,
      troubleAt: troubleAt(state.episodes),
    }),
    perform: async (scope) => ({ type: 'counted', scope, counts: await counter.add(scope) }),
  };
}

function decide(
  state: CampaignState,
  message: AnyMessage,
  { key, now, readUpTo }: Moment,
  limit: number,
  pace: Warehouse['pace'],
): Decision<CampaignState, CampaignScope> {
  const { counting, counts, resolved } = state;
  const byHand =
    resolved && state.episodes.open.overdue && resolved.receivedAt >= state.episodes.open.overdue.since;
  const resolution = byHand ? byWhom('Resolved', resolved) : 'No contact is overdue.';
  const { episodes, findings } = reconcile(state.episodes, problemsOf(state, limit, now), resolution);

  const uncounted = counting.uncounted ?? NOTHING;
  const nextOverdueAt = Math.min(counts.nextWaitingAt ?? Infinity, uncounted.firstReceivedAt) + limit;
  const isDue = nextOverdueAt <= readUpTo;
  const couldChange = counts.overdue > 0 ? uncounted.sent + uncounted.notSent >= counts.overdue : isDue;
  const urgency = message.type === 'batch-action' ? 'verdict' : couldChange ? 'soon' : 'routine';
  const countAt = counting.uncounted || isDue ? nextCountAt(counting, urgency, pace) : undefined;

  const decision = {
    publish: toNotifier(findings),
    reason: `${contacts(counts.waiting)} waiting, ${counts.overdue} overdue`,
    deadline: isDue || nextOverdueAt > NOTHING.firstReceivedAt ? undefined : nextOverdueAt,
  };
  if (countAt === undefined || countAt > now)
    return { ...decision, state: { ...state, episodes }, wakeAt: countAt };
  const scope = {
    campaignId: key,
    // A contact that is still waiting never ages out of the count.
    from: Math.min(now - REPORTED_PERIOD, counts.oldestWaitingAt ?? Infinity, uncounted.firstReceivedAt),
    overdueBefore: Math.max(readUpTo - limit, state.scope.overdueBefore),
    waivedUntil: resolved && resolved.receivedAt - limit,
  };
  return { ...decision, state: { ...state, episodes, counting: started(counting, now) }, effects: [scope] };
}

function problemsOf(
  { counts, counting, scope }: CampaignState,
  limit: number,
  now: number,
): Record<string, Problem | undefined> {
  const about = { subject: { type: 'campaign' as const, name: scope.campaignId }, affected: [] };
  const failure = lastingFailure(counting);
  const since = (counts.oldestWaitingAt ?? now) + limit;
  const message = `${contacts(counts.overdue)} had no outcome within ${formatDuration(limit)}.`;
  return {
    overdue: counts.overdue > 0 ? { ...about, reason: 'OVERDUE', message, since } : undefined,
    count: failure
      ? { ...about, reason: 'UNKNOWN', message: `The campaign cannot be counted: ${failure}`, since: now }
      : undefined,
  };
}
