import type { Acted, TaskInFull } from '@batchwatch/api';
import type { TaskRun } from '@batchwatch/contracts';
import type { Client } from '../client.ts';
import { taskLine, taskText } from '../commands/task-text.ts';
import { type Finder, standing } from './subject.ts';

const RUNS_SHOWN = 10;
const FINE = ['NO_FAILURES', 'PENDING', 'PAUSED'];

const pathOf = (task: string): string => `/api/tasks/${encodeURIComponent(task)}`;

/** Posts to a route under a task, and says what came of it. `done` is the deed, as in `paused etl`. */
export async function actOn(
  client: Client,
  task: string,
  { route, body, done }: { route: string; body: object; done: string },
): Promise<string> {
  const acted = await client.json<Acted>(`${pathOf(task)}/${route}`, body);
  return `Recorded that ${acted.by} ${done}. ${standing(acted.applied, taskLine(acted.task))}`;
}

export const findTask: Finder = async (client, name) => {
  const path = pathOf(name);
  const task = await client.jsonIfFound<TaskInFull>(path);
  if (!task) return [];
  return [
    {
      path,
      async report() {
        const { items: runs } = await client.json<{ items: TaskRun[] }>(`${path}/runs?limit=${RUNS_SHOWN}`);
        const bad = !task.retired && !FINE.includes(task.taskStatus);
        return { json: { ...task, runs }, lines: taskText(task, runs), bad };
      },
      resolve: (body) => actOn(client, name, { route: 'resolve', body, done: `resolved ${name}` }),
    },
  ];
};

/** The server's guess at which task was meant. */
export const taskHint = (client: Client, name: string): Promise<string | undefined> =>
  client.json(pathOf(name)).then(
    () => undefined,
    ({ message }: Error) => /Did you mean .*\?$/.exec(message)?.[0],
  );

export const isScheduled = async (client: Client, name: string): Promise<boolean> =>
  Boolean((await client.jsonIfFound<TaskInFull>(pathOf(name)))?.schedule.length);
