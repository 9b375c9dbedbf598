import { InputError } from '@batchwatch/contracts';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { checkSchedule, scheduleFor } from './index.ts';

const NOW = Date.UTC(2027, 0, 4);
const cron = (expression, dialect = undefined, timezone = 'UTC') => ({ expression, dialect, timezone });
const checking = (crons, calendar) => () => checkSchedule({ crons, calendar }, NOW);

test.each([
  [cron(' '), /is empty.*Write one/],
  [cron('0 7 * *'), /4 fields.*takes 5: minute, hour/],
  [cron('0 7 * * *', 'spring'), /Put `0` in front/],
  [cron('60 7 * * *'), /`60` in the minute field.*0 to 59/],
  [cron('0 24 * * *'), /`24` in the hour field.*0 to 23/],
  [cron('0 7 0 * *'), /`0` in the day-of-month field.*1 to 31/],
  [cron('0 7 * JUX *'), /`JUX` in the month field.*JAN to DEC/],
  [cron('0 MON * * *'), /`MON` in the hour field/],
  [cron('0 7 * * 7', 'kubernetes'), /`7` in the weekday field.*0 to 6.*dialect to `crontab`/],
  [cron('0 0 7 ? * 0', 'quartz'), /weekday field.*Sunday is 1/],
  [cron('0 0 7 * * MON', 'quartz'), /`\?` in exactly one/],
  [cron('*/0 * * * *'), /step of 0/],
  [cron('0 22-1 * * *'), /runs backwards.*22-23,0-1/],
  [cron('1,,2 * * * *'), /empty list entry in the minute field/],
  [cron('0 7 L * *'), /Only the spring and quartz/],
  [cron('0 0 7 ? * MON#6'), /#1 to #5/],
  [cron('0 0 7 * * ? 27'), /year field.*1970 to 2199/],
  [cron('@every 90m'), /Write `every: 90m`/],
  [cron('@reboot'), /Leave `schedule` out/],
  [cron('@fortnightly'), /Use one of @yearly/],
  [cron('0 7 * * *', undefined, 'Europe/Berlim'), /`Europe\/Berlim` is not a time zone/],
  [cron('0 7 * * *', undefined, 'BST'), /`BST` stands for several time zones/],
  [cron('0 7 * * * /srv/load.sh --full'), /^A command or a comment follows.*only `0 7 \* \* \*`$/],
  [cron('0 7 * * * root cd /srv && make'), /^A command or a comment follows/],
  [cron('0 7 * * 1-5 # weekdays', 'kubernetes'), /^A command or a comment follows/],
  [cron('@daily backup.sh'), /^A command or a comment follows/],
  [cron('cron(0 7 ? * MON *)'), /AWS.*Write `0 0 7 \? \* MON \*`/],
  [cron('0 7 1, 15 * *'), /A list has a space/],
  [cron('1h'), /Write `every: 1h`/],
  [cron('0 7 * * MONDAI'), /`MONDAI` in the weekday field/],
  [cron('CRON_TZ=Mars 0 7 * * *'), /`Mars` is not a time zone/],
  [cron(`${'1,'.repeat(600)}1 * * * *`), /longer than 1000/],
  [cron('0 7 30 2 *'), /can never fire: no date fits/],
  [cron('0 0 7 29 2 ? 2027'), /can never fire: no date fits its day, month and year/],
  [cron('0 0 7 * * ? 2020'), /never fire again.*year field/],
  [cron('0 30 2 ? 3 SUN#2', 'spring', 'America/New_York'), /clocks skip in `America\/New_York`/],
  [cron('TZ=Europe/Berlin 0 30 2 ? 3 SUNL'), /clocks skip in `Europe\/Berlin`/],
])('%j is refused with its place and a fix', (bad, message) => {
  expect(checking([bad])).toThrow(InputError);
  expect(checking([bad])).toThrow(message);
});

test('names may be spelt out', () => {
  const next = (expression) => scheduleFor({ spec: { crons: [cron(expression)] } }).after(NOW).due;
  expect(next('0 7 * April Tues-friday')).toBe(Date.UTC(2027, 3, 1, 7));
  expect(next('0 0 7 ? SEPT FRIL')).toBe(Date.UTC(2027, 8, 24, 7));
});

test('a calendar may not exclude every firing', () => {
  const calendar = { weekdays: [1, 2, 3, 4, 5], holidays: [] };
  expect(checking([cron('0 7 * * SAT')], calendar)).toThrow('the calendar excludes every day');
});

test('of several schedules, one may have run out, and none may be impossible', () => {
  expect(checking([cron('0 0 7 * * ? 2020'), cron('0 0 7 29 2 MON')])).not.toThrow();
  expect(checking([cron('0 7 * * *'), cron('0 7 31 4 *')])).toThrow('`0 7 31 4 *` can never fire');
});

test('any expression fires in order, or is refused with a fix', () => {
  const term = fc.constantFrom(
    ...'* * * * ? 0 1 5 7 31 60 2030 L LW 15W MON SUN FEB @daily TZ=UTC ٣'.split(' '),
  );
  const joined = fc.tuple(term, fc.constantFrom(...'-/,#', ''), term).map((parts) => parts.join(''));
  const field = fc.oneof({ weight: 4, arbitrary: fc.constant('*') }, { weight: 2, arbitrary: term }, joined);
  const dialect = fc.constantFrom(undefined, undefined, 'crontab', 'kubernetes', 'spring', 'quartz');
  const days = fc.record({ weekdays: fc.subarray([1, 2, 6, 7]), holidays: fc.constant(['2027-01-05']) });
  const fields = fc.array(field, { minLength: 5, maxLength: 7 });
  const property = fc.property(
    fields,
    dialect,
    fc.option(days, { nil: undefined }),
    (fields, dialect, calendar) => {
      const spec = { crons: [cron(fields.join(' '), dialect, 'Europe/Berlin')], calendar };
      try {
        checkSchedule(spec, NOW);
      } catch (error) {
        return void expect([error instanceof InputError, error.message]).toEqual([
          true,
          expect.stringMatching(/`.+`|empty/),
        ]);
      }
      const { due } = scheduleFor({ spec }).after(NOW);
      expect(due).toBeGreaterThan(NOW);
      expect(scheduleFor({ spec }).atOrBefore(due).due).toBe(due);
    },
  );
  fc.assert(property, { seed: 1, numRuns: 500 });
});
