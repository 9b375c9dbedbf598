import { type Config, type PipelineDefinition, deadlineOf, pipelineSchema } from '@batchwatch/config';
import { type Link, type PipelineShape, messageOf } from '@batchwatch/contracts';
import { shapeOf } from '@batchwatch/graph';
import { groupBy } from '@batchwatch/runtime';
import { scheduleFor } from '@batchwatch/schedule';
import type { Node } from './node.ts';
import type { Blueprint } from './pipeline.ts';

/** A definition that cannot be read becomes a pipeline that says so, and stops no other. */
function blueprintOf(
  named: Pick<PipelineShape, 'name' | 'origin' | 'runner'>,
  read: () => Partial<PipelineDefinition>,
): Blueprint {
  try {
    const settings = read();
    const { composed, ...shape } = shapeOf(settings, named.runner && `${named.runner}-`);
    return { shape: { ...named, ...shape }, settings, composed };
  } catch (error) {
    return {
      shape: { ...named, tasks: [], links: [], transitions: [] },
      settings: {},
      mistake: messageOf(error),
    };
  }
}

export const ofConfig = (definition: PipelineDefinition): Blueprint =>
  blueprintOf({ name: definition.name, origin: 'config' }, () => definition);

export function ofStored(name: string, posted: unknown, config: Config): Blueprint {
  const blueprint = blueprintOf({ name, origin: 'api' }, () => pipelineSchema.parse(posted));
  try {
    // It was checked by the rules of its day, and the rest of the pipeline can be judged without it.
    const spec = deadlineOf(blueprint.settings, config);
    if (spec) scheduleFor({ spec }).after(0);
    return blueprint;
  } catch (error) {
    return {
      ...blueprint,
      settings: { ...blueprint.settings, deadline: undefined },
      mistake: messageOf(error),
    };
  }
}

export const ofDataflow = (name: string, composed: string): Blueprint =>
  blueprintOf({ name, origin: 'dataflow', runner: name }, () => ({ composed }));

/** Past this, a dataset is a shared log and says nothing of who needs whom. */
const MAX_WRITERS = 50;

/** Whoever reads a dataset needs whoever writes it. */
export function observedLinks(nodes: Node[]): Link[] {
  const reporting = nodes.filter(({ facts }) => facts.datasets && !facts.retired);
  const writes = reporting.flatMap(({ name, facts }) =>
    facts.datasets!.outputs.map((dataset) => ({ name, dataset })),
  );
  const writers = groupBy(writes, ({ dataset }) => dataset);
  return reporting.flatMap(({ name: to, facts }) => {
    const lists = facts.datasets!.inputs.map((dataset) => writers.get(dataset) ?? []);
    const inputs = new Set(
      lists.flatMap((list) => (list.length > MAX_WRITERS ? [] : list.map(({ name }) => name))),
    );
    inputs.delete(to);
    return [...inputs].map((from): Link => ({ from, to, observed: true }));
  });
}

/** Tasks that datasets join are a pipeline, named after its first output, unless all are in other pipelines. */
export function ofLineage(links: Link[], others: Blueprint[]): Blueprint[] {
  const groupOf = new Map<string, string[]>();
  for (const { from, to } of links) {
    const [smaller, larger] = [from, to]
      .map((task) => groupOf.get(task) ?? groupOf.set(task, [task]).get(task)!)
      .sort((a, b) => a.length - b.length) as [string[], string[]];
    if (smaller === larger) continue;
    for (const task of smaller) groupOf.set(task, (larger.push(task), larger));
  }
  const declared = new Set(others.flatMap(({ shape }) => shape.tasks));
  const taken = new Set(others.map(({ shape }) => shape.name));
  return [...groupBy(links, ({ from }) => groupOf.get(from)!)]
    .filter(([tasks]) => tasks.some((task) => !declared.has(task)))
    .map(([tasks, links]) => {
      const consumed = new Set(links.map(({ from }) => from));
      const output = tasks.sort().find((task) => !consumed.has(task))!;
      const name = taken.has(output) ? `${output} (lineage)` : output;
      return { shape: { name, origin: 'lineage', tasks, links, transitions: [] }, settings: {} };
    });
}
