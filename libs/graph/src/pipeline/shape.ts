import { InputError, type Link, MAX_NAME_LENGTH, type PipelineShape } from '@batchwatch/contracts';
import type { Composed } from '../composed.ts';
import { graphOf } from '../composed/graph.ts';
import { parseComposed } from '../composed/parse.ts';
import { cycleAmong, describeCycle } from './cycles.ts';
import { alwaysBefore } from './routing.ts';

const MAX_PIPELINE_TASKS = 10_000;
const MAX_PIPELINE_LINKS = 50_000;

export interface TreeNode {
  name: string;
  childrenTaskNodes?: TreeNode[] | null;
  seat?: string | null;
}

export interface Definition {
  needs?: Record<string, string[]>;
  tree?: TreeNode[];
  composed?: string;
  lookups?: string[];
  mayBeRunning?: string[];
}

export type Shape = Pick<PipelineShape, 'tasks' | 'links' | 'transitions'> & { composed?: Composed };

const shapes = new WeakMap<Definition, Shape>();

/** The graph that a definition describes. `prefix` goes before each step's name, as in Data Flow's children. */
export function shapeOf(definition: Definition, prefix = ''): Shape {
  const known = shapes.get(definition);
  if (known) return known;
  const { needs, tree, composed, lookups, mayBeRunning } = definition;
  const shape =
    composed === undefined
      ? ofNeeds(needs ? Object.entries(needs) : flattened(tree ?? []))
      : ofComposed(parseComposed(composed), prefix);
  refuseUnfit(shape);
  const [isLookup, mayRun] = [new Set(lookups), new Set(mayBeRunning)];
  for (const link of shape.links) {
    if (isLookup.has(link.from)) link.lookup = true;
    if (mayRun.has(link.from)) link.mayBeRunning = true;
  }
  shapes.set(definition, shape);
  return shape;
}

function refuseUnfit({ tasks, links, transitions }: Shape): void {
  const inputs = links.length + transitions.length;
  if (tasks.length === 0) throw new InputError('names no task');
  if (tasks.length > MAX_PIPELINE_TASKS || inputs > MAX_PIPELINE_LINKS) {
    throw new InputError(
      `has ${tasks.length} tasks and ${inputs} inputs. The limits are ${MAX_PIPELINE_TASKS} and ${MAX_PIPELINE_LINKS}`,
    );
  }
  if (tasks.some((task) => task.length > MAX_NAME_LENGTH))
    throw new InputError(`has a name that is longer than ${MAX_NAME_LENGTH} characters`);
  const cycle = cycleAmong(links);
  if (cycle) throw new InputError(describeCycle(cycle));
}

/** A task may stand in a tree many times, with some of its inputs in each place. */
function flattened(tree: TreeNode[]): [string, string[]][] {
  const nodes = [...tree];
  for (const { childrenTaskNodes } of nodes) for (const child of childrenTaskNodes ?? []) nodes.push(child);
  return nodes.map(({ name, childrenTaskNodes }) => [name, childrenTaskNodes?.map(({ name }) => name) ?? []]);
}

function ofNeeds(needs: [string, string[]][]): Shape {
  const links = needs.flatMap(([to, inputs]) =>
    inputs.map((from) => [`${from}\n${to}`, { from, to }] as const),
  );
  return {
    tasks: [...new Set(needs.flatMap(([task, inputs]) => [...inputs, task]))],
    links: [...new Map(links).values()],
    transitions: [],
  };
}

function ofComposed(composed: Composed, prefix: string): Shape {
  const { steps, edges } = graphOf(composed);
  const certain = alwaysBefore(composed);
  const named = (step: string): string => (step === '$END' || step === '$FAIL' ? step : prefix + step);
  const linkOf = (from: string, to: string): Link => ({
    from: named(from),
    to: named(to),
    ...(certain.get(to)?.has(from) === false && { conditional: true }),
  });
  return {
    composed,
    tasks: steps.map(named),
    links: edges.flatMap(([from, to, on]) => (on === undefined ? linkOf(from, to) : [])),
    transitions: edges.flatMap(([from, to, on]) =>
      on === undefined ? [] : { from: named(from), to: named(to), on },
    ),
  };
}
