import { type Config, type Launcher, taskSettings } from '@batchwatch/config';
import { messageOf } from '@batchwatch/contracts';
import { DataFlowError, Executions, type TaskExecution } from '@batchwatch/dataflow';
import type { Context } from '@batchwatch/runtime';
import { perConfig } from '../per-config.ts';
import { type Driver, type Launch, type News, argumentsOf, failure, isInconclusive } from './driver.ts';
import { redacted } from './secrets.ts';

/** These come before a request is sent. */
const NEVER_SENT = /ECONNREFUSED|ENOTFOUND|EAI_AGAIN|Connect Timeout|bad port|certificate/i;

const launchersOf = perConfig(({ tasks }) => {
  const launchers = tasks.flatMap(({ launch }) => launch?.dataflow ?? []);
  return { names: new Set(launchers.map(({ task }) => task)), isUsed: launchers.length > 0 };
});

/** Whether we may be waiting for an execution that Data Flow knows under this name. */
export function isLaunchedOnDataFlow(config: Config, task: string): boolean {
  const { names, isUsed } = launchersOf(config);
  return isUsed && (names.has(task) || Boolean(taskSettings(config, task).launch?.dataflow));
}

/** As the poller names a run. */
const runIdOf = ({ executionId, schemaTarget }: TaskExecution): string =>
  schemaTarget === 'boot2' ? String(executionId) : `${schemaTarget}-${executionId}`;

function executionOf(runId: string): TaskExecution {
  const [id, schemaTarget = 'boot2'] = runId.split('-').reverse();
  return { executionId: Number(id), schemaTarget };
}

/** Data Flow masks the value of any argument whose name ends in `key`. */
const markOf = ({ key }: Launch): string => `--batchwatch.launch=${encodeURIComponent(key)}`;

export function dataflowDriver(
  { config, views }: Context,
  { source, task: named, arguments: fixed, properties }: NonNullable<Launcher['dataflow']>,
  owner: string,
): Driver {
  const task = named ?? owner;
  const server = config.sources.find(({ name }) => name === source);
  const executions = new Executions({ ...server, url: server?.dataflow ?? '' });
  const started = (found: TaskExecution): News => ({
    type: 'started',
    execution: { task, runId: runIdOf(found) },
  });
  return {
    async launch(launch) {
      try {
        return started(
          await executions.launch(task, [...fixed, ...argumentsOf(launch), markOf(launch)], properties),
        );
      } catch (error) {
        const why = redacted(messageOf(error), config);
        const status = error instanceof DataFlowError ? error.status : undefined;
        const wasRefused = status ? status >= 300 && !isInconclusive(status) : NEVER_SENT.test(why);
        return wasRefused ? failure(why) : { type: 'unsure', why };
      }
    },
    async find(launch) {
      const found = await executions.withArgument(task, markOf(launch));
      return found && started(found);
    },
    async stop({ execution, timedOutAt }) {
      // It may have ended in time, in a part of the tables that we have yet to read.
      const readUpTo = (await views.read('sources', source))?.readUpTo;
      if (timedOutAt !== undefined && readUpTo && Date.parse(readUpTo) < timedOutAt) return { type: 'later' };
      if (execution) await executions.stop(executionOf(execution.runId));
      return { type: 'stopped', isCertain: Boolean(execution) };
    },
  };
}
