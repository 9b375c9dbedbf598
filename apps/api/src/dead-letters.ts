import { deadLetter, type DeadLetter } from '@batchwatch/contracts';
import { Context } from '@batchwatch/runtime';
import { Controller, Inject, Param, Query } from '@nestjs/common';
import { z } from 'zod';
import { notFound } from './errors.ts';
import { answerList, type ListAnswer, listQuery, type ListQuery, pageOf } from './lists.ts';
import { Route } from './route.ts';
import { storeList } from './sources.ts';

const LETTERS = '/api/dead-letters';
const listed = deadLetter.extend({
  truncated: z
    .boolean()
    .describe('The message is large, so `data` is only its start and `attributes` is empty'),
});
const retried = z.object({ retried: z.number().int() });
const discarded = z.object({ discarded: z.number().int() });

@Controller()
export class DeadLettersController {
  constructor(@Inject(Context) private readonly context: Context) {}

  @Route({
    method: 'GET',
    path: LETTERS,
    summary: 'Messages that could not be read, newest first',
    query: listQuery,
    answer: pageOf(listed),
  })
  list(@Query() paging: ListQuery): Promise<ListAnswer<z.infer<typeof listed>>> {
    return answerList(
      storeList(
        listed,
        (page) => this.context.deadLetters.list(page),
        ({ parts, ...letter }) => ({ ...letter, truncated: parts !== undefined }),
      ),
      paging,
    );
  }

  @Route({
    method: 'GET',
    path: `${LETTERS}/:id`,
    summary: 'One dead letter, with its whole message',
    answer: deadLetter,
  })
  async one(@Param('id') id: string): Promise<DeadLetter> {
    const [letter] = await this.context.deadLetters.read([id]);
    return letter ? deadLetter.parse(letter.value) : notFound(`dead letter ${id}`);
  }

  @Route({
    method: 'POST',
    path: `${LETTERS}/retry`,
    summary: 'Try every dead letter again',
    status: 202,
    answer: retried,
  })
  async retryAll(): Promise<z.infer<typeof retried>> {
    return { retried: await this.context.deadLetters.retry() };
  }

  @Route({
    method: 'POST',
    path: `${LETTERS}/:id/retry`,
    summary: 'Try one dead letter again',
    status: 202,
    answer: retried,
  })
  async retry(@Param('id') id: string): Promise<z.infer<typeof retried>> {
    return { retried: (await this.context.deadLetters.retry(id)) || notFound(`dead letter ${id}`) };
  }

  @Route({
    method: 'DELETE',
    path: `${LETTERS}/:id`,
    summary: 'Throw one dead letter away',
    answer: discarded,
  })
  async discard(@Param('id') id: string): Promise<z.infer<typeof discarded>> {
    return { discarded: (await this.context.deadLetters.discard(id)) || notFound(`dead letter ${id}`) };
  }
}
