import { configSchema } from '@batchwatch/config';
import { pino } from 'pino';
import { expect, test } from 'vitest';
import { readCatalogue } from './catalogue.ts';

const context = { config: configSchema.parse({}), clock: { now: () => 0 }, log: pino({ level: 'silent' }) };

async function listing(length, schedules) {
  const dataflow = {
    hasScheduling: () => true,
    platforms: () => [{ name: 'default' }],
    definitions: () => [{ name: 'etl', composed: true, dslText: 'a && b'.padEnd(length) }],
    schedules: () => Array(schedules).fill({ name: 's', task: 'etl', cron: '0 7 * * *' }),
  };
  return (await readCatalogue(dataflow, { scheduleTimezone: 'UTC' }, context)).tasks.get('etl');
}

test('a discovered definition may have 50,000 characters', async () => {
  expect(await listing(50_000, 1)).toHaveProperty('composed');
  expect(await listing(50_001, 1)).not.toHaveProperty('composed');
});

test('a discovered task may have 100 schedules', async () => {
  expect(await listing(0, 100)).not.toHaveProperty('flaw');
  expect((await listing(0, 101)).flaw).toContain('more than 100');
});
