import type { Bus } from '@batchwatch/bus';
import type { Clock } from '@batchwatch/clock';
import { type Outgoing, TOPICS } from '@batchwatch/contracts';
import { Batcher } from './batcher.ts';
import { type Sealed, joined, sealOne } from './sealed.ts';
import type { Topology } from './topology.ts';

const CONCURRENT_PUBLISHES = 4;

interface Request {
  items: Sealed[];
  since: number;
}

/** Packs the items of concurrent callers into few messages, since a message costs far more than an item. */
export class Publisher {
  private readonly batcher = new Batcher<Request, void>(
    (requests) => this.send(requests),
    CONCURRENT_PUBLISHES,
  );

  constructor(
    private readonly bus: Bus,
    private readonly topology: Topology,
    private readonly clock: Clock,
  ) {}

  publish(items: Outgoing[], since?: number): Promise<void> {
    return this.post(items.map(sealOne), since);
  }

  post(items: Sealed[], since = this.clock.now()): Promise<void> {
    return items.length > 0 ? this.clock.hold(this.batcher.add({ items, since })) : Promise.resolve();
  }

  private async send(requests: Request[]): Promise<void> {
    const since = requests.reduce((oldest, request) => Math.min(oldest, request.since), Infinity);
    await Promise.all(
      joined(requests.flatMap(({ items }) => items)).map(([topic, texts]) =>
        this.bus.publish(
          this.topology.topics[topic],
          texts.map((json) => ({ data: 'single' in TOPICS[topic] ? json : `[${json}]`, since })),
        ),
      ),
    );
  }
}
