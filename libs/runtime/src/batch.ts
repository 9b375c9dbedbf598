import type { Delivery } from '@batchwatch/bus';
import { InputError, type Item, TOPICS, type Topic, messageOf } from '@batchwatch/contracts';
import { z } from 'zod';
import type { Rejection } from './dead-letters.ts';

const compiled = new Map<Topic, z.ZodType>();

/** The items in a message of one of our own topics. */
export function itemsOf<T extends Topic>(topic: T, body: unknown): Item<T>[] {
  const schema = compiled.get(topic) ?? z.compile(z.array(TOPICS[topic].item));
  compiled.set(topic, schema);
  const result = schema.safeParse(Array.isArray(body) ? body : [body]);
  if (!result.success) throw new InputError(z.prettifyError({ issues: result.error.issues.slice(0, 3) }));
  return result.data as Item<T>[];
}

/** What a handler is given. A message that cannot be read is set aside as a dead letter, and blocks no other. */
export class Batch {
  readonly rejections: Rejection[] = [];
  /** When the oldest fact in the batch reached us. Whatever is published from it inherits this. */
  readonly since: number;

  constructor(
    readonly subscription: string,
    private readonly deliveries: Delivery[],
  ) {
    this.since = deliveries.reduce((oldest, { since }) => Math.min(oldest, since), Infinity);
  }

  forEach(read: (delivery: Delivery) => void): void {
    for (const delivery of this.deliveries) {
      try {
        read(delivery);
      } catch (error) {
        this.rejections.push({ delivery, error: messageOf(error) });
      }
    }
  }

  items<T extends Topic>(topic: T): Item<T>[] {
    return [...this.each(topic)];
  }

  /** Reads a message only when its turn comes, so a large batch is never in memory all at once. */
  *each<T extends Topic>(topic: T): Generator<Item<T>> {
    for (const delivery of this.deliveries) yield* this.itemsIn(delivery, topic);
  }

  /** A message holds the items of many subjects, so one that cannot be read is set aside alone. */
  private itemsIn<T extends Topic>(delivery: Delivery, topic: T): Item<T>[] {
    let body: unknown;
    try {
      body = JSON.parse(delivery.data.toString());
      return itemsOf(topic, body);
    } catch (error) {
      if (Array.isArray(body) && body.length > 1) {
        return body.flatMap((item, index) => {
          const data = Buffer.from(JSON.stringify([item]));
          return this.itemsIn({ ...delivery, id: `${delivery.id}/${index}`, data }, topic);
        });
      }
      this.rejections.push({ delivery, error: messageOf(error) });
      return [];
    }
  }
}
