import type { NodeView, PipelineShape, TaskSnapshot } from '@batchwatch/contracts';
import { describeCycle } from '@batchwatch/graph';
import { observedLinks, ofDataflow, ofLineage } from './blueprints.ts';
import { judge } from './judge.ts';
import { joinLinks } from './links.ts';
import { Node } from './node.ts';
import { regroup } from './overtakers.ts';
import { type Blueprint, Pipeline } from './pipeline.ts';
import { areSame, blockOf, rootsOf } from './roots.ts';

/** What has changed since it was last stored and told. */
export class Changes {
  /** To be stored. */
  readonly nodes = new Set<Node>();
  /** Their role or their findings' causes may have changed. */
  readonly touched = new Set<Node>();
  readonly pipelines = new Set<string>();
  readonly shapes = new Set<string>();

  /** Takes back changes that could not be stored. */
  include({ nodes, pipelines, shapes }: Changes): void {
    for (const node of nodes) this.nodes.add(node);
    for (const name of pipelines) this.pipelines.add(name);
    for (const name of shapes) this.shapes.add(name);
  }
}

const wiringOf = ({
  inputs,
  consumers,
  pipelines,
}: Pick<NodeView, 'inputs' | 'consumers' | 'pipelines'>): string =>
  JSON.stringify([inputs, consumers, pipelines]);

const sourcesOf = ({ facts }: Node): string =>
  facts.datasets || facts.composed ? JSON.stringify([facts.datasets, facts.composed, facts.retired]) : '';

/** Every pipeline's tasks as one graph, in memory. Only what a change touches is judged again. */
export class Graph {
  readonly nodes = new Map<string, Node>();
  pipelines = new Map<string, Pipeline>();
  changes = new Changes();
  private declared: Blueprint[] = [];
  private order: Node[] = [];
  private readonly stale = new Set<Node>();
  private mustRewire = true;
  private readonly wirings = new Map<string, string>();
  private readonly shapes = new Map<string, string>();

  restore(nodes: NodeView[], shapes: PipelineShape[]): void {
    for (const view of nodes) {
      const node = Node.restore(view);
      this.nodes.set(node.name, node);
      this.wirings.set(node.name, wiringOf(view));
      this.markStale(node, 0);
    }
    for (const shape of shapes) this.shapes.set(shape.name, JSON.stringify(shape));
  }

  /** The pipelines that people have written. Of two with one name, the first counts. */
  declare(blueprints: Blueprint[]): void {
    this.declared = blueprints;
    this.mustRewire = true;
  }

  absorb(snapshot: TaskSnapshot): void {
    const node = this.nodeOf(snapshot.task);
    const [sources, period] = [sourcesOf(node), node.period];
    const from = node.absorb(snapshot);
    this.mustRewire ||= sources !== sourcesOf(node);
    this.changes.nodes.add(node);
    for (const each of [node, ...node.consumers]) {
      this.markStale(each, from);
      if (period !== node.period) this.changes.nodes.add(each);
    }
  }

  accept(pipeline: string, until: number): void {
    for (const node of this.pipelines.get(pipeline)?.nodes ?? []) {
      node.acceptedUntil = Math.max(node.acceptedUntil, until);
      this.changes.nodes.add(node);
      this.markStale(node, 0);
    }
  }

  /** Brings every verdict up to date, inputs first. */
  refresh(now: number): void {
    if (this.mustRewire) this.rewire();
    const { stale, order, changes } = this;
    const first = [...stale].reduce((least, { rank }) => Math.min(least, rank), Infinity);
    const judged: Node[] = [];
    for (let rank = first; stale.size > 0; rank++) {
      const node = order[rank]!;
      if (!stale.delete(node)) continue;
      const changedFrom = judge(node);
      const roots = rootsOf(node);
      if (changedFrom < Infinity) changes.nodes.add(node);
      if (changedFrom < Infinity || !areSame(roots, node.roots))
        for (const consumer of node.consumers) this.markStale(consumer, changedFrom);
      Object.assign(node, { roots, staleFrom: Infinity });
      node.block = blockOf(node, now);
      judged.push(node);
      changes.touched.add(node);
      for (const { name, runner } of node.pipelines) {
        changes.pipelines.add(name);
        if (runner) changes.touched.add(runner);
      }
    }
    for (const { name } of regroup(judged).flatMap((node) => node.pipelines)) changes.pipelines.add(name);
    for (const node of judged) node.trim();
  }

