import { randomUUID } from 'node:crypto';
import type { Clock } from '@batchwatch/clock';
import type { Logger } from 'pino';
import type {
  BatchHandler,
  Bus,
  Consumer,
  FoundSubscription,
  OutgoingMessage,
  Subscription,
} from '../bus.ts';
import { bytesOf, refuseOtherTopic, sizeOf } from '../rules.ts';
import { BusFile, type Posting, type Ticket } from './bus-file.ts';
import { EmbeddedConsumer } from './embedded-consumer.ts';
import { Queue } from './queue.ts';
import { type Messages, scratchFile } from './scratch-file.ts';

/** A durable queue in the data folder, for one process. */
export class EmbeddedBus implements Bus {
  readonly shared = false;
  private readonly topicNames: Set<string>;
  private readonly queues = new Map<string, Queue>();
  private readonly consumers: Consumer[] = [];
  private lastSerial = 0;

  private constructor(
    private readonly file: Messages,
    owed: Ticket[],
    private readonly clock: Clock,
    private readonly log: Logger,
  ) {
    this.topicNames = new Set(file.topics());
    for (const { name, topic } of file.subscriptions()) this.queues.set(name, new Queue(name, topic, clock));
    for (const ticket of owed) {
      this.queueOf(ticket.subscription).add(ticket);
      this.lastSerial = Math.max(this.lastSerial, ticket.serial);
    }
  }

  static async open(folder: string, scratch: boolean, clock: Clock, log: Logger): Promise<Bus> {
    const file = scratch ? scratchFile() : await BusFile.open(folder, log);
    return new EmbeddedBus(file, await file.recover(), clock, log);
  }

  async ensure(topics: string[], subscriptions: Subscription[]): Promise<void> {
    for (const wanted of subscriptions)
      refuseOtherTopic(wanted, this.queues.get(wanted.name)?.topic ?? wanted.topic);
    const allTopics = [...topics, ...subscriptions.map(({ topic }) => topic)];
    const written = this.file.declare(allTopics, subscriptions);
    for (const topic of allTopics) this.topicNames.add(topic);
    for (const { name, topic } of subscriptions) {
      if (!this.queues.has(name)) this.queues.set(name, new Queue(name, topic, this.clock));
    }
    await this.clock.hold(written);
  }

  async topics(): Promise<string[]> {
    return [...this.topicNames];
  }

  async subscriptions(): Promise<FoundSubscription[]> {
    return [...this.queues.values()].map(({ name, topic }) => ({ name, topic }));
  }

  publish(topic: string, messages: OutgoingMessage[]): Promise<void> {
    return this.clock.hold(this.store(topic, messages));
  }

  consume(subscription: string, handler: BatchHandler): Consumer {
    const log = this.log.child({ subscription });
    const consumer = new EmbeddedConsumer(this.queueOf(subscription), handler, this.file, this.clock, log);
    this.consumers.push(consumer);
    return consumer;
  }

  backlog(): number {
    let bytes = 0;
    for (const queue of this.queues.values()) if (queue.listeners.size > 0) bytes += queue.unackedBytes;
    return bytes;
  }

  retryNow(): void {
    for (const queue of this.queues.values()) queue.retryNow();
  }

  copyTo(folder: string): Promise<void> {
    return this.file.copyTo(folder);
  }

  async close(): Promise<void> {
    await Promise.all(this.consumers.map((consumer) => consumer.close()));
    for (const queue of this.queues.values()) queue.close();
    await this.file.close();
  }

  private async store(topic: string, messages: OutgoingMessage[]): Promise<void> {
    if (messages.length === 0) return;
    if (!this.topicNames.has(topic)) throw new Error(`Topic ${topic} does not exist.`);
    const queues = [...this.queues.values()].filter((queue) => queue.topic === topic);
    if (queues.length === 0) return;
    const publishedAt = this.clock.now();
    const postings = messages.map(({ data, attributes = {}, since = publishedAt }): Posting => {
      const message = { id: randomUUID(), data: bytesOf(data), attributes, publishedAt, since };
      const [serial, bytes] = [++this.lastSerial, sizeOf(message.data, attributes)];
      return {
        serial,
        message,
        tickets: queues.map(({ name }) => ({ subscription: name, serial, since, bytes })),
      };
    });
    const tickets = postings.flatMap(({ tickets }) => tickets);
    for (const ticket of tickets) this.queueOf(ticket.subscription).reserve(ticket);
    try {
      await this.file.write(postings);
      for (const ticket of tickets) this.queueOf(ticket.subscription).add(ticket);
    } finally {
      for (const ticket of tickets) this.queueOf(ticket.subscription).release(ticket);
    }
  }

  private queueOf(subscription: string): Queue {
    const queue = this.queues.get(subscription);
    if (!queue) throw new Error(`Subscription ${subscription} does not exist.`);
    return queue;
  }
}
