import { isoTime } from '@batchwatch/clock';
import { type AffectedPipeline, type Finding, PIPELINES_TOLD } from '@batchwatch/contracts';
import { groupBy } from '@batchwatch/runtime';
import type { Node } from './graph/node.ts';
import type { Pipeline } from './graph/pipeline.ts';
import { updatedTillOf } from './verdict/assess.ts';

const NAMES_TOLD = 1000;

/** The tasks themselves, and all that lies downstream. */
export function reachOf(...nodes: Node[]): Node[] {
  const reach = new Set(nodes);
  for (const { consumers } of reach) for (const consumer of consumers) reach.add(consumer);
  return [...reach];
}

export function affectedPipeline(pipeline: Pipeline): AffectedPipeline {
  const { owner, tags, severity, runbook } = pipeline.blueprint.settings;
  const updatedTill = isoTime(updatedTillOf(pipeline.owed().outputs));
  return { name: pipeline.name, updatedTill, owner, tags, severity, runbook };
}

/** Routes choose by these, so of too many, one of each owner, tags and severity comes first. */
function sampleOf(pipelines: Pipeline[]): Pipeline[] {
  if (pipelines.length <= PIPELINES_TOLD) return pipelines;
  const alike = groupBy(pipelines, ({ audience }) => audience);
  const firsts = [...alike.values()].map(([first]) => first!);
  return [...new Set([...firsts, ...pipelines])].slice(0, PIPELINES_TOLD);
}

/** What trouble with a task touches, and with any others that share it. */
export function impactOf(...nodes: Node[]): Pick<Finding, 'affected' | 'pipelines'> {
  const reach = reachOf(...nodes);
  const pipelines = [...new Set(reach.flatMap((each) => each.pipelines))];
  return {
    affected: [...new Set([...pipelines, ...reach.slice(1)].map(({ name }) => name))].slice(0, NAMES_TOLD),
    pipelines: sampleOf(pipelines).map(affectedPipeline),
  };
}
