import { SECOND, VirtualClock } from '@batchwatch/clock';
import { configSchema } from '@batchwatch/config';
import { InputError } from '@batchwatch/contracts';
import { scratchFolder } from '@batchwatch/testing';
import { pino } from 'pino';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { LEASE } from './draft.ts';
import { Context, Entities } from './index.ts';

/** Adds numbers up, announces each, and may ask for an effect. */
const tally = (perform) => ({
  kind: 'tallies',
  decide(state = { sum: 0, seen: [] }, message) {
    if (message.type === 'poison') throw new Error('no rule for this');
    if (message.type !== 'add')
      return { state: { ...state, seen: [...state.seen, message.type] }, reason: 'seen' };
    return {
      state: { ...state, sum: state.sum + message.amount },
      reason: 'added',
      publish: [{ topic: 'retries', item: { id: `${message.amount}` } }],
      effects: perform ? ['work'] : [],
    };
  },
  present: (state) => ({ view: state }),
  perform,
});

async function setUp() {
  const clock = new VirtualClock(0);
  const context = await Context.open(configSchema.parse({}), {
    folder: scratchFolder(),
    scratch: true,
    clock,
    log: pino({ level: 'silent' }),
  });
  const published = [];
  const consumer = context.bus.consume('monitoring-retries-notifier-sub', async (batch) => {
    published.push(...batch.flatMap(({ data }) => JSON.parse(data.toString())).map(({ id }) => id));
  });
  const replicas = [];
  onTestFinished(async () => {
    for (const replica of replicas) await replica.onApplicationShutdown();
    await consumer.close();
    await context.close();
  });
  const replica = (entity, on = context) => {
    const entities = new Entities(entity, on);
    void entities.onApplicationBootstrap();
    replicas.push(entities);
    return entities;
  };
  return { clock, context, published, replica, stateOf: (key) => context.views.read('tallies', key) };
}

const add = (amount, key = 'k') => ({ key, message: { type: 'add', amount } });

