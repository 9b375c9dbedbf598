import { type ColumnLineage, InputError, name } from '@batchwatch/contracts';
import {
  lineageEventsIn,
  type LineageReport,
  readColumnLineage,
  readLineage,
  TooLargeError,
} from '@batchwatch/intake';
import { Context } from '@batchwatch/runtime';
import { Controller, Inject, Query, Req } from '@nestjs/common';
import type { FastifyRequest } from 'fastify';
import { z } from 'zod';
import { Allowance } from '../allowance.ts';
import { steadyBodyOf } from '../input.ts';
import { Route } from '../route.ts';
import { Admission, keep } from './reports.ts';

const MAX_BODY = 16 * 2 ** 20;
const MAX_EVENTS = 10_000;
const MAX_REQUESTS = 512;

const query = z.object({
  prefix: name.optional().describe('Goes before the name of each task, to tell environments apart'),
});

const count = z.number().int();
const summary = z.object({
  status: z.enum(['success', 'partial_success']),
  summary: z.object({ received: count, successful: count, failed: count }),
  failed_events: z.array(z.object({ index: count, reason: z.string(), retriable: z.boolean() })),
});
type Summary = z.infer<typeof summary>;

/** All that is kept of a request's events while it waits for the bus. */
interface Read {
  reports: LineageReport[];
  columns: ColumnLineage[];
  answer: Summary;
}

const shared = {
  method: 'POST' as const,
  role: 'ingest' as const,
  query,
  takes: ['application/json'],
  answer: summary,
  failures: {
    408: { description: 'The sender fell silent' },
    413: { description: 'Too large' },
    429: { description: 'Too many requests at once. See Retry-After' },
    503: { description: 'Overloaded, or the bus is down. See Retry-After' },
  },
};

@Controller()
export class LineageController {
  private readonly admission: Admission;
  private readonly allowance = new Allowance(4 * MAX_BODY);

  constructor(@Inject(Context) private readonly context: Context) {
    this.admission = new Admission(context, MAX_REQUESTS);
  }

  @Route({ ...shared, path: '/api/v1/lineage', summary: 'Send an OpenLineage event, gzip or not' })
  async one(@Req() request: FastifyRequest, @Query() given: z.output<typeof query>): Promise<Summary> {
    const answer = await this.batch(request, given);
    const [failure] = answer.failed_events;
    if (!failure) return answer;
    const isAlone = answer.summary.received === 1;
    throw new InputError(
      isAlone ? failure.reason : `Event ${failure.index + 1}: ${failure.reason}. The good events were kept.`,
    );
  }

  @Route({ ...shared, path: '/api/v1/lineage/batch', summary: 'Send an array of OpenLineage events' })
  batch(@Req() request: FastifyRequest, @Query() { prefix }: z.output<typeof query>): Promise<Summary> {
    return this.admission.run(() =>
      this.allowance.share(async (hold) => {
        let held = 0;
        const metering = { maxBytes: MAX_BODY, onRead: (bytes: number) => hold((held += bytes)) };
        const { reports, columns, answer } = this.read(
          await lineageEventsIn(steadyBodyOf(request, MAX_BODY), metering),
          prefix,
        );
        await this.context.publish(columns.map((item) => ({ topic: 'loadErrors', item })));
        await keep(this.context, reports);
        return answer;
      }),
    );
  }

  private read(events: unknown[], prefix: string | undefined): Read {
    if (events.length > MAX_EVENTS)
      throw new TooLargeError(`the request holds more than ${MAX_EVENTS} events`);
    const { config, clock } = this.context;
    const failed: Summary['failed_events'] = [];
    const reports = events.flatMap((event, index) => {
      try {
        return readLineage(event, prefix);
      } catch (error) {
        if (!(error instanceof InputError)) throw error;
        failed.push({ index, reason: error.message, retriable: false });
        return [];
      }
    });
    return {
      reports,
      columns:
        config.redshift.length > 0 ? events.flatMap((event) => readColumnLineage(event, clock.now())) : [],
      answer: {
        status: failed.length > 0 ? 'partial_success' : 'success',
        summary: {
          received: events.length,
          successful: events.length - failed.length,
          failed: failed.length,
        },
        failed_events: failed,
      },
    };
  }
}