  private markStale(node: Node, from: number): void {
    node.staleFrom = Math.min(node.staleFrom, from);
    this.stale.add(node);
  }

  private nodeOf(name: string): Node {
    const known = this.nodes.get(name);
    if (known) return known;
    const node = new Node(name);
    node.rank = this.order.push(node) - 1;
    this.nodes.set(name, node);
    return node;
  }

  private rewire(): void {
    this.mustRewire = false;
    const byName = [...this.nodes.values()].sort((a, b) => (a.name < b.name ? -1 : 1));
    const discovered = byName.flatMap(({ name, facts }) =>
      facts.composed && !facts.retired ? ofDataflow(name, facts.composed) : [],
    );
    const named = [
      ...new Map([...this.declared, ...discovered].reverse().map((each) => [each.shape.name, each])).values(),
    ];
    const { links, order, refused } = joinLinks(
      named.flatMap(({ shape }) => shape.links),
      observedLinks(byName),
    );

    for (const node of this.nodes.values()) Object.assign(node, { inputs: [], consumers: [], pipelines: [] });
    for (const link of links) {
      const [from, to] = [this.nodeOf(link.from), this.nodeOf(link.to)];
      to.inputs.push({ link, node: from });
      from.consumers.push(to);
    }
    this.order = [...new Set([...order, ...this.nodes.keys()])].map((name) => this.nodeOf(name));
    this.order.forEach((node, rank) => (node.rank = rank));

    const withCycles = named.map((blueprint) => {
      const broken = refused.find(({ link }) =>
        blueprint.shape.links.some(({ from, to }) => from === link.from && to === link.to),
      );
      return broken
        ? { ...blueprint, mistake: `with other pipelines it ${describeCycle(broken.cycle)}` }
        : blueprint;
    });
    this.enlist([
      ...withCycles,
      ...ofLineage(
        links.filter(({ observed }) => observed),
        named,
      ),
    ]);
    for (const node of this.order) {
      const wiring = wiringOf({
        inputs: node.inputs.map((input) => node.linkFrom(input)),
        consumers: node.consumers.map(({ name }) => name),
        pipelines: node.pipelines.map(({ name }) => name),
      });
      if (wiring === this.wirings.get(node.name)) continue;
      this.wirings.set(node.name, wiring);
      this.changes.nodes.add(node);
      this.markStale(node, 0);
    }
  }

  private enlist(blueprints: Blueprint[]): void {
    const before = this.pipelines;
    this.pipelines = new Map();
    for (const blueprint of blueprints.sort((a, b) => (a.shape.name < b.shape.name ? -1 : 1))) {
      const { name, tasks, runner } = blueprint.shape;
      const nodes = tasks.map((task) => this.nodeOf(task)).sort((a, b) => a.rank - b.rank);
      const pipeline = new Pipeline(blueprint, nodes, runner === undefined ? undefined : this.nodeOf(runner));
      for (const node of pipeline.members) node.pipelines.push(pipeline);
      this.pipelines.set(name, pipeline);
      if (before.get(name)?.blueprint === blueprint) continue;
      this.changes.pipelines.add(name);
      const shape = JSON.stringify(blueprint.shape);
      if (shape !== this.shapes.get(name)) this.changes.shapes.add(name);
      this.shapes.set(name, shape);
    }
    for (const name of this.shapes.keys()) {
      if (this.pipelines.has(name)) continue;
      this.shapes.delete(name);
      this.changes.shapes.add(name);
      this.changes.pipelines.add(name);
    }
  }
}
