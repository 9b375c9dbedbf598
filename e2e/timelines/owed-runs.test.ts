import { describe, expect, it } from 'vitest';
import { action, started, succeeded, tasks } from './task-events.fixture.ts';
import { timeline } from './timeline.fixture.ts';

const FUTURE = '2099-01-01T00:00:00Z';
const daily = (fields = {}) => ({ name: 'a', schedule: '0 7 * * *', ...fields });

describe.each([undefined, '1'])('an event from the future, with the run id %s', (runId) => {
  it('does not end a later run that hangs', async () => {
    const run = await timeline();
    await run.at('09:00', succeeded('a', { runId, eventTime: FUTURE }));
    await run.at('10:00', started('a', { runId }));
    await run.at('13:00');
    expect(await run.told()).toEqual(['12:00 opened a STUCK']);
  });

  it('is ended by a report with the right time', async () => {
    const run = await timeline();
    await run.at('09:00', started('a', { runId, eventTime: FUTURE }));
    await run.at('09:05', succeeded('a', { runId }));
    await run.at('13:00');
    expect(await run.told()).toEqual([]);
    expect((await run.task('a')).message).toBe('The last run succeeded in 5m.');
  });
});

describe('a change of schedule', () => {
  it.each([
    ['07:05', ['0 7 * * *', '0 19 * * *']],
    ['08:00', ['0 7 * * *', '0 19 * * *']],
    ['08:00', '0 7 * * MON-FRI'],
  ])('at %s to %s forgives no slot that is still owed', async (when, schedule) => {
    const run = await timeline(tasks(daily()), '06:00');
    await run.at(when);
    await run.reload(tasks(daily({ schedule })));
    await run.at('09:00');
    expect(await run.told()).toEqual(['07:10 opened a NOT_STARTED']);
  });

  it('ends a miss that came of the wrong zone', async () => {
    const run = await timeline(tasks(daily()), '05:00');
    await run.at('06:00', succeeded('a'));
    await run.at('08:00');
    await run.reload(tasks(daily({ timezone: 'Europe/Berlin' })));
    expect((await run.task('a')).taskStatus).toBe('NO_FAILURES');
  });

  it('owes nothing for past days that a calendar excused', async () => {
    const calendars = [{ name: 'bank', holidays: ['2027-01-04'] }];
    const run = await timeline(JSON.stringify({ calendars, tasks: [daily({ calendar: 'bank' })] }), '06:00');
    await run.at('12:00');
    await run.reload(tasks(daily()));
    await run.at('13:00');
    expect(await run.told()).toEqual([]);
  });
});

it.each([{ schedule: '0 * * * *' }, { every: '1h' }])(
  'a task with %o owes nothing for the time in which it was retired',
  async (timing) => {
    const run = await timeline(tasks({ name: 'a', ...timing }), '08:30');
    await run.at('09:00', succeeded('a'));
    await run.at('09:30', action('retire', 'a'));
    await run.at('14:00:01', action('resume', 'a'));
    await run.at('15:05');
    expect(await run.told()).toEqual([]);
    await run.at('15:30');
    expect((await run.task('a')).taskStatus).toBe('NOT_STARTED');
  },
);

it('a miss follows its task to a new name', async () => {
  const run = await timeline(tasks(daily()), '06:00');
  await run.at('08:00');
  await run.reload(tasks(daily(), daily({ name: 'b' })));
  await run.at('08:10', action('rename', 'a', { to: 'b' }));
  expect((await run.task('b')).taskStatus).toBe('NOT_STARTED');
});
