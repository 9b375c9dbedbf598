import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';
import type { Clock } from '@batchwatch/clock';
import type { Logger } from 'pino';
import type { BatchHandler, Consumer } from '../bus.ts';
import type { Batch, Queue } from './queue.ts';
import type { Messages } from './scratch-file.ts';

/** A flood is small messages that bring at least `FLOOD_BYTES` between one look and the next. */
const SMALL_MESSAGE = 64 * 1024;
const FLOOD_BYTES = 4 * 1024;
const LOOK_EVERY = 50;
const QUIET_LOOKS = 3;
const GATHER_FACTOR = 8;
const LONGEST_GATHERING = 2000;

export class EmbeddedConsumer implements Consumer {
  private draining: Promise<void> | undefined;
  private closed = false;

  constructor(
    private readonly queue: Queue,
    private readonly handler: BatchHandler,
    private readonly file: Messages,
    private readonly clock: Clock,
    private readonly log: Logger,
  ) {
    queue.listeners.add(this.wake);
    this.wake();
  }

  readUpTo(): number {
    return this.queue.readUpTo();
  }

  async close(): Promise<void> {
    this.closed = true;
    this.queue.listeners.delete(this.wake);
    await this.draining;
  }

  private readonly wake = (): void => {
    this.draining ??= this.clock.hold(this.drain());
  };

  private async drain(): Promise<void> {
    for (;;) {
      // Lets every publish of one commit join the batch, and keeps a long backlog from starving I/O.
      await nextTurn();
      const batch = this.closed ? undefined : this.queue.take();
      if (!batch) break;
      const startedAt = this.clock.now();
      await this.deliver(batch);
      await this.gather(Math.min(GATHER_FACTOR * (this.clock.now() - startedAt), LONGEST_GATHERING));
    }
    this.draining = undefined;
  }

  /**
   * A batch costs far more than one more item in it, so while a flood lasts the next one gets time to grow.
   * A virtual clock stands still during a delivery, so a replay never waits.
   */
  private async gather(patience: number): Promise<void> {
    let seen = 0;
    // One quiet look may only mean that the disk or another handler held everything up.
    let quietLooksLeft = 0;
    for (let waited = LOOK_EVERY; waited <= patience && !this.closed; waited += LOOK_EVERY) {
      const batch = this.queue.growing();
      if (!batch || batch.bytes > batch.tickets.length * SMALL_MESSAGE) return;
      if (batch.bytes - seen >= FLOOD_BYTES) quietLooksLeft = QUIET_LOOKS;
      else if (--quietLooksLeft <= 0) return;
      seen = batch.bytes;
      await sleep(LOOK_EVERY);
    }
  }

  private async deliver(batch: Batch): Promise<void> {
    try {
      await this.handler(batch.tickets.map((ticket) => this.file.read(ticket)));
    } catch (err) {
      this.log.warn({ err, messages: batch.tickets.length }, 'A batch failed and will be delivered again');
      return this.queue.nack(batch);
    }
    this.queue.ack(batch);
    this.file.ack(batch.tickets);
  }
}
