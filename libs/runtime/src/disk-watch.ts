import { MINUTE, SECOND } from '@batchwatch/clock';
import type { Finding } from '@batchwatch/contracts';
import type { Context } from './context.ts';
import { giveUpSlice, isAmple, keepSpare, roomIn } from './disk.ts';
import { type Episodes, NO_EPISODES, type Problem, reconcile, toNotifier } from './episodes.ts';
import { repeat } from './repeat.ts';

const RECORD = { kind: 'system', key: 'disk' };
const LOOK_EVERY = SECOND / 4;
/** A quota or a limit on file size shows only in a failed write, so after this long events may try again. */
const FAILURE_COUNTS_FOR = 3 * SECOND;
/** Small writes may succeed between those that fail, and the alert must not follow each. */
const STEADY_FOR = MINUTE;
const RETRY_EVERY = 2 * SECOND;
/** Time for senders to come back with what was refused. */
const CATCH_UP = 10 * SECOND;
const NO_ROOM = /No space left|File too large|quota exceeded|Input\/output error/i;

interface Log {
  episodes: Episodes;
  /** The last change, until it has been published. */
  unsent: Finding[];
}

/** Refuses events while the data folder has no room, tells of it once, and resumes when there is room again. */
class DiskWatch {
  private isLow = false;
  private hasSpare = false;
  private fullSince = Infinity;
  private fullUntil = -Infinity;
  private lowAt = -Infinity;
  /** When a write last found no room although the disk had some. */
  private failedAt = -Infinity;
  private retriedAt = -Infinity;
  /** Undefined while it is not known how far the last report got. */
  private reported: boolean | undefined;

  constructor(private readonly context: Context) {}

  /** What we refused is not absent, so no batch run may expire for want of it. */
  readUpTo(): number {
    const now = this.context.clock.now();
    return now < this.fullUntil + CATCH_UP ? this.fullSince : now;
  }

  async look(): Promise<void> {
    const { vitals, clock, log, folder } = this.context;
    const room = await roomIn(folder);
    const now = clock.now();
    const failures = [...vitals.failures].flatMap(([port, failure]) =>
      !this.context[port].shared && NO_ROOM.test(failure.cause) ? failure : [],
    );
    this.isLow = this.isLow ? !isAmple(room) : room.free < room.reserve;
    if (this.isLow) this.lowAt = now;
    const unexplained = failures.map(({ at }) => at).filter((at) => at > this.lowAt);
    this.failedAt = this.isLow ? -Infinity : Math.max(this.failedAt, ...unexplained);
    const isFull = this.isLow || now - this.failedAt < FAILURE_COUNTS_FOR;
    const hasChanged = isFull !== vitals.isDiskFull;
    vitals.isDiskFull = isFull;
    if (isFull) [this.fullSince, this.fullUntil] = [this.readUpTo(), now];
    if (hasChanged && isFull) log.error({ freeBytes: room.free }, 'the disk is full, so events are refused');
    if (hasChanged && !isFull) log.info({ freeBytes: room.free }, 'events are taken again');

    const needsSpare = !isFull && !this.hasSpare;
    this.hasSpare = !isFull;
    if (needsSpare) await keepSpare(folder);
    const madeRoom = this.isLow && (await giveUpSlice(folder, room));
    if (hasChanged || madeRoom || (vitals.failures.size > 0 && now - this.retriedAt >= RETRY_EVERY))
      await this.retry();
    await this.report(isFull || unexplained.length > 0 || now - this.failedAt < STEADY_FOR);
  }

  private async retry(): Promise<void> {
    const { bus, warehouse, clock, log } = this.context;
    this.retriedAt = clock.now();
    if (!warehouse.shared)
      await warehouse
        .check()
        .catch((err: unknown) => log.warn({ err }, 'the warehouse cannot be opened yet'));
    if (clock.now() < this.fullUntil + CATCH_UP) bus.retryNow?.();
  }

  private async report(isFull: boolean): Promise<void> {
    if (isFull === this.reported) return;
    this.reported = undefined;
    const { store, clock } = this.context;
    const [record] = await store.read<Log>(RECORD.kind, [RECORD.key]);
    const before = record?.value ?? { episodes: NO_EPISODES, unsent: [] };
    const problems = { disk: isFull ? diskProblem(clock.now()) : undefined };
    const { episodes, findings } = reconcile(
      before.episodes,
      problems,
      'There is room again, and events are taken.',
    );
    const unsent = [...before.unsent, ...findings];
    if (unsent.length > 0) {
      const ifVersion = record?.version ?? 0;
      await store.write(RECORD.kind, [{ key: RECORD.key, ifVersion, value: { episodes, unsent } }]);
      await this.context.publish(toNotifier(unsent));
      await store.write(RECORD.kind, [
        { key: RECORD.key, ifVersion: ifVersion + 1, value: { episodes, unsent: [] } },
      ]);
    }
    this.reported = isFull;
  }
}

const diskProblem = (since: number): Problem => ({
  subject: { type: 'system', name: 'disk' },
  reason: 'DISK_FULL',
  message:
    'The disk of the data folder is full. New events and pings are refused, so failures go unreported. Make room, and Batchwatch goes on by itself.',
  affected: [],
  since,
});

/** Watches until the returned function is called. */
export function watchDisk(context: Context): () => Promise<void> {
  const watch = new DiskWatch(context);
  context.horizon.watch('collector', watch);
  return repeat(context.clock, LOOK_EVERY, () =>
    watch.look().catch((err: unknown) => context.log.debug({ err }, 'could not finish a look at the disk')),
  );
}
