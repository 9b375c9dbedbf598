import {
  type PipelineView,
  STORED_PIPELINES,
  type Stability,
  type Views,
  stability,
} from '@batchwatch/contracts';
import { type Context, stabilityAt } from '@batchwatch/runtime';
import { ServiceUnavailableException } from '@nestjs/common';
import { z } from 'zod';
import { soon } from '../by-hand.ts';
import { Board } from '../page/board.ts';
import { noSuch } from '../tasks/names.ts';

export const PIPELINE = '/api/pipelines/:name';

export const origin = z.enum(['config', 'api', 'dataflow', 'lineage']);

export const listedPipeline = z.object({ name: z.string(), origin, ...stability.shape });
export type ListedPipeline = z.infer<typeof listedPipeline>;

/** The views that exist under these keys. */
export async function viewsByKey<Kind extends keyof Views>(
  { store }: Context,
  kind: Kind,
  keys: string[],
): Promise<Map<string, Views[Kind]>> {
  const records = await store.read<{ view: Views[Kind] }>(kind, keys);
  return new Map(records.flatMap((record) => (record ? [[record.key, record.value.view]] : [])));
}

/** Brings many views to the present. It works out our lag only once. */
export function toPresent({ clock, horizon }: Context): (view: PipelineView) => Stability {
  const [now, lag] = [clock.now(), horizon.lag()];
  return (view) => stabilityAt(view, now, lag);
}

export const stabilityNow = (context: Context, view: PipelineView): Stability => toPresent(context)(view);

export async function noSuchPipeline(context: Context, name: string): Promise<never> {
  return noSuch('pipeline', name, [...(await Board.of(context).now()).keys()]);
}

async function isDefined({ config, store }: Context, name: string): Promise<boolean> {
  const [stored] = await store.read(STORED_PIPELINES, [name]);
  return Boolean(stored) || config.pipelines.some((pipeline) => pipeline.name === name);
}

export async function pipelineView<Kind extends 'pipelines' | 'shapes'>(
  context: Context,
  kind: Kind,
  name: string,
): Promise<Views[Kind]> {
  const view = await context.views.read(kind, name);
  if (view) return view;
  if (!(await isDefined(context, name))) return noSuchPipeline(context, name);
  const late = await soon(() => context.views.read(kind, name));
  if (late) return late;
  throw new ServiceUnavailableException(`The pipeline "${name}" has not been judged yet. Try again shortly.`);
}
