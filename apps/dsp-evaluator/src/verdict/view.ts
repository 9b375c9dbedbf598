import { isoTime } from '@batchwatch/clock';
import type { PipelineView, Stability } from '@batchwatch/contracts';
import type { Pipeline } from '../graph/pipeline.ts';
import type { Assessment } from './assess.ts';
import { isMet } from './deadlines.ts';
import { pathTo } from './forecast.ts';

const HISTORY_KEPT = 100;
const REASON_LENGTH = 300;
const PATH_SHOWN = 200;

export function viewOf(
  pipeline: Pipeline,
  assessment: Assessment,
  before: PipelineView | undefined,
  now: number,
): PipelineView {
  const { state, reasons, forecast, deadlines } = assessment;
  const history = before?.history ?? [];
  const [last] = history;
  const entry = {
    at: isoTime(now),
    state,
    reason: reasons[0]?.slice(0, REASON_LENGTH).toWellFormed() ?? null,
  };
  // Every run takes a pipeline from fresh to updating and back, which would crowd out what matters.
  const isStable = (each: Stability['state'] | undefined): boolean => each === 'fresh' || each === 'updating';
  const isNews = isStable(state) ? !isStable(last?.state) : state !== last?.state;
  return {
    stability: {
      featureName: pipeline.name,
      stable: isStable(state),
      updatedTill: isoTime(assessment.updatedTill),
      nextUpdate: isoTime(assessment.nextUpdate),
      failedTasks: assessment.failing.map(({ name }) => name).sort(),
      state,
      expectedAt: isoTime(forecast?.isGuess ? undefined : forecast?.landsAt),
      reasons,
      since: isNews ? entry.at : (last?.at ?? null),
      nextDeadline: isoTime(assessment.nextDeadline),
      atRisk: (assessment.slack ?? 0) < 0,
      onTimeRate: deadlines.length > 0 ? deadlines.filter(isMet).length / deadlines.length : null,
      owner: pipeline.blueprint.settings.owner ?? null,
    },
    leastLeft: forecast?.left ?? 0,
    criticalPath: pathTo(forecast)
      .slice(0, PATH_SHOWN)
      .map(({ node }) => node.name),
    deadlines: deadlines.map(({ due, landedAt }) => ({ due: isoTime(due), landedAt: isoTime(landedAt) })),
    history: isNews ? [entry, ...history].slice(0, HISTORY_KEPT) : history,
  };
}
