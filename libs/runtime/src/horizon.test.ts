import { MINUTE, SECOND, VirtualClock } from '@batchwatch/clock';
import { openStore } from '@batchwatch/store';
import { scratchFolder } from '@batchwatch/testing';
import { pino } from 'pino';
import { expect, test } from 'vitest';
import { Horizon } from './horizon.ts';

test('the lag of a service that has stopped is counted from when it stopped', async () => {
  const clock = new VirtualClock(Date.parse('2027-01-04T09:00:00Z'));
  const store = await openStore({ folder: scratchFolder(), scratch: true });
  const ports = { clock, store, bus: { shared: true }, log: pino({ level: 'silent' }) };
  const [api, workers] = [new Horizon(ports), new Horizon(ports)];
  for (const service of ['collector', 'aggregator', 'notifier'])
    workers.watch(service, { readUpTo: () => clock.now() });
  api.start();
  workers.start();
  await clock.advanceTo(clock.now() + 3 * MINUTE);

  await workers.close();
  await clock.advanceTo(clock.now() + 10 * SECOND);
  expect(api.readUpTo(['collector'])).toBe(0);
  expect(api.lag()).toBeGreaterThanOrEqual(10 * SECOND);
  expect(api.lag()).toBeLessThanOrEqual(12 * SECOND);
  await api.close();
  await store.close();
});

test.each(['stops', 'dies'])('batches that failed hold their service back after it %s', async (how) => {
  const clock = new VirtualClock(Date.parse('2027-01-04T09:00:00Z'));
  const store = await openStore({ folder: scratchFolder(), scratch: true });
  const ports = { clock, store, bus: { shared: true }, log: pino({ level: 'silent' }) };
  const away = { since: clock.now() - 30 * MINUTE, until: clock.now() + 10 * MINUTE };
  const itsPorts = { ...ports };
  const old = new Horizon(itsPorts);
  old.watch('collector', { readUpTo: () => away.since, away: () => away });
  old.watch('aggregator', { readUpTo: () => clock.now() });
  old.start();
  await clock.advanceTo(clock.now() + 2 * SECOND);
  if (how === 'dies') itsPorts.store = undefined;
  await old.close();

  const next = new Horizon(ports);
  for (const service of ['collector', 'aggregator']) next.watch(service, { readUpTo: () => clock.now() });
  next.start();
  await clock.advanceTo(away.until - SECOND);
  expect(next.readUpTo(['collector'])).toBe(away.since);
  expect(next.readUpTo(['aggregator'])).toBe(clock.now());
  await clock.advanceTo(away.until + 2 * SECOND);
  expect(next.readUpTo(['collector'])).toBe(clock.now());
  await next.close();
  expect(await store.count('replicas')).toBe(0);
  await store.close();
});
