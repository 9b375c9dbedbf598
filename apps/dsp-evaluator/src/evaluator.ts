import { MINUTE } from '@batchwatch/clock';
import type { Finding, Outgoing, PipelineAction, TaskSnapshot } from '@batchwatch/contracts';
import {
  Batcher,
  Context,
  type Entities,
  Errand,
  Leadership,
  Shelf,
  repeat,
  toNotifier,
} from '@batchwatch/runtime';
import { Inject, Injectable } from '@nestjs/common';
import { Definitions } from './definitions.ts';
import { Changes, Graph } from './graph/graph.ts';
import type { Node } from './graph/node.ts';
import { type PipelineMessage, pipelines } from './pipelines.ts';
import { Roles } from './roles.ts';
import { TaskMail } from './task-mail.ts';

/** Word of a changed definition is lost if the api's process dies just after storing it, and ours lives on. */
const REREAD_EVERY = MINUTE;
const ROLES_AT_ONCE = { embedded: 40, shared: 500 };

/** Feeds the graph, and stores and tells what has changed in it. */
@Injectable()
export class Evaluator {
  private readonly definitions: Definitions;
  private readonly nodes: Shelf<'nodes'>;
  private readonly shapes: Shelf<'shapes'>;
  private readonly taskMail: TaskMail;
  /** One at a time, so that an older state is never stored over a newer. */
  private readonly commits = new Batcher<void, void>(() => this.commit());
  private readonly readings = new Batcher<string[] | undefined, void>((names) => this.redefine(names));
  private readonly rereading: Errand;
  private unsent: Outgoing[] = [];
  private stopRereading: (() => Promise<void>) | undefined;

  constructor(
    @Inject(Context) private readonly context: Context,
    @Inject(Graph) private readonly graph: Graph,
    @Inject(pipelines) private readonly pipelines: Entities<unknown, PipelineMessage>,
    @Inject(Leadership) private readonly leadership: Leadership,
  ) {
    this.definitions = new Definitions(context);
    this.taskMail = new TaskMail(
      new Roles(context.bus.shared ? ROLES_AT_ONCE.shared : ROLES_AT_ONCE.embedded),
    );
    this.rereading = new Errand(context, 'apply the pipeline definitions', () =>
      this.readings.add(undefined),
    );
    this.nodes = new Shelf(context.store, 'nodes');
    this.shapes = new Shelf(context.store, 'shapes');
  }

  async onModuleInit(): Promise<void> {
    const { context, graph, rereading } = this;
    graph.restore(await this.nodes.load(), await this.shapes.load());
    await this.redefine([undefined]);
    context.onReload(() => void rereading.run());
    if (context.store.shared) this.stopRereading = repeat(context.clock, REREAD_EVERY, () => rereading.run());
  }

  async onModuleDestroy(): Promise<void> {
    await Promise.all([this.stopRereading?.(), this.rereading.stop()]);
  }

  take(snapshots: TaskSnapshot[]): Promise<void> {
    const passing: [Node, Finding][] = [];
    for (const snapshot of snapshots) {
      if (!snapshot.facts) {
        this.unsent.push(...toNotifier(snapshot.findings));
        continue;
      }
      this.graph.absorb(snapshot);
      for (const finding of snapshot.findings) passing.push([this.graph.nodes.get(snapshot.task)!, finding]);
    }
    // Open findings are told from the facts, and so again whenever their cause changes.
    const isOpen = ([{ facts }, { episode }]: [Node, Finding]): boolean =>
      facts.findings.some((open) => open.episode === episode);
    return this.settle(passing.filter((each) => !isOpen(each)));
  }

  async act(actions: PipelineAction[]): Promise<void> {
    const defined = actions.filter(({ type }) => type === 'defined').map(({ pipeline }) => pipeline);
    if (defined.length > 0) await this.readings.add(defined);
    const resolves = actions.filter((action) => action.type === 'resolve');
    for (const { pipeline, at } of resolves) this.graph.accept(pipeline, at);
    const told = this.pipelines.apply(resolves.map((message) => ({ key: message.pipeline, message })));
    await Promise.all([this.settle(), told]);
  }

  private async redefine(requests: (string[] | undefined)[]): Promise<void> {
    const names = requests.includes(undefined) ? undefined : (requests.flat() as string[]);
    if (await this.definitions.read(names)) this.graph.declare(this.definitions.all());
    await this.settle();
  }

  /** The graph is judged before this first waits, so nothing ever sees it half done. */
  private async settle(ended: [Node, Finding][] = []): Promise<void> {
    const { graph, context } = this;
    graph.refresh(context.clock.now());
    this.unsent = this.unsent.concat(
      this.taskMail.compose(graph.changes.touched, ended, context.clock.now()),
    );
    graph.changes.touched.clear();
    await context.clock.hold(this.commits.add());
  }

  private async commit(): Promise<void> {
    const { graph, context, unsent } = this;
    const { changes } = graph;
    [graph.changes, this.unsent] = [new Changes(), []];
    try {
      this.leadership.assertHeld();
      await Promise.all([
        context.publish(unsent),
        this.pipelines.apply([...changes.pipelines].map((key) => ({ key, message: { type: 'look' } }))),
        this.nodes.put([...changes.nodes].map((node) => [node.name, node.view()])),
        this.shapes.put(
          [...changes.shapes].map((name) => [name, graph.pipelines.get(name)?.blueprint.shape]),
        ),
      ]);
      this.leadership.assertHeld();
    } catch (error) {
      graph.changes.include(changes);
      this.unsent = unsent.concat(this.unsent);
      throw error;
    }
  }
}
