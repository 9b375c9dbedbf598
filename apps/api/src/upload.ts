import { keyOf } from '@batchwatch/contracts';
import { type Entry, type Event, MAX_LINE_BYTES, Packer, readEntry, TooLargeError } from '@batchwatch/intake';
import type { Context } from '@batchwatch/runtime';
import { ServiceUnavailableException } from '@nestjs/common';
import { z } from 'zod';
import type { Hold } from './allowance.ts';
import { roomOnBus } from './back-pressure.ts';
import type { Turns } from './turns.ts';

const MAX_REJECTED = 10_000;
const MAX_BAD_LINES = 1_000_000;
const MAX_SUBJECTS = 200_000;
const MAX_ITEMS_HELD = 20_000;
const FEW_LINES = 50;
const HOLD_FOR = 250;
/** Roughly what a line takes in memory once it is read, however short it is. */
const BYTES_A_LINE = 250;
const ONLY_FOR_REPLAY = {
  'batch-action': 'type: "batch-action" is only read by replay. To resolve a run, use its resolve route',
  'task-action': 'type: "task-action" is only read by replay. To act on a task, use its routes',
};

export const receipt = z.object({
  accepted: z.number().int(),
  rejected: z.array(z.object({ line: z.number().int(), error: z.string() })),
  rejectedTotal: z
    .number()
    .int()
    .optional()
    .describe(`Only when \`rejected\` was cut to its first ${MAX_REJECTED}`),
});
export type Receipt = z.infer<typeof receipt>;

/** The events of one request on their way to the bus. One part is being made durable while the next is read. */
export class Upload {
  private readonly packer = new Packer((event) => this.admit(event));
  private readonly rejected: Receipt['rejected'] = [];
  /** The tasks, runs and campaigns that the request names. */
  private readonly subjects = new Set<string>();
  private readonly since = performance.now();
  private unfinishedBytes = 0;
  private rejectedTotal = 0;
  private accepted = 0;
  private lastLine = 0;
  private chunksHeld = 0;
  private heldSince: number | undefined;
  private publishing = Promise.resolve();
  private failed = false;

  constructor(
    private readonly context: Context,
    private readonly turns: Turns,
    private readonly hold: Hold,
  ) {}

  /** Makes room for text that has arrived, and is not cut into lines yet. Of an endless line little is kept. */
  expect(bytes: number): void {
    this.unfinishedBytes = Math.min(this.unfinishedBytes + bytes, 2 * MAX_LINE_BYTES);
    this.makeRoom(0);
  }

  /** Takes one chunk of lines, and publishes once it holds `maxChunks` or has held them for a while. */
  async add(lines: Entry[], maxChunks: number): Promise<void> {
    this.makeRoom(lines.length);
    this.unfinishedBytes = 0;
    const isBulk = this.lastLine + lines.length > FEW_LINES;
    await roomOnBus(this.context, isBulk ? 'bulk' : 'small');
    if (isBulk) await this.turns.take(this.since);
    const now = this.context.clock.now();
    this.heldSince ??= now;
    for (const line of lines) {
      const read = readEntry(line);
      if ('error' in read) this.reject(read.line, read.error);
      else if (read.event.type === 'batch-action' || read.event.type === 'task-action')
        this.reject(read.line, ONLY_FOR_REPLAY[read.event.type]);
      else this.packer.add(read.event, now);
      this.lastLine = read.line;
    }
    const isFull = ++this.chunksHeld >= maxChunks || this.packer.items >= MAX_ITEMS_HELD;
    if (isFull || now - this.heldSince >= HOLD_FOR) await this.publish();
  }

  /** Resolves once every good line so far is durable. */
  async finish(): Promise<Receipt> {
    await this.publish();
    await this.published();
    const { accepted, rejected, rejectedTotal } = this;
    return { accepted, rejected, ...(rejectedTotal > rejected.length && { rejectedTotal }) };
  }

  /** Finishes a request that cannot be read to its end, and says what became of it. */
  async stop(): Promise<string> {
    const { accepted } = await this.finish();
    if (accepted === 0) return 'Nothing was kept.';
    return `The ${accepted} good events up to line ${this.lastLine} were kept, and sending them again is safe.`;
  }

  private admit(event: Event): void {
    const subject = 'task' in event ? event.task : keyOf(event.campaignId, event.runId ?? '');
    if (this.subjects.add(subject).size > MAX_SUBJECTS)
      throw new TooLargeError('the request names more than 200,000 tasks, runs and campaigns');
  }

  private reject(line: number, error: string): void {
    if (++this.rejectedTotal <= MAX_REJECTED) this.rejected.push({ line, error });
    if (this.rejectedTotal <= MAX_BAD_LINES) return;
    const first = `the first is line ${this.rejected[0]?.line}: ${this.rejected[0]?.error}`;
    throw new TooLargeError(`the request holds more than 1,000,000 bad lines (${first})`);
  }

  private makeRoom(newLines: number): void {
    this.hold(
      this.unfinishedBytes + (newLines + this.rejected.length + this.subjects.size / 4) * BYTES_A_LINE,
    );
  }

  private async publish(): Promise<void> {
    await this.published();
    this.accepted += this.packer.size;
    this.publishing = this.context.publish(this.packer.take(), this.heldSince).catch((error: unknown) => {
      this.context.log.error({ err: error }, 'could not publish events');
      this.failed = true;
    });
    this.chunksHeld = 0;
    this.heldSince = undefined;
  }

  private async published(): Promise<void> {
    await this.publishing;
    if (this.failed) {
      throw new ServiceUnavailableException(
        'The events could not all be stored. Sending them all again is safe.',
      );
    }
  }
}
