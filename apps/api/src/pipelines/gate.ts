import { setTimeout as sleep } from 'node:timers/promises';
import { isoTime, SECOND } from '@batchwatch/clock';
import { name as validName, type NodeView } from '@batchwatch/contracts';
import { describeFault, offerOf, roundOf } from '@batchwatch/graph';
import { Context } from '@batchwatch/runtime';
import { Controller, Inject, Param, Query } from '@nestjs/common';
import { z } from 'zod';
import { Route } from '../route.ts';
import { noSuch } from '../tasks/names.ts';
import { catchingUp } from './catching-up.ts';
import { PIPELINE, pipelineView, stabilityNow, viewsByKey } from './lookup.ts';

/** It is a real caller that waits, so these are real times. Pub/Sub's horizon trails by several seconds a service. */
const PATIENCE = { embedded: 3 * SECOND, shared: 30 * SECOND };
const LONGEST_PAUSE = 250;
const BEHIND = 'Batchwatch has not yet judged all that has happened, and cannot tell how the data is.';

const query = z.strictObject({
  task: validName.optional().describe("Ask only whether this task's inputs are good"),
});

const gate = z.object({
  pipeline: z.string(),
  task: z.string().nullable(),
  open: z.boolean().describe('It is safe to go ahead'),
  reasons: z.array(z.string()).describe('Why it is not'),
  checkedAt: z.iso.datetime(),
});
export type Gate = z.infer<typeof gate>;

/** Why not to go ahead, or undefined if that is not known yet. */
type Objections = string[] | undefined;

/** Each of the tasks is in the graph, and none has a deadline that has passed unjudged. */
const areJudged = (tasks: string[], nodes: Map<string, NodeView>, time: number): boolean =>
  tasks.every((task) => nodes.has(task) && (nodes.get(task)?.deadline ?? Infinity) >= time);

async function againstPipeline(
  context: Context,
  name: string,
  tasks: string[],
  time: number,
): Promise<Objections> {
  const nodes = await viewsByKey(context, 'nodes', tasks);
  const { stable, state, reasons, nextDeadline } = stabilityNow(
    context,
    await pipelineView(context, 'pipelines', name),
  );
  if (!stable) return reasons.length > 0 ? reasons : [`${name} is ${state}.`];
  const isOverdue = nextDeadline !== null && Date.parse(nextDeadline) < time;
  return !isOverdue && areJudged(tasks, nodes, time) ? [] : undefined;
}

async function againstTask(context: Context, task: string, time: number): Promise<Objections> {
  const node = await context.views.read('nodes', task);
  if (!node) return undefined;
  const names = node.inputs.map(({ from }) => from);
  const inputs = await viewsByKey(context, 'nodes', names);
  const now = context.clock.now();
  const roundFrom = roundOf(node, [...inputs.values()], now);
  const faults = node.inputs.flatMap((link) => {
    const input = inputs.get(link.from);
    if (input?.status === 'UNKNOWN') return `${link.from} cannot be seen at present.`;
    const why = input && offerOf(input, link, now, roundFrom).why;
    return why ? `${describeFault({ input: link.from, why }, 'present')}.` : [];
  });
  return faults.length > 0 || areJudged(names, inputs, time) ? faults : undefined;
}

@Controller()
export class GateController {
  constructor(@Inject(Context) private readonly context: Context) {}

  @Route({
    method: 'GET',
    path: `${PIPELINE}/gate`,
    summary: "Whether a pipeline is stable, or one task's inputs are good, counting every event so far",
    role: 'read',
    query,
    answer: gate,
  })
  async gate(@Param('name') pipeline: string, @Query() { task }: z.output<typeof query>): Promise<Gate> {
    const { context } = this;
    const time = context.clock.now();
    const isDone = await catchingUp(context, ['task-stability', 'dsp-evaluator']);
    const giveUpAt = performance.now() + PATIENCE[context.bus.shared ? 'shared' : 'embedded'];
    let objections: Objections;
    for (let pause = 5; ; pause = Math.min(2 * pause, LONGEST_PAUSE)) {
      if (await isDone()) objections = await this.objections(pipeline, task, time);
      if (objections || performance.now() >= giveUpAt) break;
      await sleep(pause);
    }
    const reasons = objections ?? [BEHIND];
    return { pipeline, task: task ?? null, open: reasons.length === 0, reasons, checkedAt: isoTime(time) };
  }

  private async objections(pipeline: string, task: string | undefined, time: number): Promise<Objections> {
    const { tasks } = await pipelineView(this.context, 'shapes', pipeline);
    if (task === undefined) return againstPipeline(this.context, pipeline, tasks, time);
    if (!tasks.includes(task)) noSuch(`task of ${pipeline} named`, task, tasks);
    return againstTask(this.context, task, time);
  }
}
