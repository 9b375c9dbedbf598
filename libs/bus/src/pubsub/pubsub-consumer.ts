import { setImmediate as nextTurn } from 'node:timers/promises';
import { type Clock, SECOND } from '@batchwatch/clock';
import type { Logger } from 'pino';
import type { BatchHandler, Consumer, Gap } from '../bus.ts';
import { earliestOf } from '../earliest.ts';
import { BATCH_BYTES } from '../rules.ts';
import { type Connection, type Subscriber, once } from './connection.ts';
import type { Horizon } from './horizon.ts';
import { Puller, type Receiver } from './puller.ts';
import { LEASE } from './timing.ts';
import { type Received, ackRequests } from './wire.ts';

const BATCH_MESSAGES = 20_000;
/** Well within 10 s, the shortest ack deadline that someone else's subscription can have. */
const EXTEND_EVERY = 4 * SECOND;

interface Batch {
  messages: Received[];
  bytes: number;
  since: number;
}

export class PubSubConsumer implements Consumer, Receiver {
  /** Received and not yet settled. The handler takes them from the front. */
  private readonly batches: Batch[] = [];
  private readonly requests = new Set<Promise<unknown>>();
  private readonly puller: Puller;
  private handling: Batch | undefined;
  private draining: Promise<void> | undefined;
  private closing: Promise<void> | undefined;
  private cancelExtension: () => void;

  constructor(
    private readonly subscription: string,
    private readonly handler: BatchHandler,
    private readonly connection: Connection<Subscriber>,
    private readonly horizon: Horizon,
    private readonly clock: Clock,
    private readonly log: Logger,
  ) {
    this.puller = new Puller(subscription, connection, this, clock, log);
    this.cancelExtension = clock.at(clock.now() + EXTEND_EVERY, this.extendLeases);
  }

  readUpTo(): number {
    return Math.min(
      this.horizon.time(),
      earliestOf(this.batches, ({ since }) => since),
    );
  }

  /** For the runtime, which passes it on to the processes that outlive this one. */
  away(): Gap | undefined {
    return this.horizon.away();
  }

  heldBytes(): number {
    return this.batches.reduce((sum, { bytes }) => sum + bytes, 0);
  }

  /** One batch with the handler, and the next one filling. */
  hasRoom(): boolean {
    return this.batches.length <= 2;
  }

  receive(messages: Received[], askedAt: number): void {
    const deliveries = messages.map(({ delivery }) => delivery);
    this.horizon.answered(askedAt, this.clock.now(), deliveries);
    for (const message of messages) this.enqueue(message);
    if (messages.length > 0) this.draining ??= this.clock.hold(this.drain());
  }

  interrupted(): void {
    this.horizon.mayHaveLost(this.clock.now());
  }

  close(): Promise<void> {
    return (this.closing ??= this.finish());
  }

  private enqueue(message: Received): void {
    let batch = this.batches.at(-1);
    if (!batch || batch === this.handling || isFull(batch, message)) {
      this.batches.push((batch = { messages: [], bytes: 0, since: Infinity }));
    }
    batch.messages.push(message);
    batch.bytes += message.bytes;
    batch.since = Math.min(batch.since, message.delivery.since);
  }

  private async drain(): Promise<void> {
    for (;;) {
      // Lets the answers that arrived together share a batch.
      await nextTurn();
      this.handling = this.closing ? undefined : this.batches[0];
      if (!this.handling) break;
      await this.deliver(this.handling.messages);
      this.batches.shift();
      this.puller.fill();
    }
    this.draining = undefined;
  }

  private async deliver(messages: Received[]): Promise<void> {
    const deliveries = messages.map(({ delivery }) => delivery);
    try {
      await this.handler([...deliveries]);
    } catch (err) {
      this.log.warn({ err, messages: messages.length }, 'A batch failed and will be delivered again');
      // A plain nack returns at once where there is no retry policy, so the lease is left to run out instead.
      return this.lease(messages, this.horizon.nacked(deliveries, this.clock.now()));
    }
    this.horizon.handled(deliveries);
    const { subscription } = this;
    for (const ackIds of ackRequests(messages)) {
      this.track(
        this.connection.call((client, options) => client.acknowledge({ subscription, ackIds }, options)),
      );
    }
  }

  private readonly extendLeases = (): void => {
    for (const { messages } of this.batches) this.lease(messages, LEASE);
    this.cancelExtension = this.clock.at(this.clock.now() + EXTEND_EVERY, this.extendLeases);
  };

  private lease(messages: Received[], duration: number): void {
    for (const ackIds of ackRequests(messages)) {
      const request = { subscription: this.subscription, ackIds, ackDeadlineSeconds: duration / SECOND };
      this.track(this.connection.use((client) => client.modifyAckDeadline(request, once(LEASE))));
    }
  }

  /** Not awaited: a lost ack or lease only repeats a delivery, and the puller reports an outage. */
  private track(request: Promise<unknown>): void {
    const tracked = request
      .catch((err: unknown) => this.log.debug({ err }, 'Could not ack or lease messages'))
      .finally(() => this.requests.delete(tracked));
    this.requests.add(tracked);
  }

  private async finish(): Promise<void> {
    this.puller.close();
    await this.draining;
    this.cancelExtension();
    // Handed back, but still unhandled: their batches stay, empty, to hold `readUpTo`.
    for (const batch of this.batches) {
      this.lease(batch.messages.splice(0), 0);
      batch.bytes = 0;
    }
    await Promise.all(this.requests);
    await this.connection.close();
  }
}

function isFull(batch: Batch, next: Received): boolean {
  return batch.messages.length === BATCH_MESSAGES || batch.bytes + next.bytes > BATCH_BYTES;
}
