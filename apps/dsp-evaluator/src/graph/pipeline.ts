import { type Config, type PipelineDefinition, runScheduleOf } from '@batchwatch/config';
import type { PipelineShape, TaskFacts } from '@batchwatch/contracts';
import { type Composed, reachedSteps } from '@batchwatch/graph';
import type { Node } from './node.ts';

/** A pipeline as one of the four sources describes it. */
export interface Blueprint {
  shape: PipelineShape;
  settings: Partial<PipelineDefinition>;
  composed?: Composed;
  /** Why its graph cannot be known. */
  mistake?: string;
}

/** A named part of the graph. */
export class Pipeline {
  readonly name: string;

  constructor(
    readonly blueprint: Blueprint,
    /** Inputs first. */
    readonly nodes: Node[],
    /** The Data Flow task that runs the others. */
    readonly runner: Node | undefined,
  ) {
    this.name = blueprint.shape.name;
  }

  /** Every task whose trouble is the pipeline's. */
  get members(): Node[] {
    return this.runner ? [...this.nodes, this.runner] : this.nodes;
  }

  /** What routes choose by, besides its name. */
  get audience(): string {
    const { owner, tags, severity } = this.blueprint.settings;
    return [owner, tags, severity].join();
  }

  /** The schedule that starts the pipeline as a whole: its Data Flow task's, or the one on which we run it. */
  slots(config: Config): TaskFacts['slots'] {
    const spec = runScheduleOf(this.blueprint.settings, config);
    return spec ? { timing: { spec }, owedAfter: 0, startWithin: 0 } : this.runner?.facts.slots;
  }

  /** The tasks that must run for the data to be whole, and those among them that none of the others consumes. */
  owed(): { owed: Node[]; outputs: Node[] } {
    const reached = this.reached();
    const owed = this.nodes.filter((node) => !node.facts.retired && (reached?.has(node) ?? true));
    const isOwed = new Set(owed);
    return { owed, outputs: owed.filter(({ consumers }) => !consumers.some((node) => isOwed.has(node))) };
  }

  /** A failure leads to its handler, but that makes no data: the branches of the last good runs count. */
  private reached(): Set<Node | undefined> | undefined {
    const { composed, shape } = this.blueprint;
    if (!composed || shape.transitions.length === 0) return undefined;
    const prefix = this.runner ? `${this.runner.name}-` : '';
    const ofStep = new Map(this.nodes.map((node) => [node.name.slice(prefix.length), node]));
    const statusOf = (step: string): string =>
      ofStep.get(step)?.runs.findLast(({ result, backfill }) => result === 'good' && !backfill)?.exitStatus ??
      'COMPLETED';
    return new Set([...reachedSteps(composed, statusOf)].map((step) => ofStep.get(step)));
  }
}
