import { MINUTE, SECOND } from '@batchwatch/clock';
import {
  batchRun,
  channelStatus,
  incident,
  type Service,
  sourceStatus,
  task,
  transactionalCampaign,
} from '@batchwatch/contracts';
import { Context } from '@batchwatch/runtime';
import { Controller, Inject, Query } from '@nestjs/common';
import { z } from 'zod';
import { runList } from './batch-runs.ts';
import { campaignList } from './campaigns.ts';
import { caughtUp } from './caught-up.ts';
import { channelsOf } from './channels.ts';
import { incidentList } from './incidents.ts';
import { take } from './lists.ts';
import { listedPipeline } from './pipelines/lookup.ts';
import { unstablePipelines } from './pipelines/pipeline-list.ts';
import { Route } from './route.ts';
import { tasksInTrouble } from './tasks/lookup.ts';
import { sourcesOf } from './tasks/polled-sources.ts';

const MAX_LISTED = 200;
const MAX_LAG = 2 * MINUTE;
const PATIENCE = 5 * SECOND;
/** The way from an event to its incident. */
const JUDGES: Service[] = ['collector', 'aggregator', 'task-stability', 'dsp-evaluator', 'notifier'];

const query = z.object({
  wait: z.stringbool().optional().describe('`true` gives the events accepted so far up to 5 s to be judged'),
});

const status = z.object({
  ok: z.boolean().describe('Nothing below is wrong'),
  incidents: z.array(incident),
  tasks: z.array(task),
  pipelines: z.array(listedPipeline),
  batchRuns: z.array(batchRun),
  campaigns: z.array(transactionalCampaign),
  truncated: z.boolean().describe(`One of these five lists was cut to ${MAX_LISTED}`),
  failingSources: z.array(sourceStatus),
  failingChannels: z.array(channelStatus),
  deadLetters: z.number().int(),
  lagMs: z.number().describe('How far the slowest service is behind its input'),
  lagging: z.boolean().describe('The lag is so long that verdicts may be out of date'),
});
export type Status = z.infer<typeof status>;

@Controller()
export class StatusController {
  constructor(@Inject(Context) private readonly context: Context) {}

  @Route({
    method: 'GET',
    path: '/api/status',
    summary: 'What is wrong now',
    role: 'read',
    query,
    answer: status,
  })
  async status(@Query() { wait }: z.output<typeof query>): Promise<Status> {
    const { context } = this;
    // Pub/Sub's horizon always trails by seconds, so there waiting would tell nothing.
    if (wait && !context.bus.shared) {
      const running = JUDGES.filter((service) => context.horizon.readUpTo([service]) > 0);
      await caughtUp(context, running, PATIENCE);
    }
    const [tasks, sources, channels, deadLetters, ...lists] = await Promise.all([
      tasksInTrouble(context),
      sourcesOf(context),
      channelsOf(context),
      context.deadLetters.count(),
      take(incidentList(context, 'open'), MAX_LISTED),
      take(runList(context, { trouble: true }), MAX_LISTED),
      take(campaignList(context, { trouble: true }), MAX_LISTED),
      take(unstablePipelines(context), MAX_LISTED),
    ]);
    const [incidents, runs, campaigns, pipelines] = lists;
    const failingSources = sources.filter(({ failingSince }) => failingSince !== null);
    const failingChannels = channels.filter(({ failingSince }) => failingSince !== null);
    const lagMs = context.horizon.lag();
    const lagging = lagMs > MAX_LAG;
    return {
      ok:
        lists.every(({ items }) => items.length === 0) &&
        tasks.length + failingSources.length + failingChannels.length + deadLetters === 0 &&
        !lagging,
      incidents: incidents.items,
      tasks: tasks.slice(0, MAX_LISTED),
      pipelines: pipelines.items,
      batchRuns: runs.items,
      campaigns: campaigns.items,
      truncated: tasks.length > MAX_LISTED || lists.some(({ last }) => last !== undefined),
      failingSources,
      failingChannels,
      deadLetters,
      lagMs,
      lagging,
    };
  }
}
