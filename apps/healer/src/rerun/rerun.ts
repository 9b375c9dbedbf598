import { DAY, MINUTE, SECOND } from '@batchwatch/clock';
import { type Launcher, launchableTask, launcherOf, taskSettings } from '@batchwatch/config';
import { type ComposedRun, type RerunRequest, type TaskView, listed } from '@batchwatch/contracts';
import type { Context } from '@batchwatch/runtime';
import type { Kind, Verdict } from '../kind.ts';
import { aftermathOf } from './aftermath.ts';
import { RERUNNABLE, type RerunParams } from './findings.ts';

type Task = TaskView['task'];

const COMPOSER_ANSWERS_WITHIN = 10 * MINUTE;

const keyOfRun = (attemptId: string): string => `remedy-${attemptId}`;

/** Launches a failed task through the composer, and then what its failure left incorrect. */
export function rerun(context: Context): Kind<RerunParams, Pick<RerunRequest, 'tasks' | 'stopFirst'>> {
  const { views, clock } = context;
  const taskNamed = async (name: string): Promise<Task | undefined> =>
    (await views.read('tasks', name))?.task;
  const tagsOf = (name: string): string[] => taskSettings(context.config, name).tags ?? [];

  /** Why the way in which its last run ended leaves the next to a person. */
  async function riskAfterFailure(name: string, launcher: Launcher): Promise<string | undefined> {
    const node = await views.read('nodes', name);
    const exitStatus = node?.runs.findLast(({ result }) => result === 'bad')?.exitStatus;
    if (exitStatus === 'CANCELLED') return 'Its last run was cancelled.';
    if (exitStatus === 'TIMED_OUT' && !launcher.command && !launcher.idempotent)
      return 'Its last run timed out, and may still be running. Look before you approve.';
  }

  async function afterRun(run: ComposedRun, task: Task): Promise<Verdict> {
    const isFailing = RERUNNABLE.has(task.taskStatus);
    if (run.status !== 'succeeded') {
      if (task.running.length > 0 && task.taskStatus !== 'STUCK')
        return { pending: 'The task is still running.' };
      // If the task itself is well now, what failed after it has an incident of its own.
      return { failed: run.message, isFinal: run.status === 'cancelled' || !isFailing };
    }
    if (isFailing) return { pending: `The rerun has ended, but the task is still ${task.taskStatus}.` };
    const pipelines = await Promise.all(task.pipelines.map((name) => views.read('pipelines', name)));
    const unstable = pipelines.find((view) => view && !view.stability.stable)?.stability;
    if (unstable)
      return { pending: `${unstable.featureName} is not stable yet. ${unstable.reasons[0] ?? ''}` };
    const stable = task.pipelines.length > 0 ? ` Stable again: ${listed(task.pipelines)}.` : '';
    return { healed: `The rerun succeeded.${stable}` };
  }

  return {
    async inspect({ task: name }) {
      const task = await taskNamed(name);
      if (!task || task.retired || !RERUNNABLE.has(task.taskStatus))
        return { gone: 'The task is not failing now.' };
      const launchable = launchableTask(context.config, name);
      const launcher = launchable && launcherOf(context.config, launchable);
      if (!launcher) return { gone: 'The task has no launcher now.' };
      const isStuck = task.taskStatus === 'STUCK';
      const ours = (await views.all('composed-steps', { index: 'listedAt' })).filter(
        (step) => step.task === name,
      );
      if (!isStuck && (task.running.length > 0 || ours.some(({ status }) => status === 'retrying')))
        return { gone: 'The task is being run again already.' };
      const { tasks: after, left } = await aftermathOf(context, name);
      const tasks = [name, ...after];
      const stopFirst = isStuck && ours.length > 0;
      const canStop = stopFirst && Boolean(launcher.command ?? launcher.dataflow);
      const riskWhileStuck = canStop
        ? undefined
        : 'Batchwatch cannot stop the stuck run. Stop it before you approve.';
      const then = after.length > 0 ? `, then ${listed(after)}` : '';
      const but = left.length > 0 ? ` (left to you: ${listed(left)})` : '';
      return {
        summary: `${canStop ? 'Stop and rerun' : 'Rerun'} ${name}${then}${but}`,
        calls: [...(canStop ? [`stop ${name}`] : []), ...tasks.map((each) => `launch ${each}`)],
        risk: isStuck ? riskWhileStuck : await riskAfterFailure(name, launcher),
        tags: tagsOf(name),
        alsoActsOn: after.map((target) => ({ target, tags: tagsOf(target) })),
        detail: { tasks, stopFirst },
      };
    },

    act: ({ id, plan }) =>
      context.publish([
        {
          topic: 'launches',
          item: { type: 'rerun', key: keyOfRun(id), ...plan.detail, by: 'healer', reason: `Remedy ${id}` },
        },
      ]),

    async verify({ id, params, startedAt }) {
      const run = await views.read('composed-runs', keyOfRun(id));
      if (!run && clock.now() - startedAt >= COMPOSER_ANSWERS_WITHIN)
        return { failed: 'The composer has not taken the request. Is it running?', isFinal: true };
      const task = await taskNamed(params.task);
      return run?.endedAt && task ? afterRun(run, task) : { pending: 'The rerun is under way.' };
    },
    verifyEvery: 5 * SECOND,
    verifyWithin: DAY,
  };
}
