import type { Consumer, Delivery } from '@batchwatch/bus';
import { InputError, type Service, type Topic, chunksOf } from '@batchwatch/contracts';
import { type CustomTransportStrategy, EventPattern, Server } from '@nestjs/microservices';
import { isObservable, lastValueFrom } from 'rxjs';
import { Batch } from './batch.ts';
import type { Context } from './context.ts';
import { deliveryOf } from './dead-letters.ts';
import { groupBy } from './group.ts';

/** A letter can hold 10 MB. */
const RETRIED_AT_ONCE = 20;

/** One of our topics, or any subscription that the service attaches by name. */
type Pattern = Topic | 'attached';

/** Marks the method that takes a topic's messages, a `Batch` at a time. */
export const Consumes = (pattern: Pattern): MethodDecorator => EventPattern(pattern) as MethodDecorator;

/** The NestJS transport over the Bus port. A batch is acked once its handler is done, and nacked if it throws. */
export class BusTransport extends Server implements CustomTransportStrategy {
  private readonly consumers = new Map<string, { consumer: Consumer; unwatch: () => void }>();
  private readonly releaseHorizon: () => void;

  constructor(
    private readonly service: Service,
    private readonly context: Context,
  ) {
    super();
    // Until every consumer is attached, nothing counts as read.
    this.releaseHorizon = context.horizon.watch(service, { readUpTo: () => 0 });
  }

  listen(ready: (error?: Error) => void): void {
    const own = this.context.topology.subscriptions.filter(({ service }) => service === this.service);
    const unhandled = own.find(({ reads }) => reads !== 'retries' && !this.getHandlerByPattern(reads));
    if (unhandled)
      return ready(new Error(`The ${this.service} needs a method marked @Consumes('${unhandled.reads}')`));
    for (const { name } of own) this.attach(name);
    this.releaseHorizon();
    ready();
  }

  attach(subscription: string): void {
    const consumer = this.context.bus.consume(subscription, (deliveries) =>
      this.dispatch(subscription, deliveries),
    );
    this.consumers.set(subscription, {
      consumer,
      unwatch: this.context.horizon.watch(this.service, consumer),
    });
  }

  async detach(subscription: string): Promise<void> {
    const attached = this.consumers.get(subscription);
    this.consumers.delete(subscription);
    await attached?.consumer.close();
    attached?.unwatch();
  }

  /** Closed consumers stay on the horizon, or what they left unread would count as absent. */
  async close(): Promise<void> {
    await Promise.all([...this.consumers.values()].map(({ consumer }) => consumer.close()));
  }

  on(): never {
    throw new Error('This transport emits no events');
  }

  unwrap<T>(): T {
    return this.context.bus as T;
  }

  private async dispatch(subscription: string, deliveries: Delivery[]): Promise<void> {
    const batch = new Batch(subscription, deliveries);
    try {
      await this.handle(batch);
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      if (deliveries.length > 1) {
        // Handlers are idempotent, so halving finds the message that can never succeed.
        const half = deliveries.length >> 1;
        await this.dispatch(subscription, deliveries.slice(0, half));
        return this.dispatch(subscription, deliveries.slice(half));
      }
      batch.rejections.splice(0, 1, ...deliveries.map((delivery) => ({ delivery, error: error.message })));
    }
    if (batch.rejections.length > 0)
      await this.context.deadLetters.keep(this.service, subscription, batch.rejections);
  }

  private async handle(batch: Batch): Promise<void> {
    const own = this.context.topology.subscriptions.find(({ name }) => name === batch.subscription);
    if (own?.reads === 'retries') return this.retry(batch);
    const handler = this.getHandlerByPattern(own?.reads ?? 'attached');
    if (!handler) throw new Error(`Nothing handles ${batch.subscription}`);
    // Nest reports a handler's failure as an Observable, which `handleEvent` would never await.
    const result: unknown = await handler(batch);
    if (isObservable(result)) await lastValueFrom(result, { defaultValue: undefined });
  }

  /** Dead letters go straight to their handler: publishing on a producer's topic again would resend to its contacts. */
  private async retry(batch: Batch): Promise<void> {
    const { deadLetters, clock } = this.context;
    for (const some of chunksOf(batch.each('retries'), RETRIED_AT_ONCE)) {
      const letters = await deadLetters.read(some.map(({ id }) => id));
      const own = letters.filter(({ value }) => value.service === this.service);
      for (const [subscription, group] of groupBy(own, ({ value }) => value.subscription)) {
        await this.dispatch(
          subscription,
          group.map(({ value }) => deliveryOf(value, clock.now())),
        );
        await deadLetters.remove(group);
      }
    }
    // Also with none left: an earlier delivery may have removed them, and then failed.
    await deadLetters.report();
  }
}
