import { pipelineChange, pipelineState, type Stability, stability } from '@batchwatch/contracts';
import { Context } from '@batchwatch/runtime';
import { Controller, Inject, Param, Query, Req } from '@nestjs/common';
import type { FastifyRequest } from 'fastify';
import { z } from 'zod';
import { applied, soon, whoAndWhy, whoAndWhyOf } from '../by-hand.ts';
import { answerList, type ListAnswer, pageOf } from '../lists.ts';
import { Route } from '../route.ts';
import { catchingUp } from './catching-up.ts';
import { type ListedPipeline, listedPipeline, PIPELINE, pipelineView, stabilityNow } from './lookup.ts';
import { pipelineList, pipelineQuery, type PipelineQuery } from './pipeline-list.ts';

const history = z.object({
  states: z.array(z.object({ at: z.iso.datetime(), state: pipelineState, reason: z.string().nullable() })),
  deadlines: z.array(pipelineChange.shape.lastDeadline.unwrap()),
  onTimeRate: stability.shape.onTimeRate,
});
export type PipelineHistory = z.infer<typeof history>;

const resolved = z.object({
  by: z.string(),
  reason: z.string().nullable(),
  applied,
  pipeline: stability,
});
export type PipelineResolved = z.infer<typeof resolved>;

@Controller()
export class VerdictsController {
  constructor(@Inject(Context) private readonly context: Context) {}

  @Route({
    method: 'GET',
    path: '/api/pipelines',
    summary: 'Pipelines, by name',
    role: 'read',
    query: pipelineQuery,
    answer: pageOf(listedPipeline),
  })
  list(@Query() query: PipelineQuery): Promise<ListAnswer<ListedPipeline>> {
    return answerList(pipelineList(this.context, query), query);
  }

  @Route({
    method: 'GET',
    path: `${PIPELINE}/stability`,
    summary: 'Whether the data is right, until when, and when it next updates',
    role: 'read',
    answer: stability,
  })
  async stability(@Param('name') name: string): Promise<Stability> {
    return stabilityNow(this.context, await pipelineView(this.context, 'pipelines', name));
  }

  @Route({
    method: 'GET',
    path: `${PIPELINE}/history`,
    summary: "A pipeline's latest states and deadlines, newest first",
    role: 'read',
    answer: history,
  })
  async history(@Param('name') name: string): Promise<PipelineHistory> {
    const view = await pipelineView(this.context, 'pipelines', name);
    return { states: view.history, deadlines: view.deadlines, onTimeRate: view.stability.onTimeRate };
  }

  @Route({
    method: 'POST',
    path: `${PIPELINE}/resolve`,
    summary: 'Accept the data as it is: runs on bad input so far, and a missed deadline',
    body: whoAndWhy,
    status: 202,
    answer: resolved,
  })
  async resolve(@Param('name') pipeline: string, @Req() request: FastifyRequest): Promise<PipelineResolved> {
    const { context } = this;
    const { by, reason } = whoAndWhyOf(request);
    await pipelineView(context, 'pipelines', pipeline);
    const item = { type: 'resolve', pipeline, by, reason, at: context.clock.now() } as const;
    await context.publish([{ topic: 'pipelineActions', item }]);
    const isDone = await catchingUp(context, ['dsp-evaluator']);
    const applied = Boolean(await soon(isDone));
    return { by, reason: reason ?? null, applied, pipeline: await this.stability(pipeline) };
  }
}
