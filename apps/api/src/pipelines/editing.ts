import { isDeepStrictEqual } from 'node:util';
import { STORED_PIPELINES } from '@batchwatch/contracts';
import { type Context, Errand } from '@batchwatch/runtime';
import { ConflictException, PreconditionFailedException } from '@nestjs/common';
import type { FastifyRequest } from 'fastify';
import { soon } from '../by-hand.ts';
import { type Entry, entryOf, versionOf } from './catalogue.ts';
import { catchingUp } from './catching-up.ts';
import type { Document } from './document.ts';
import type { Review } from './review.ts';

const ELSEWHERE = {
  config: 'comes from the config file. Change it there',
  dataflow: "is a composed task of Data Flow. Change the task's definition there",
  lineage:
    'follows from the datasets that OpenLineage runs report. Change the jobs, or define one under another name',
};

/** Throws unless the definition is still the one that the caller has read. */
export function refuseStale(
  name: string,
  entry: Entry | undefined,
  { headers }: FastifyRequest,
  version?: unknown,
): void {
  const present = entry && versionOf(entry);
  const fits = (tags: string): boolean =>
    present !== undefined &&
    tags.split(',').some((tag) => ['*', present].includes(tag.trim().replace(/^W\/|"/g, '')));
  const message = present
    ? `The pipeline "${name}" is now at version ${present}. Read it again, and make your change to that.`
    : `The pipeline "${name}" does not exist any more. To create it, name no version.`;
  const { 'if-match': wanted, 'if-none-match': unwanted } = headers;
  if ((wanted !== undefined && !fits(wanted)) || (unwanted !== undefined && fits(unwanted)))
    throw new PreconditionFailedException(message);
  if (version != null && version !== present) throw new ConflictException(message);
}

/** Changes the stored definitions, and sees to it that the evaluator hears of each change. */
export class Editor {
  private readonly unannounced: string[] = [];
  private readonly announcing: Errand;

  constructor(private readonly context: Context) {
    this.announcing = new Errand(context, 'announce a changed pipeline', async () => {
      const names = [...this.unannounced];
      await context.publish(
        names.map((pipeline) => ({ topic: 'pipelineActions', item: { type: 'defined', pipeline } })),
      );
      this.unannounced.splice(0, names.length);
    });
  }

  /** Stores a definition, or without one removes it. `check` sees what is replaced, and may throw. */
  async rewrite(
    name: string,
    document: Document | undefined,
    check: (before: Entry | undefined) => void | Promise<void>,
  ): Promise<Entry | undefined> {
    for (;;) {
      const before = await entryOf(this.context, name);
      if (before && before.origin !== 'api')
        throw new ConflictException(`The pipeline "${name}" ${ELSEWHERE[before.origin]}.`);
      await check(before);
      const write = { key: name, ifVersion: before?.writes ?? 0, value: document };
      try {
        const [written] = await this.context.store.write(STORED_PIPELINES, [write]);
        if (written) return before;
      } finally {
        // A write that throws may have happened all the same.
        this.unannounced.push(name);
        await this.announcing.run();
      }
    }
  }

  stop(): Promise<void> {
    return this.announcing.stop();
  }
}

/** Gives the evaluator a moment, so that the caller's next read shows the change. */
export async function untilShown(context: Context, pipeline: string, shape: Review['shape']): Promise<void> {
  const isDone = await catchingUp(context, ['dsp-evaluator']);
  await soon(async () => {
    // Pub/Sub's horizon trails by seconds, so there the shape alone must do.
    if (!context.bus.shared && !(await isDone())) return false;
    const shown = await context.views.read('shapes', pipeline);
    const isJudged = Boolean(await context.views.read('pipelines', pipeline));
    if (!shape) return shown ? shown.origin !== 'api' : !isJudged;
    return (
      isJudged && isDeepStrictEqual([shown?.tasks, shown?.links.length], [shape.tasks, shape.links.length])
    );
  });
}
