import { expect, test } from 'vitest';
import { Turns } from './turns.ts';

const secondsAgo = (age) => performance.now() - age * 1000;

test('the oldest upload is read first, and those far behind are refused once they have waited long', async () => {
  const turns = new Turns();
  const served = [];
  const ages = [0, ...Array.from({ length: 12 }, (_, index) => 60 + index)];
  await Promise.allSettled(ages.map((age) => turns.take(secondsAgo(age)).then(() => served.push(age))));
  expect(served).toEqual([71, 70, 69, 68, 67, 66, 65, 64, 63, 0]);
});

test("one server's uploads do not queue behind another's", async () => {
  const [busy, idle] = [new Turns(), new Turns()];
  const crowd = Promise.allSettled(Array.from({ length: 12 }, () => busy.take(secondsAgo(70))));
  await expect(idle.take(secondsAgo(60))).resolves.toBeUndefined();
  await crowd;
});
