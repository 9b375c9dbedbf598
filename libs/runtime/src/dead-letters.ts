import { isUtf8 } from 'node:buffer';
import { createHash } from 'node:crypto';
import type { Delivery } from '@batchwatch/bus';
import { isoTime } from '@batchwatch/clock';
import type { DeadLetter, Finding, Service } from '@batchwatch/contracts';
import type { Stored } from '@batchwatch/store';
import { DeadLetterStore, type Listed } from './dead-letter-store.ts';
import { type Problem, episodeId } from './episodes.ts';
import type { Ports } from './ports.ts';
import type { Publisher } from './publisher.ts';

const EPISODE = { kind: 'system', key: 'dead-letters' };

export interface Rejection {
  delivery: Delivery;
  error: string;
}

/** Messages that can never succeed as they are. One incident is open for as long as there are any. */
export class DeadLetters extends DeadLetterStore {
  constructor(
    private readonly ports: Ports,
    private readonly publisher: Publisher,
  ) {
    super(ports.store);
  }

  async keep(service: Service, subscription: string, rejections: Rejection[]): Promise<void> {
    const { clock, log } = this.ports;
    const failedAt = isoTime(clock.now());
    const letters = rejections.map(({ delivery, error }): DeadLetter => {
      const encoding = isUtf8(delivery.data) ? 'utf8' : 'base64';
      return {
        id: createHash('sha256').update(`${subscription}\n${delivery.id}`).digest('hex').slice(0, 24),
        service,
        subscription,
        messageId: delivery.id,
        error,
        publishedAt: isoTime(delivery.publishedAt),
        failedAt,
        attributes: delivery.attributes,
        data: delivery.data.toString(encoding),
        encoding,
      };
    });
    await this.write(letters);
    // The cause can quote the message, which only an admin may read.
    log.warn({ subscription, count: letters.length }, 'kept messages that cannot be read as dead letters');
    await this.report();
  }

  /** Hands one dead letter, or all, back to the service that refused it. Returns how many. */
  async retry(id?: string): Promise<number> {
    let count = 0;
    for await (const page of this.select(id)) {
      await this.publisher.publish(page.map(({ key }) => ({ topic: 'retries', item: { id: key } })));
      count += page.length;
    }
    return count;
  }

  /** Throws one dead letter away, or all. Returns how many. */
  async discard(id?: string): Promise<number> {
    let count = 0;
    for await (const page of this.select(id)) count += await this.remove(page);
    await this.report();
    return count;
  }

  private async *select(id: string | undefined): AsyncIterable<Stored<Listed>[]> {
    if (id === undefined) yield* this.pages();
    else yield await this.find([id]);
  }

  /**
   * Follows every write and removal: opens or ends the episode to match, and looks again in case of a race.
   * Each change is stored before it is told, so an episode that has ended is never taken for an open one.
   */
  async report(): Promise<void> {
    const { store, clock } = this.ports;
    const [[letter], [episode]] = await Promise.all([
      this.list({ limit: 1 }),
      store.read<Finding>(EPISODE.kind, [EPISODE.key]),
    ]);
    if (episode) await this.publisher.publish([{ topic: 'findings', item: episode.value }]);
    const open = episode?.value.resolution === null ? episode.value : undefined;
    const ifVersion = episode?.version ?? 0;
    const value = letter
      ? !open && findingAbout(letter.value, clock.now(), ifVersion)
      : open && { ...open, version: 2, resolution: 'No dead letters are left.' };
    if (!value) return;
    await store.write(EPISODE.kind, [{ key: EPISODE.key, ifVersion, value }]);
    await this.report();
  }
}

function findingAbout({ subscription }: DeadLetter, since: number, ordinal: number): Finding {
  const problem: Problem = {
    subject: { type: 'system', name: 'dead-letters' },
    reason: 'DEAD_LETTERS',
    message: `Messages on ${subscription} cannot be read and are not counted. An admin finds them and the cause at /api/dead-letters.`,
    affected: [],
    since,
  };
  return { ...problem, episode: episodeId(problem, ordinal), version: 1, resolution: null };
}

export function deliveryOf(letter: DeadLetter, now: number): Delivery {
  return {
    id: letter.messageId,
    data: Buffer.from(letter.data, letter.encoding),
    attributes: letter.attributes,
    publishedAt: Date.parse(letter.publishedAt),
    since: now,
  };
}
