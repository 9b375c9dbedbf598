import { type BatchAction, type BatchEvent, type ProgressNote, keyOf } from '@batchwatch/contracts';
import { Packer, readTriggers } from '@batchwatch/intake';
import { type Batch, Consumes, Context, Entities } from '@batchwatch/runtime';
import { Controller, Inject, Module } from '@nestjs/common';
import { type RunMessage, batchRuns } from './batch-runs.ts';
import type { CampaignMessage } from './campaign-state.ts';
import { campaigns } from './campaigns.ts';

@Controller()
class Aggregator {
  constructor(
    @Inject(Context) private readonly context: Context,
    @Inject(batchRuns) private readonly runs: Entities<unknown, RunMessage>,
    @Inject(campaigns) private readonly campaigns: Entities<unknown, CampaignMessage>,
  ) {}

  @Consumes('trigger')
  onTriggers(batch: Batch): Promise<void> {
    const packer = new Packer();
    const { fields } = this.context.config.batches.trigger;
    batch.forEach((message) => {
      for (const trigger of readTriggers(message, fields)) packer.add(trigger, message.publishedAt);
    });
    return this.context.publish(packer.take(), batch.since);
  }

  @Consumes('progress')
  onProgress(batch: Batch): Promise<void> {
    return this.route(batch.items('progress'));
  }

  @Consumes('batchEvents')
  onEvents(batch: Batch): Promise<void> {
    return this.route(batch.items('batchEvents'));
  }

  private async route(messages: (ProgressNote | BatchEvent | BatchAction)[]): Promise<void> {
    await Promise.all([
      this.runs.apply(
        messages.flatMap((message) =>
          message.runId ? [{ key: keyOf(message.campaignId, message.runId), message }] : [],
        ),
      ),
      this.campaigns.apply(
        messages.flatMap((message) =>
          message.runId || message.type === 'batch' ? [] : [{ key: message.campaignId, message }],
        ),
      ),
    ]);
  }
}

@Module({
  controllers: [Aggregator],
  providers: [Entities.provider(batchRuns), Entities.provider(campaigns)],
})
export class AggregatorModule {}
