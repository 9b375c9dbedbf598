import { Packer, readTaskReports } from '@batchwatch/intake';
import { type Batch, Consumes, Context, Entities, groupBy } from '@batchwatch/runtime';
import { Controller, Inject, Module } from '@nestjs/common';
import { SourceHorizons } from './source-horizons.ts';
import { type TaskMessage, tasks } from './tasks.ts';

@Controller()
class TaskStability {
  constructor(
    @Inject(Context) private readonly context: Context,
    @Inject(tasks) private readonly tasks: Entities<unknown, TaskMessage>,
  ) {
    context.presence.follow('task-stability');
  }

  @Consumes('taskReports')
  onReports(batch: Batch): Promise<void> {
    const packer = new Packer();
    batch.forEach((message) => {
      for (const event of readTaskReports(message)) packer.add(event, message.publishedAt);
    });
    return this.context.publish(packer.take(), batch.since);
  }

  @Consumes('taskEvents')
  onEvents(batch: Batch): Promise<void> {
    const byTask = groupBy(batch.each('taskEvents'), ({ task }) => task);
    return this.tasks.apply(
      [...byTask].map(([key, events]) => ({ key, message: { type: 'events', events } })),
      batch.since,
    );
  }

  @Consumes('taskDefinitions')
  onDefinitions(batch: Batch): Promise<void> {
    return this.tasks.apply(
      batch.items('taskDefinitions').map((message) => ({ key: message.task, message })),
    );
  }
}

@Module({
  controllers: [TaskStability],
  providers: [SourceHorizons, Entities.provider(tasks, [SourceHorizons])],
})
export class TaskStabilityModule {}
