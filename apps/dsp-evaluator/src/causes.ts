import { MINUTE, SECOND } from '@batchwatch/clock';
import { CAMPAIGN_PREFIX, type Finding, type JudgedRun } from '@batchwatch/contracts';
import { lastFinished, openRun } from './graph/judge.ts';
import type { Node, Root } from './graph/node.ts';
import { episodeOf, ownTrouble } from './graph/roots.ts';

export type Explanation = Pick<Finding, 'cause' | 'holdUntil'>;

/** Once a cause has cleared, what it broke has this long to be run again before it alerts by itself. */
export const GRACE = 30 * MINUTE;

/** An expired batch run alerts as such. */
const isCampaign = ({ name }: Node): boolean => name.startsWith(CAMPAIGN_PREFIX);

/** The first of these that people have been told of. */
export function announced(roots: Pick<Root, 'node' | 'episode'>[]): Finding['cause'] {
  const root = roots.find(({ episode }) => episode);
  return root && { name: root.node.name, episode: isCampaign(root.node) ? undefined : root.episode };
}

/** A run that is still in time has its limit among the task's deadlines to come. */
const stuckRun = ({ runs, deadline }: Node): JudgedRun | undefined =>
  runs.findLast(({ result, overdueAt = 0 }) => result === 'running' && overdueAt < (deadline ?? Infinity));

const afterGrace = (node: Node, clearedAt: number): Explanation => ({
  holdUntil: Math.max(clearedAt + GRACE, openRun(node)?.overdueAt ?? 0),
});

/** Why a task's finding is not its own, or should wait. */
export function explain(node: Node, finding: Finding): Explanation {
  if (finding.notice || finding.reason === 'UNKNOWN') return {};
  if (isCampaign(node) && finding.reason === 'TASK_FAILURE') return { cause: { name: node.name } };
  const { block } = node;
  if (!block || finding.since < block.from) return byStep(node);

  if (finding.reason === 'NOT_STARTED') {
    const cause = announced(node.roots) ?? (node.roots[0] && { name: node.roots[0].node.name });
    if (cause) return { cause };
    // The task is about to learn that this slot is excused.
    return finding.since <= (block.until ?? 0) ? { holdUntil: (block.until ?? 0) + SECOND } : {};
  }
  const run = finding.reason === 'STUCK' ? stuckRun(node) : lastFinished(node);
  if (!run?.fault || run.fault.why === 'unseen' || run.start > (block.until ?? Infinity)) return {};
  const cause = announced(node.roots);
  if (cause) return { cause };
  return block.until === undefined ? {} : afterGrace(node, block.until);
}

/** A composed task fails or hangs because one of its steps does. */
function byStep(runner: Node): Explanation {
  const from = runner.facts.trouble?.from ?? Infinity;
  const steps = runner.pipelines.flatMap((pipeline) => (pipeline.runner === runner ? pipeline.nodes : []));
  const troubled = steps.filter(({ runs }) =>
    runs.some(({ start, result }) => start >= from && result !== 'good'),
  );
  const cause = announced(troubled.filter(ownTrouble).map((node) => ({ node, episode: episodeOf(node) })));
  if (cause) return { cause };
  const mended = troubled.map(lastFinished).find((run) => run?.result === 'good' && run.start >= from);
  return mended?.end && (lastFinished(runner)?.end ?? Infinity) < mended.end
    ? afterGrace(runner, mended.end)
    : {};
}

/** Whether one of these tasks, or one upstream, had a deadline by this time and has not said how that went. */
export function awaitsWord(nodes: Node[], time: number): boolean {
  const upstream = new Set(nodes);
  for (const { deadline, inputs } of upstream) {
    if ((deadline ?? Infinity) <= time) return true;
    for (const input of inputs) upstream.add(input.node);
  }
  return false;
}
