import { type AffectedPipeline, type Finding, type Severity, severity } from '@batchwatch/contracts';
import { shapeOf } from '@batchwatch/graph';
import type { Config } from './schema.ts';
import { taskSettings } from './task-settings.ts';

/** What routes and silences choose by. */
export interface Labels {
  name: string;
  kind: Finding['subject']['type'];
  reason: string;
  severity: Severity;
  owner: string | null;
  tags: string[];
  runbook: string | null;
  pipelines: AffectedPipeline[];
}

type Trouble = Pick<Finding, 'subject' | 'reason' | 'pipelines' | 'notice'>;

/** A task's own labels come first. Where it has none, those that all the pipelines it harms share stand in. */
export function labelsOf(config: Config, { subject, reason, pipelines = [], notice }: Trouble): Labels {
  const own = subject.type === 'task' ? [taskSettings(config, subject.name)] : [];
  const sources = [...own, ...pipelines];
  const gravest = severity.options.find((level) => sources.some((source) => source.severity === level));
  const cap = notice ? 'info' : reason === 'DEADLINE_AT_RISK' ? 'warning' : 'critical';
  const [first] = pipelines;
  const owner = pipelines.every((each) => each.owner === first?.owner) ? first?.owner : undefined;
  const tags = first?.tags?.filter((tag) => pipelines.every((each) => each.tags?.includes(tag)));
  return {
    name: subject.name,
    kind: subject.type,
    reason,
    severity: severity.options.findLast((level) => level === gravest || level === cap) ?? cap,
    owner: own[0]?.owner ?? owner ?? null,
    tags: own[0]?.tags ?? tags ?? [],
    runbook: sources.find((source) => source.runbook)?.runbook ?? null,
    pipelines,
  };
}

/** The config's pipelines that hold this task or anything built from it. */
export function pipelinesAfter(config: Config, task: string): Config['pipelines'] {
  const shapes = config.pipelines.map((pipeline) => shapeOf(pipeline));
  const consumers = new Map<string, string[]>();
  for (const { from, to } of shapes.flatMap(({ links }) => links))
    if (!consumers.get(from)?.push(to)) consumers.set(from, [to]);
  const reached = new Set([task]);
  for (const input of reached) for (const consumer of consumers.get(input) ?? []) reached.add(consumer);
  return config.pipelines.filter((_, index) => shapes[index]?.tasks.some((name) => reached.has(name)));
}
