import type { Finding } from '@batchwatch/contracts';
import { type Episodes, type Problem, reconcile } from '@batchwatch/runtime';
import type { Explanation } from './causes.ts';
import { taintOf } from './graph/judge.ts';
import { spokenForBy } from './graph/overtakers.ts';
import type { Pipeline } from './graph/pipeline.ts';
import { affectedPipeline, impactOf } from './impact.ts';
import { type Graver, explainConcern, isQuiet } from './pipeline-causes.ts';
import type { Assessment, Concern } from './verdict/assess.ts';

export interface Alerts {
  episodes: Episodes;
  /** By episode. */
  explanations: Record<string, Explanation>;
}

interface Occasion {
  now: number;
  revision: number;
  acceptedUntil: number;
  resolution: string;
}

/** Brings a pipeline's own alerts up to date. Without an assessment, the pipeline is gone. */
export function alertsOf(
  before: Alerts,
  subject: { pipeline: Pipeline; assessment: Assessment } | undefined,
  { now, revision, acceptedUntil, resolution }: Occasion,
): { alerts: Alerts; findings: Finding[] } {
  const problems: Record<string, Problem> = {};
  const { concerns = {}, tainted = [] } = subject?.assessment ?? {};
  const isHistory = tainted.every((node) => taintOf(node)!.start <= node.facts.quietUntil);
  for (const [check, concern] of Object.entries<Concern>(concerns)) {
    if (check === 'incorrect' ? isHistory && !before.episodes.open.incorrect : concern.since <= acceptedUntil)
      continue;
    problems[check] = {
      ...concern,
      subject: { type: 'pipeline', name: subject!.pipeline.name },
      affected: [],
    };
  }
  // A missed deadline has ended once its data lands, even if the next is at risk already.
  const hasLanded =
    before.episodes.open.deadline?.reason === 'DEADLINE_MISSED' &&
    problems.deadline?.reason === 'DEADLINE_AT_RISK';
  const first = reconcile(
    before.episodes,
    hasLanded ? { ...problems, deadline: undefined } : problems,
    resolution,
  );
  const { episodes, findings: opened } = reconcile(first.episodes, problems, resolution);
  const changed = [...first.findings, ...opened];
  const pipelines =
    subject && (changed[0] || Object.keys(problems)[0]) ? [affectedPipeline(subject.pipeline)] : [];
  const findings = changed
    .filter((finding) => finding.resolution !== null)
    .map((finding): Finding => ({
      ...finding,
      ...before.explanations[finding.episode],
      pipelines,
      revision,
    }));

  const explanations: Alerts['explanations'] = {};
  const graver: Graver = { heldUntil: 0 };
  for (const [check, finding] of Object.entries(episodes.open)) {
    // A deadline that has just been missed is news, whatever time its forecast had been given.
    const isNewMiss = finding.reason === 'DEADLINE_MISSED' && changed.includes(finding);
    const last = isNewMiss ? undefined : before.explanations[finding.episode];
    const explanation = explainConcern(
      subject!,
      { finding, since: problems[check]!.since, last },
      graver,
      now,
    );
    explanations[finding.episode] = explanation;
    graver.heldUntil = Math.max(graver.heldUntil, explanation.holdUntil ?? 0);
    if (!isQuiet(explanation, now)) graver.finding ??= finding;
    if (!changed.includes(finding) && JSON.stringify(explanation) === JSON.stringify(last)) continue;
    const spoilt = check === 'incorrect' && tainted[0] ? spokenForBy(tainted[0]) : undefined;
    const impact = spoilt ? impactOf(...spoilt) : { pipelines };
    findings.push({ ...finding, ...impact, ...explanation, revision });
  }
  return { alerts: { episodes, explanations }, findings };
}
