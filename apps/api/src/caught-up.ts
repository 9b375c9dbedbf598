import { setTimeout as sleep } from 'node:timers/promises';
import type { Service } from '@batchwatch/contracts';
import type { Context } from '@batchwatch/runtime';
import { catchingUp } from './pipelines/catching-up.ts';

const LOOK_EVERY = 10;

/** Whether all that has been accepted passes through these services within `patience` real milliseconds. */
export async function caughtUp(context: Context, services: Service[], patience: number): Promise<boolean> {
  const isDone = await catchingUp(context, services);
  for (const giveUpAt = performance.now() + patience; !(await isDone()); await sleep(LOOK_EVERY))
    if (performance.now() >= giveUpAt) return false;
  return true;
}
