import { type TaskRunChange, keyOf } from '@batchwatch/contracts';
import { type Batch, Consumes, Context, Entities } from '@batchwatch/runtime';
import { Controller, Inject, Module } from '@nestjs/common';
import { isLaunchedOnDataFlow } from './launchers/dataflow.ts';
import { perConfig } from './per-config.ts';
import { Conductor, type RunMessage } from './runs/conductor.ts';
import { gates } from './runs/gates.ts';
import { runViews } from './runs/run-views.ts';
import { type ExecutionMessage, executions } from './steps/executions.ts';
import { Performer } from './steps/performer.ts';
import { type StepMessage, stepOfRun } from './steps/step.ts';
import { steps } from './steps/steps.ts';

type ToStep = Extract<StepMessage, { visit: number }>;

const hasLaunchers = perConfig(({ tasks }) => tasks.some(({ launch }) => launch));

/** Of two verdicts on one run, the later must not be hidden behind the earlier. */
const latestOf = (changes: TaskRunChange[]): Map<string, TaskRunChange> =>
  new Map(
    changes.sort((a, b) => a.version - b.version).map((each) => [keyOf(each.task, each.run.runId), each]),
  );

@Controller()
class Composer {
  constructor(
    @Inject(Context) private readonly context: Context,
    @Inject(Conductor) private readonly conductor: Conductor,
    @Inject(steps) private readonly steps: Entities<unknown, StepMessage>,
    @Inject(executions) private readonly executions: Entities<unknown, ExecutionMessage>,
  ) {}

  @Consumes('taskRuns')
  async onVerdicts(batch: Batch): Promise<void> {
    const { config, store } = this.context;
    // A step may outlive the last launcher in the config.
    if (!hasLaunchers(config) && (await store.count('composed-steps', 'listedAt')) === 0) return;
    const toSteps: ToStep[] = [];
    const toExecutions: { key: string; message: ExecutionMessage }[] = [];
    for (const [key, { task, version, run }] of latestOf(batch.items('taskRuns'))) {
      const step = stepOfRun(run.runId);
      if (step) toSteps.push({ type: 'verdict', ...step, task, version, run });
      else if (isLaunchedOnDataFlow(config, task))
        toExecutions.push({ key, message: { type: 'judged', version, run } });
    }
    await Promise.all([this.tell(toSteps), this.executions.apply(toExecutions)]);
  }

  @Consumes('launches')
  async onLaunches(batch: Batch): Promise<void> {
    const toRuns: RunMessage[] = [];
    const toSteps: ToStep[] = [];
    const toExecutions: { key: string; message: ExecutionMessage }[] = [];
    for (const message of batch.items('launches')) {
      if (message.type === 'await')
        toExecutions.push({ key: keyOf(message.task, message.execution), message });
      else if (message.type === 'answer' || message.type === 'stop' || message.type === 'verdict')
        toSteps.push(message);
      else toRuns.push(message);
    }
    await Promise.all([this.conductor.take(toRuns), this.tell(toSteps), this.executions.apply(toExecutions)]);
  }

  private tell(messages: ToStep[]): Promise<void> {
    return this.steps.apply(
      messages.map((message) => ({ key: keyOf(message.runId, String(message.visit)), message })),
    );
  }
}

@Module({
  controllers: [Composer],
  providers: [
    Performer,
    Entities.provider(steps, [Performer]),
    Entities.provider(executions),
    Entities.provider(gates),
    Entities.provider(runViews),
    Conductor,
  ],
})
export class ComposerModule {}
