import { name } from '@batchwatch/contracts';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { healthOf, phaseOf } from './dms.ts';
import { looksStreaming } from './emr-suspect.ts';
import { Pace } from './pace.ts';
import { quoted, taskName } from './text.ts';

const seeded = { seed: 8, numRuns: 200 };

test('however calls arrive, no stretch of time holds more than the burst and its refill', () => {
  const gaps = fc.array(fc.nat(3000), { maxLength: 40, size: 'max' });
  const holds = fc.property(gaps, (all) => {
    const pace = new Pace([3, 0.5]);
    let now = performance.now();
    const times = all.map((gap) => (now += gap) + pace.book(now));
    return times.every((from, first) =>
      times.slice(first).every((until, index) => index + 1 <= 3 + (until - from) / 2000 + 1e-6),
    );
  });
  fc.assert(holds, seeded);
});

test('any two tables get valid names that differ', () => {
  const text = fc.string({ unit: fc.constantFrom('a', ' ', '\n', '\ud800', '😀', 'x'.repeat(150)) });
  const holds = fc.property(text, text, (one, other) => {
    const names = [one, other].map((table) => taskName('dms', 'prod', table));
    return names.every((each) => name.safeParse(each).success) && (names[0] === names[1]) === (one === other);
  });
  fc.assert(holds, seeded);
});

test.each([
  ['no route to mysql://app:hunter2@db/shop', 'no route to mysql://***@db/shop'],
  ['Server=db;Password={a;b};Port=1', 'Server=db;Password=***;Port=1'],
  [
    "Bad signature.\n\nThe Canonical String for this request should have been\n'x-amz-security-token:abc'",
    'Bad signature.',
  ],
])('logins are removed from %j', (text, shown) => expect(quoted(text)).toBe(shown));

test.each([
  ['orders_stream', true],
  ['com.acme.StreamingJob', true],
  ['flink-yarn-session', true],
  ['clickstream-daily', false],
  ['hadoop-streaming', false],
])('%s is streaming: %s', (text, is) => expect(looksStreaming([text])).toBe(is));

test.each([
  ['Stop Reason NORMAL', 'paused'],
  ['Stop Reason STOPPED_AT_COMMIT_TIME', 'paused'],
  ['Last Error Not a normal shutdown. Stop Reason FATAL_ERROR Error Level FATAL', 'broken'],
  ['Stop Reason RECYCLE_TASK', 'broken'],
])('a task that stopped with %j is %s', (StopReason, phase) =>
  expect(phaseOf({ Status: 'stopped', MigrationType: 'cdc', StopReason })).toBe(phase),
);

test.each([
  ['Validated', 0, 'fine'],
  ['No primary key', 0, 'fine'],
  ['Pending records', 0, 'fine'],
  ['Pending records', 3, 'wrong'],
  ['Suspended records', 0, 'unchecked'],
  ['Quarantined', 0, 'strange'],
])(
  'a table whose validation shows %j, with %i records failed, is %s',
  (ValidationState, ValidationFailedRecords, is) =>
    expect(healthOf({ TableState: 'Table completed', ValidationState, ValidationFailedRecords }).is).toBe(is),
);
