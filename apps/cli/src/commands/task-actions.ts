import { Client } from '../client.ts';
import { printable } from '../printable.ts';
import type { ByHand } from '../subjects/subject.ts';
import { actOn, isScheduled } from '../subjects/tasks.ts';

type Options = ByHand & { data: string; for?: string; until?: string; to?: string };

async function act(route: string, task: string, done: string, { data, ...body }: Options): Promise<number> {
  console.log(printable(await actOn(await Client.find(data), task, { route, body, done })));
  return 0;
}

export const pause = (task: string, options: Options): Promise<number> =>
  act('pause', task, `paused ${task}`, options);

export const resume = (task: string, options: Options): Promise<number> =>
  act('resume', task, `resumed ${task}`, options);

export const retire = (task: string, options: Options): Promise<number> =>
  act('retire', task, `retired ${task}`, options);

export async function rename(task: string, to: string, options: Options): Promise<number> {
  await act('rename', task, `renamed ${task} to ${to}`, { ...options, to });
  const client = await Client.find(options.data);
  if ((await isScheduled(client, task)) && !(await isScheduled(client, to)))
    console.error(
      printable(`Warning: ${to} has no schedule, so a missed run goes unseen. Rename it in the config too.`),
    );
  return 0;
}
