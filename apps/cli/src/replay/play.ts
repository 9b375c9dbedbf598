import type { Config } from '@batchwatch/config';
import type { Event } from '@batchwatch/intake';
import { Feeder } from './feeder.ts';
import { type Outcome, Simulation } from './simulation.ts';

export interface Period {
  from?: number;
  until?: number;
}

const timeOf = (event: Event): number | undefined => event.receivedAt ?? event.eventTime;

/** Runs the services over recorded events. They arrive in order, each at its own time or the latest before it. */
export async function play(
  chunks: AsyncIterable<Event[]>,
  config: Config,
  { from, until }: Period,
): Promise<Outcome> {
  const rest = chunks[Symbol.asyncIterator]();
  const head: Event[][] = [];
  let start = from;
  while (start === undefined) {
    const next = await rest.next();
    if (next.done) break;
    head.push(next.value);
    start = next.value.map(timeOf).find((time) => time !== undefined);
  }
  async function* all(): AsyncIterable<Event[]> {
    yield* head;
    yield* { [Symbol.asyncIterator]: () => rest };
  }

  let arrival = start ?? until ?? Date.now();
  const simulation = await Simulation.start(
    // A replay tells nobody, polls nothing, and cannot reach the user's tables in BigQuery.
    {
      ...config,
      channels: config.channels.map(({ name }) => ({ name })),
      heartbeat: undefined,
      sources: [],
      aws: [],
      firebase: undefined,
      batches: { ...config.batches, ...(config.warehouse && { outcomes: undefined }) },
    },
    Math.min(arrival, until ?? Infinity),
    { history: false, acts: false, inMemory: true },
  );
  try {
    const feeder = new Feeder(simulation);
    feeding: for await (const events of all()) {
      for (const event of events) {
        arrival = Math.max(arrival, timeOf(event) ?? arrival);
        if (until !== undefined && arrival > until) break feeding;
        // A line from before the start arrives late, and must not be taken to have happened then.
        if (from !== undefined && (event.receivedAt ?? from) < from) event.eventTime ??= event.receivedAt;
        while (!feeder.add(event, arrival)) await feeder.deliver();
      }
    }
    await feeder.deliver();
    await simulation.clock.advanceTo(until ?? arrival);
    return await simulation.outcome();
  } finally {
    await simulation.close();
  }
}
