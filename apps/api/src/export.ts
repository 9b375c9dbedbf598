import { SECOND } from '@batchwatch/clock';
import { InputError } from '@batchwatch/contracts';
import { readTime } from '@batchwatch/intake';
import { Context } from '@batchwatch/runtime';
import { Controller, Inject, Query, Res, type StreamableFile } from '@nestjs/common';
import type { FastifyReply } from 'fastify';
import { z } from 'zod';
import { caughtUp } from './caught-up.ts';
import { streamed } from './lists.ts';
import { Route } from './route.ts';

const NDJSON = 'application/x-ndjson';
const PATIENCE = 30 * SECOND;

const time = z.string().optional().describe('A time of receipt, such as 2027-01-04T09:00:00Z');
const query = z.strictObject({ from: time, until: time });

async function* textOf(chunks: AsyncIterable<string[]>): AsyncIterable<string> {
  for await (const lines of chunks) if (lines.length > 0) yield `${lines.join('\n')}\n`;
}

@Controller()
export class ExportController {
  constructor(@Inject(Context) private readonly context: Context) {}

  @Route({
    method: 'GET',
    path: '/api/export',
    summary: 'Stored events in the order of receipt, for replay',
    query,
    answer: NDJSON,
  })
  async export(
    @Query() range: z.output<typeof query>,
    @Res({ passthrough: true }) reply: FastifyReply,
  ): Promise<StreamableFile> {
    const { context } = this;
    const from = range.from === undefined ? undefined : readTime(range.from, 'from');
    const until = range.until === undefined ? undefined : readTime(range.until, 'until');
    if ((from ?? 0) > (until ?? Infinity)) throw new InputError('from is later than until');
    // An event is acknowledged when it is on the bus, and reaches the warehouse later.
    const isStored = (until ?? Infinity) < context.horizon.readUpTo(['collector']);
    if (!isStored && !(await caughtUp(context, ['collector'], PATIENCE)))
      reply.header('batchwatch-behind', 'true');
    return streamed(textOf(context.warehouse.events({ from, until })), NDJSON);
  }
}
