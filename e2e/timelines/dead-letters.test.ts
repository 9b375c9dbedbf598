import { TOPICS } from '@batchwatch/contracts';
import fc from 'fast-check';
import { expect, it, vi } from 'vitest';
import { time, timeline } from './timeline.fixture.ts';

it('sets a bad message aside, counts the rest, and alerts until none is left', async () => {
  const t = await timeline();
  const { bus, deadLetters } = t.context;
  const entry = { campaign_id: 'c', run_id: 'r', contact_id: 1, status: 'SENT' };
  await bus.publish(TOPICS.log.name, [
    { data: '{"campaignId":' },
    { data: JSON.stringify(entry) },
    { data: Buffer.from([0xff]) },
  ]);
  await t.at('09:01');
  expect((await t.outcome()).batchRuns).toMatchObject([{ sent: 1 }]);

  expect(await deadLetters.retry()).toBe(2);
  await t.at('09:02');
  const letters = (await deadLetters.list({ limit: 10 })).map(({ value }) => value);
  expect(letters.map(({ data }) => data).sort()).toEqual(['/w==', '{"campaignId":']);
  expect(letters[0].error).toContain('not valid JSON');

  await deadLetters.discard();
  expect(await t.told()).toEqual([
    '09:00 opened dead-letters DEAD_LETTERS',
    '09:02 resolved dead-letters DEAD_LETTERS',
  ]);
});

it('alerts again after the end of its last alert was cut short', async () => {
  const t = await timeline();
  const { bus, deadLetters } = t.context;
  await bus.publish(TOPICS.log.name, [{ data: '{' }]);
  await t.at('09:01');
  const publish = bus.publish.bind(bus);
  vi.spyOn(bus, 'publish').mockImplementation(async (topic, messages) => {
    await publish(topic, messages);
    if (messages[0].data.includes('are left')) throw new Error('the answer was lost');
  });
  await expect(deadLetters.discard()).rejects.toThrow('the answer was lost');
  bus.publish.mockRestore();
  await t.at('09:02');
  await bus.publish(TOPICS.log.name, [{ data: '{' }]);
  await t.at('09:03');
  expect((await t.told()).map((line) => line.slice(6, 12))).toEqual(['opened', 'resolv', 'opened']);
});

it.each([
  ['text', { data: Buffer.from('😀"é'.repeat(100_000)) }, 'utf8'],
  ['control characters', { data: Buffer.alloc(3e6) }, 'utf8'],
  ['bytes', { data: Buffer.alloc(300_000, 0xff) }, 'base64'],
  ['attributes', { data: Buffer.from('{'), attributes: { note: '\u0001'.repeat(50_000) } }, 'utf8'],
])('keeps large %s whole in small records, until they are discarded', async (_what, message, encoding) => {
  const t = await timeline();
  const { bus, store, deadLetters } = t.context;
  const records = () => store.scan('dead-letters', { limit: 1000 });
  await bus.publish(TOPICS.log.name, [message]);
  await t.at('09:01');
  expect(await deadLetters.retry()).toBe(1);
  await t.at('09:02');

  const sizes = (await records()).map(({ value }) => Buffer.byteLength(JSON.stringify(value)));
  expect(Math.max(...sizes)).toBeLessThan(256_000);
  expect(await deadLetters.count()).toBe(1);
  const [listed] = await deadLetters.list({ limit: 10 });
  const [{ value }] = await deadLetters.read([listed.key]);
  expect(value).toMatchObject({ encoding, attributes: message.attributes ?? {} });
  expect(Buffer.from(value.data, encoding).equals(message.data)).toBe(true);
  expect(await deadLetters.discard()).toBe(1);
  expect(await records()).toEqual([]);
});

it('counts a large message when it is tried again', async () => {
  const t = await timeline();
  const { store, deadLetters } = t.context;
  const contactIds = Array.from({ length: 3000 }, (_, index) => `${index}`.padEnd(100, 'é'));
  const data = Buffer.from(JSON.stringify({ campaignId: 'c', runId: 'r', status: 'sent', contactIds }));
  const delivery = { id: 'm', data, attributes: {}, publishedAt: t.clock.now() };
  await deadLetters.keep('collector', 'monitoring-sender', [{ delivery, error: 'x'.repeat(300_000) }]);
  await deadLetters.retry();
  await t.at('09:01');
  expect((await t.outcome()).batchRuns).toMatchObject([{ sent: 3000 }]);
  expect(await store.count('dead-letters')).toBe(0);
});

it('counts a run with the longest ids, and refuses longer ones at the edge', async () => {
  const t = await timeline();
  const record = (id) => ({ campaignId: id, runId: id, contactId: 1, status: 'sent' });
  await t.at('09:01', record('語'.repeat(256)), record('😀'.repeat(128)));
  await expect(t.at('09:02', record('😀'.repeat(256)))).rejects.toThrow('an emoji counts as two');
  expect((await t.outcome()).batchRuns).toMatchObject([{ sent: 1 }, { sent: 1 }]);
});

it('sets aside only the bad item of a message', async () => {
  const t = await timeline();
  const event = { type: 'task', status: 'failed', timeGiven: false, sequence: 1 };
  const good = { ...event, task: 'load', eventTime: t.clock.now(), receivedAt: t.clock.now() };
  await t.context.bus.publish(TOPICS.taskEvents.name, [{ data: JSON.stringify([event, good]) }]);
  await t.at('09:01');
  expect(await t.task('load')).toMatchObject({ taskStatus: 'TASK_FAILURE' });
  const letters = await t.context.deadLetters.list({ limit: 10 });
  expect(new Set(letters.map(({ value }) => value.data))).toEqual(new Set([JSON.stringify([event])]));
});

it('makes no dead letter of any good events, whatever their times', async () => {
  const config = JSON.stringify({
    tasks: [
      { name: 'a', every: '7m1s', finishWithin: '1001ms' },
      { name: 'b', schedule: '*/7 * * * *', everySlot: true },
    ],
    pipelines: [{ name: 'P', needs: { c: ['a', 'b'] }, deadline: '*/11 * * * *', maxAge: '13m' }],
  });
  const odd = fc.oneof(
    fc.constantFrom('1990-01-01T00:00:00Z', '9999-12-31T23:59:59.999Z'),
    fc.integer({ min: -1e8, max: 1e8 }).map((offset) => new Date(time('09:00') + offset).toISOString()),
  );
  const rarely = (values) => fc.oneof({ arbitrary: fc.constant(undefined), weight: 12 }, values);
  const run = fc.record({
    task: fc.constantFrom('a', 'b', 'c'),
    takes: fc.noBias(fc.nat(300_000)),
    start: fc.record({ eventTime: rarely(odd) }),
    end: fc.record({
      status: fc.oneof({ arbitrary: fc.constant('succeeded'), weight: 8 }, fc.constant('failed')),
      eventTime: rarely(odd),
      dataUntil: rarely(odd),
      rows: rarely(fc.maxSafeNat()),
    }),
  });
  const property = fc.asyncProperty(fc.array(run, { minLength: 50, maxLength: 50 }), async (runs) => {
    const t = await timeline(config);
    const later = (by) => new Date(t.clock.now() + by).toISOString();
    for (const [runId, { task, takes, start, end }] of runs.entries()) {
      await t.at(later(1), { type: 'task', task, runId, status: 'started', ...start });
      await t.at(later(takes), { type: 'task', task, runId, ...end });
    }
    expect(await t.context.deadLetters.list({ limit: 1 })).toEqual([]);
  });
  await fc.assert(property, { seed: 1, numRuns: 4, endOnFailure: true });
});
