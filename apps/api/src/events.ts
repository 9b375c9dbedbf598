import { readEntries, TooLargeError } from '@batchwatch/intake';
import { Context } from '@batchwatch/runtime';
import { Controller, HttpException, Inject, Query, Req, Res } from '@nestjs/common';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { z } from 'zod';
import { Allowance, type Hold } from './allowance.ts';
import { SilenceError, steadyBodyOf } from './input.ts';
import { Overloaded } from './overloaded.ts';
import { Admission } from './reporting/reports.ts';
import { Route } from './route.ts';
import { Turns } from './turns.ts';
import { receipt, type Receipt, Upload } from './upload.ts';

const MB = 2 ** 20;
const MAX_BODY = 100 * MB;
const MAX_UNZIPPED = 256 * MB;
const MAX_REQUESTS = 512;
const SHARED_MEMORY = 96 * MB;
/** Chunks of 64 KB that all requests together may hold before they publish. */
const SHARED_CHUNKS = 64;

const query = z.object({
  format: z.literal('ndjson').optional().describe('Skips telling the format from the content'),
});

@Controller()
export class EventsController {
  private readonly admission: Admission;
  private readonly allowance = new Allowance(SHARED_MEMORY);
  private readonly turns = new Turns();

  constructor(@Inject(Context) private readonly context: Context) {
    this.admission = new Admission(context, MAX_REQUESTS);
  }

  @Route({
    method: 'POST',
    path: '/api/events',
    summary: 'Send events, gzip or not. Answers once they are durable',
    role: 'ingest',
    query,
    takes: ['application/json', 'application/x-ndjson', 'text/csv'],
    answer: receipt,
    failures: {
      408: { description: 'The sender fell silent' },
      413: { description: 'Too large' },
      422: { description: 'Some lines were bad, and the good ones were kept', answer: receipt },
      429: { description: 'Too many requests at once. See Retry-After' },
      503: { description: 'Overloaded, or the bus is down. See Retry-After' },
    },
  })
  async post(
    @Req() request: FastifyRequest,
    @Query() { format }: z.output<typeof query>,
    @Res({ passthrough: true }) reply: FastifyReply,
  ): Promise<Receipt> {
    const answer = await this.admission.run(() =>
      this.allowance.share((hold) => this.take(request, format, hold)),
    );
    if (answer.rejected.length > 0) reply.status(422);
    return answer;
  }

  private async take(request: FastifyRequest, format: 'ndjson' | undefined, hold: Hold): Promise<Receipt> {
    const upload = new Upload(this.context, this.turns, hold);
    const reading = { maxBytes: MAX_UNZIPPED, format, onRead: (bytes: number) => upload.expect(bytes) };
    try {
      for await (const lines of readEntries(steadyBodyOf(request, MAX_BODY), reading)) {
        await upload.add(lines, SHARED_CHUNKS / this.admission.requests);
      }
      return await upload.finish();
    } catch (error) {
      if (error instanceof TooLargeError) {
        const fix = 'Split it, or use `batchwatch send`.';
        throw new HttpException(`Too large: ${error.message}. ${await upload.stop()} ${fix}`, 413);
      }
      if (error instanceof Overloaded)
        throw new HttpException(`${error.why} ${await upload.stop()} Try again shortly.`, 503);
      if (error instanceof SilenceError) throw new SilenceError(`${error.message} ${await upload.stop()}`);
      throw error;
    }
  }
}
