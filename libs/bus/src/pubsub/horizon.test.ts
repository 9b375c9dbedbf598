import { expect, test } from 'vitest';
import { Horizon } from './horizon.ts';
import { lostFor } from './timing.ts';

/** Answers an empty pull every 2 s, and returns the estimate in seconds. */
function idle(horizon: Horizon, from: number, to: number) {
  for (let second = from; second <= to; second += 2) horizon.answered(second * 1000, second * 1000, []);
  return horizon.time() / 1000;
}

test('it starts in the distant past, and then trails an idle subscription by 3 s', () => {
  const horizon = new Horizon();
  expect(idle(horizon, 100, 100)).toBe(0);
  expect(idle(horizon, 102, 110)).toBe(107);
});

test('in a backlog, one fresh message or empty answer does not outweigh the old ones', () => {
  const horizon = new Horizon();
  idle(horizon, 100, 110);
  horizon.answered(111_000, 111_000, [{ id: 'old', since: 90_000 }]);
  horizon.answered(112_000, 112_000, [{ id: 'fresh', since: 112_000 }]);
  expect(idle(horizon, 113, 113)).toBe(87);
  expect(idle(horizon, 115, 117)).toBe(114);
});

test('a few empty answers do not end a long backlog', () => {
  const horizon = new Horizon();
  idle(horizon, 100, 110);
  horizon.answered(111_000, 111_000, [{ id: 'old', since: 50_000 }]);
  expect(idle(horizon, 112, 124)).toBe(47);
  expect(idle(horizon, 126, 130)).toBe(127);
});

test('after a broken connection it waits until lost messages would be back', () => {
  const horizon = new Horizon();
  idle(horizon, 100, 110);
  horizon.mayHaveLost(120_000);
  expect(idle(horizon, 122, 154)).toBe(107);
  expect(idle(horizon, 156, 156)).toBe(153);
});

test('a long ack deadline keeps lost messages away for longer', () => {
  const horizon = new Horizon(lostFor(600_000));
  idle(horizon, 100, 110);
  horizon.mayHaveLost(120_000);
  expect(idle(horizon, 122, 738)).toBe(107);
  expect(idle(horizon, 740, 740)).toBe(737);
});

test('frequent breaks delay it, but do not stop it', () => {
  const horizon = new Horizon();
  for (let second = 100; second < 500; second += 10) {
    idle(horizon, second, second + 8);
    horizon.mayHaveLost((second + 9) * 1000);
  }
  expect(horizon.time()).toBeGreaterThan(450_000);
});

test('a nacked message holds it, longer each time, until another replica must have taken it', () => {
  const horizon = new Horizon();
  const nack = () => horizon.nacked([{ id: 'a', since: 90_000 }], 100_000);
  expect([nack(), nack(), nack()]).toEqual([10_000, 20_000, 40_000]);
  expect(idle(horizon, 100, 194)).toBe(87);
  expect(idle(horizon, 196, 196)).toBe(193);
});

test('it tells how long nacked messages may be away, until they are handled', () => {
  const horizon = new Horizon();
  const [a, b] = [[{ id: 'a', since: 90_000 }], [{ id: 'b', since: 95_000 }]];
  horizon.mayHaveLost(100_000);
  for (const messages of [a, b, b]) horizon.nacked(messages, 100_000);
  expect(horizon.away()).toEqual({ since: 87_000, until: 155_000 });
  horizon.handled([...a, ...b]);
  expect(horizon.away()).toBeUndefined();
});