describe('entities', () => {
  it('lose no update when replicas race', async () => {
    const { clock, replica, published, stateOf } = await setUp();
    const replicas = [replica(tally()), replica(tally()), replica(tally())];
    await Promise.all(Array.from({ length: 60 }, (_, index) => replicas[index % 3].apply([add(index)])));
    await clock.advanceBy(2 * LEASE);
    expect((await stateOf('k')).sum).toBe(1770);
    expect(published).toHaveLength(60);
  });

  it('keep a message in the outbox until the bus has taken it', async () => {
    const { clock, context, replica, published } = await setUp();
    const { publish } = context.bus;
    context.bus.publish = () => Promise.reject(new Error('the bus is away'));
    await replica(tally()).apply([add(7)]);
    await clock.advanceBy(2 * LEASE);
    expect(published).toEqual([]);
    context.bus.publish = publish;
    await clock.advanceBy(5 * LEASE);
    expect(published).toEqual(['7']);
  });

  it('send at once what the last process left in an embedded store', async () => {
    const { clock, context, replica, published } = await setUp();
    const crashed = new Context(context.config, { ...context, clock: new VirtualClock(0) });
    vi.spyOn(context.bus, 'publish').mockRejectedValueOnce(new Error('killed'));
    await new Entities(tally(), crashed).apply([add(7)]);
    await clock.advanceBy(1);
    replica(tally());
    await clock.settle();
    expect(published).toEqual(['7']);
  });

  it('send the messages of a write that seemed to fail', async () => {
    const { clock, context, replica, published } = await setUp();
    const write = context.store.write.bind(context.store);
    const entities = replica(tally());
    await clock.settle();
    vi.spyOn(context.store, 'write').mockImplementationOnce(async (...values) => {
      await write(...values);
      throw new Error('the answer was lost');
    });
    await expect(entities.apply([add(7)])).rejects.toThrow('the answer was lost');
    await clock.advanceBy(2 * LEASE);
    expect(published).toEqual(['7']);
  });

  it('make what the config declares, although the store was away at the start', async () => {
    const { clock, context, replica, stateOf } = await setUp();
    const read = vi.spyOn(context.store, 'read').mockRejectedValue(new Error('the store is away'));
    replica({ ...tally(), declared: () => ['owed'] });
    await clock.advanceBy(LEASE);
    read.mockRestore();
    await clock.advanceBy(LEASE);
    expect((await stateOf('owed')).seen).toEqual(['wake']);
  });

  it('empty an outbox whose clearing went down with a later write', async () => {
    const { clock, context, replica } = await setUp();
    const entities = replica(tally());
    const { publish } = context.bus;
    vi.spyOn(context.bus, 'publish').mockImplementationOnce(function (...values) {
      vi.spyOn(clock, 'now').mockReturnValue(10);
      return publish.apply(this, values);
    });
    await entities.apply([add(1)]);
    vi.spyOn(context.store, 'read').mockRejectedValueOnce(new Error('the store is away'));
    await expect(entities.apply([add(2)])).rejects.toThrow('the store is away');
    clock.now.mockRestore();
    await clock.advanceBy(2 * LEASE);
    expect(await context.store.read('tallies', ['k'])).toMatchObject([{ value: { outbox: [] } }]);
  });

  it('clear published mail with the next write, and send nothing twice', async () => {
    const { clock, context, replica, published } = await setUp();
    const slowClock = new VirtualClock(0);
    let now = 0;
    vi.spyOn(slowClock, 'now').mockImplementation(() => now++);
    const entities = replica(tally(), new Context(context.config, { ...context, clock: slowClock }));
    for (const amount of [1, 2, 3]) await entities.apply([add(amount)]);
    await entities.onApplicationShutdown();
    expect(await context.store.read('tallies', ['k'])).toMatchObject([{ version: 4, value: { outbox: [] } }]);
    await clock.settle();
    expect(published).toEqual(['1', '2', '3']);
  });

  it('tell an entity `unknown` when the replica that claimed its effect is gone', async () => {
    const { clock, context, replica, stateOf } = await setUp();
    const frozen = new Context(context.config, { ...context, clock: new VirtualClock(0) });
    await new Entities(
      tally(() => new Promise(() => {})),
      frozen,
    ).apply([add(1)]);
    replica(tally());
    await clock.advanceBy(LEASE - SECOND);
    expect((await stateOf('k')).seen).toEqual([]);
    await clock.advanceBy(SECOND);
    expect((await stateOf('k')).seen).toEqual(['unknown', 'wake']);
  });

  it('feed back the result of an effect, or `unknown` if it throws', async () => {
    const { clock, replica, stateOf } = await setUp();
    await replica(tally(async () => ({ type: 'done' }))).apply([add(1, 'good')]);
    await replica(tally(() => Promise.reject(new Error('refused')))).apply([add(1, 'bad')]);
    await clock.settle();
    expect([(await stateOf('good')).seen, (await stateOf('bad')).seen]).toEqual([['done'], ['unknown']]);
  });

  it('take no more messages while very many effects are under way', async () => {
    const { replica, stateOf } = await setUp();
    let release;
    const done = new Promise((resolve) => (release = () => resolve({ type: 'done' })));
    const entities = replica(tally(() => done));
    await entities.apply(Array.from({ length: 10_000 }, (_, index) => add(1, `k${index}`)));
    const waiting = entities.apply([add(1, 'late')]);
    await replica(tally()).apply([add(1, 'other')]);
    const before = await stateOf('late');
    release();
    await waiting;
    expect([before, (await stateOf('late')).sum]).toEqual([undefined, 1]);
  });

  it('refuse a message that breaks its decision, and apply the rest', async () => {
    const { replica, stateOf } = await setUp();
    const applied = replica(tally()).apply([add(1), { key: 'k', message: { type: 'poison' } }, add(2)]);
    await expect(applied).rejects.toThrow(InputError);
    expect((await stateOf('k')).sum).toBe(3);
  });
});
