import type { Item } from '@batchwatch/contracts';
import { eventLine } from '@batchwatch/intake';
import { type Batch, Consumes, Context } from '@batchwatch/runtime';
import { type Row, taskRunRow } from '@batchwatch/warehouse';
import { Controller, Inject } from '@nestjs/common';

function* mapped<In, Out>(items: Iterable<In>, convert: (item: In) => Out): Generator<Out> {
  for (const item of items) yield convert(item);
}

const eventRow = (event: Item<'batchEvents' | 'taskEvents'>): Row<'event_log'> => ({
  type: event.type,
  received_at: event.receivedAt,
  sequence: event.sequence,
  line: eventLine(event),
});

const instant = (time: string | null): number | null => (time === null ? null : Date.parse(time));

/** Keeps history in the warehouse. */
@Controller()
export class Archive {
  constructor(@Inject(Context) private readonly context: Context) {}

  @Consumes('batchEvents')
  onBatchEvents(batch: Batch): Promise<void> {
    return this.context.warehouse.append('event_log', batch.items('batchEvents').map(eventRow));
  }

  @Consumes('taskEvents')
  onTaskEvents(batch: Batch): Promise<void> {
    return this.context.warehouse.append('event_log', mapped(batch.each('taskEvents'), eventRow));
  }

  @Consumes('taskRuns')
  onTaskRuns(batch: Batch): Promise<void> {
    return this.context.warehouse.append('task_runs', mapped(batch.each('taskRuns'), taskRunRow));
  }

  @Consumes('meta')
  onRunChanges(batch: Batch): Promise<void> {
    const rows = batch.items('meta').map((run) => ({
      campaign_id: run.campaignId,
      run_id: run.runId,
      version: run.version,
      changed_at: Date.parse(run.changedAt),
      status: run.status,
      expected: run.expected,
      sent: run.sent,
      not_sent: run.notSent,
      missing: run.missing,
      sent_twice: run.sentTwice,
      stages: JSON.stringify(run.stages),
      started_at: instant(run.startedAt),
      ended_at: instant(run.endedAt),
      finished_at: instant(run.finishedAt),
      expired_at: instant(run.expiredAt),
    }));
    return this.context.warehouse.append('batch_run_meta', rows);
  }
}
