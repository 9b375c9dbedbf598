import { type Amount, type BatchLimits, matches } from '@batchwatch/config';
import type { Context, Gap } from '@batchwatch/runtime';

export type Limits = BatchLimits & { timezone: string; gaps: Gap[] };

/** The defaults, overlaid with each campaign pattern that fits, in the order written. */
export function limitsFor({ config, presence }: Context, campaignId: string): Limits {
  const { batches, timezone } = config;
  const overrides = batches.campaigns.filter(({ match }) => matches(match, campaignId));
  return Object.assign({ timezone, gaps: presence.gaps }, batches, ...overrides) as Limits;
}

/** The most contacts that an amount allows, in a run of `total`. */
export function allowance(amount: Amount, total: number): number {
  // The nudge keeps 0.57% of 10,000 from rounding down to 56.
  return 'count' in amount ? amount.count : Math.floor((amount.percent * total) / 100 + 1e-9);
}

export const describeAmount = (amount: Amount): string =>
  'count' in amount ? `${amount.count}` : `${amount.percent}%`;
