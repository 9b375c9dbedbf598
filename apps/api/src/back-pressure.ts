import { setTimeout } from 'node:timers/promises';
import type { Context } from '@batchwatch/runtime';
import { Overloaded, PATIENCE } from './overloaded.ts';

/** Bulk is held back first, so that the report of a failure gets through a flood. */
const MAX_BACKLOG = { bulk: 32 * 2 ** 20, small: 48 * 2 ** 20 };
const LOOK_EVERY = 10;

/** While this waits, the request is not read, which slows its sender down. */
export async function roomOnBus({ bus, vitals }: Context, size: 'bulk' | 'small' = 'small'): Promise<void> {
  if (vitals.isDiskFull) throw new Overloaded("The server's disk is full.");
  for (let waited = 0; bus.backlog() > MAX_BACKLOG[size]; waited += LOOK_EVERY) {
    if (waited >= PATIENCE) throw new Overloaded();
    await setTimeout(LOOK_EVERY);
  }
}
