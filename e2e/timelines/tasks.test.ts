import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { action, failed, started, succeeded, tasks } from './task-events.fixture.ts';
import { iso, time, timeline } from './timeline.fixture.ts';

const hourly = (fields) => tasks({ name: 'a', schedule: '0 * * * *', ...fields });
const statusOf = async (t, name = 'a') => (await t.task(name))?.taskStatus;
const job = (name, status, instance) => ({ name, status, instance });

describe('a task', () => {
  it.each([
    [{ exitCode: 3 }, 'TASK_FAILURE'],
    [{ jobs: [job('x', 'COMPLETED'), job('y', 'FAILED')] }, 'JOB_FAILURE'],
    [{ jobs: [job('x', 'FAILED', '1'), job('x', 'COMPLETED', '1')] }, 'NO_FAILURES'],
    [{ jobs: [job('x', 'STOPPED')] }, 'INTERRUPTED'],
    [{ jobs: [] }, 'NO_JOBS_EXECUTED'],
    [{}, 'NO_FAILURES'],
  ])('that succeeds with %j is %s', async (fields, status) => {
    const t = await timeline();
    await t.at('09:00', succeeded('a', fields));
    expect(await statusOf(t)).toBe(status);
  });

  it.each(['', 'pipelines: [{ name: P, needs: { b: [a] } }]'])(
    'waits a moment for the end of an old start %s',
    async (config) => {
      const t = await timeline(config);
      const run = { runId: '1', eventTime: '01:00' };
      await t.at('09:00', started('a', run), started('hung', run));
      expect(await statusOf(t)).toBe('STUCK');
      await t.at('09:00:01', succeeded('a', { ...run, eventTime: '01:10' }));
      await t.at('09:10');
      expect(await t.told()).toEqual(['09:00:03 opened hung STUCK']);
    },
  );

  it('does not tell an old failure again when a late run starts', async () => {
    const t = await timeline(hourly());
    await t.at('09:00', failed('a'));
    await t.at('10:30', started('a'));
    await t.at('10:31', succeeded('a'));
    expect(await t.told()).toEqual([
      '09:00 opened a TASK_FAILURE',
      '10:10 updated a NOT_STARTED',
      '10:31 resolved a NOT_STARTED',
    ]);
  });

  it('keeps its failure while the next run is going, and has one incident until it succeeds', async () => {
    const t = await timeline(hourly());
    await t.at('09:00', failed('a', { runId: '1', exitCode: 2, message: 'disk full' }));
    await t.at('10:00', started('a', { runId: '2' }));
    expect(await t.task('a')).toMatchObject({
      taskStatus: 'TASK_FAILURE',
      message: 'At 2027-01-04 09:00 UTC, run 1 failed with exit code 2: disk full',
      running: [{ runId: '2', startedAt: iso('10:00') }],
    });
    await t.at('10:01', failed('a', { runId: '2' }));
    await t.at('11:30', succeeded('a'));
    expect(await t.told()).toEqual([
      '09:00 opened a TASK_FAILURE',
      '11:10 updated a NOT_STARTED',
      '11:30 resolved a NOT_STARTED',
    ]);
  });

  it('takes a start after the end of its run id as a new attempt', async () => {
    const t = await timeline();
    await t.at('09:00', failed('a', { runId: '1' }));
    await t.at('09:01', started('a', { runId: '1' }));
    await t.at('12:00', succeeded('a', { runId: '1' }));
    expect(await t.told()).toEqual([
      '09:00 opened a TASK_FAILURE',
      '11:01 updated a STUCK',
      '12:00 resolved a STUCK',
    ]);
  });

  it('does not let a repeat of an old success fill a slot or clear a failure', async () => {
    const t = await timeline(hourly());
    await t.at('09:00', succeeded('a', { runId: '1' }));
    await t.at('09:30', failed('a', { runId: '2' }));
    await t.at('10:00', succeeded('a', { runId: '1' }));
    expect(await statusOf(t)).toBe('TASK_FAILURE');
    await t.at('10:10');
    expect(await statusOf(t)).toBe('NOT_STARTED');
  });

  it('is stuck when it keeps starting and never ends', async () => {
    const t = await timeline(hourly());
    for (const hour of ['09', '10', '11', '12']) await t.at(`${hour}:00`, started('a'));
    expect(await t.told()).toEqual(['11:00 opened a STUCK']);
  });

  it('fills one slot with a long run', async () => {
    const t = await timeline(hourly());
    await t.at('09:00', started('a'));
    await t.at('10:01', succeeded('a'));
    await t.at('10:30');
    expect(await t.told()).toEqual(['10:10 opened a NOT_STARTED']);
  });

  it('cannot be silenced by an event from the future', async () => {
    const t = await timeline(hourly());
    await t.at('09:00', succeeded('a', { eventTime: '2099-01-01T00:00:00Z', dataUntil: '2099-01-01' }));
    await t.at('09:30', failed('a'));
    await t.at('10:30');
    expect(await t.told()).toEqual(['09:30 opened a TASK_FAILURE', '10:10 updated a NOT_STARTED']);
  });

  it('gets nothing from a backfill', async () => {
    const t = await timeline(hourly());
    await t.at('09:00', succeeded('a', { dataUntil: iso('09:00') }));
    await t.at('09:20', failed('a'));
    await t.at('10:00', succeeded('a', { dataUntil: '2026-05-02' }));
    expect(await statusOf(t)).toBe('TASK_FAILURE');
    await t.at('10:10');
    expect(await statusOf(t)).toBe('NOT_STARTED');
  });

  it('does not take the backfill of another period for that of one which failed', async () => {
    const t = await timeline();
    const days = (from, until) => ({ dataFrom: `2026-12-${from}`, dataUntil: `2026-12-${until}` });
    await t.at('09:00', succeeded('a', days(20, 21)));
    await t.at('09:10', failed('a', days(10, 11)));
    await t.at('09:11', failed('a', days(12, 13)));
    await t.at('09:12', succeeded('a', days(11, 12)));
    await t.at('09:20', succeeded('a', days(12, 13)));
    await t.at('09:30', succeeded('a', days(10, 12)));
    expect(await t.told()).toEqual(['09:10 opened a TASK_FAILURE', '09:30 resolved a TASK_FAILURE']);
  });

  it('alerts after several bad runs in a row, misses included', async () => {
    const t = await timeline(hourly({ alertAfter: 3 }));
    await t.at('09:00', failed('a'));
    expect(await statusOf(t)).toBe('TASK_FAILURE');
    await t.at('10:00', succeeded('a'));
    await t.at('12:00', failed('a'));
    await t.at('14:00');
    expect(await t.told()).toEqual(['13:10 opened a NOT_STARTED']);
  });

  it.each([
    ['has no schedule', {}],
    ['keeps starting without run ids', { schedule: '0 * * * *' }],
  ])('alerts on a hang as long as alertAfter runs if it %s', async (_, fields) => {
    const t = await timeline(tasks({ name: 'a', alertAfter: 3, finishWithin: '1h', ...fields }));
    for (const hour of fields.schedule ? ['09', '10', '11'] : ['09']) await t.at(`${hour}:00`, started('a'));
    await t.at('12:05', succeeded('a'));
    expect(await t.told()).toEqual(['12:00:03 opened a STUCK', '12:05 resolved a STUCK']);
  });

  it('is not made good by an older run that ends after a newer one has failed', async () => {
    const t = await timeline('pipelines: [{ name: P, needs: { a: [] } }]');
    await t.at('09:00', started('a', { runId: 'old' }));
    await t.at('09:05', started('a', { runId: 'new' }));
    await t.at('09:10', failed('a', { runId: 'new' }));
    await t.at('09:20', succeeded('a', { runId: 'old' }));
    expect(await t.outcome()).toMatchObject({
      tasks: [{ taskStatus: 'TASK_FAILURE', lastSuccessAt: iso('09:20') }],
      pipelines: [{ state: 'failed', updatedTill: iso('09:00') }],
    });
    await t.at('09:30', succeeded('a', { runId: 'next' }));
    expect(await t.told()).toEqual(['09:10 opened a TASK_FAILURE', '09:30 resolved a TASK_FAILURE']);
  });

  it('recovers only once each failed job has completed', async () => {
    const t = await timeline(tasks({ name: 'a', schedule: '0 9 * * *' }));
    await t.at('09:00', succeeded('a', { jobs: [job('x', 'COMPLETED', '1'), job('y', 'FAILED', '2')] }));
    await t.at('10:00', succeeded('a', { jobs: [job('x', 'COMPLETED', '3')] }));
    await t.at('11:00', succeeded('a', { jobs: [job('y', 'COMPLETED', '4')] }));
    await t.at('12:00', succeeded('a', { jobs: [job('y', 'COMPLETED', '2')] }));
    expect(await t.told()).toEqual(['09:00 opened a JOB_FAILURE', '12:00 resolved a JOB_FAILURE']);
  });

  it('does not alert on uploaded history that ends well, however long it is', async () => {
    const t = await timeline();
    const run = (index) => {
      const at = (offset) => new Date(time('09:00') - (1000 - index) * 3_600_000 + offset).toISOString();
      return [
        started('a', { runId: index, eventTime: at(0) }),
        (index % 7 === 0 ? failed : succeeded)('a', { runId: index, eventTime: at(60_000) }),
      ];
    };
    const history = Array.from({ length: 1000 }, (_, index) => run(index)).flat();
    await t.at('09:00', history.toReversed());
    await t.at('09:05', history);
    await t.at('20:00');
    expect(await t.task('a')).toMatchObject({ taskStatus: 'NO_FAILURES', running: [] });
    expect(await t.told()).toEqual([]);
  });

  it('skips weekends and holidays', async () => {
    const config = {
      calendars: [{ name: 'de', holidays: ['2027-01-04'] }],
      tasks: [{ name: 'a', schedule: '0 9 * * *', calendar: 'de' }],
    };
    const t = await timeline(JSON.stringify(config), '2027-01-01T12:00:00Z');
    await t.at('2027-01-06T00:00:00Z');
    expect(await t.told()).toEqual(['2027-01-05T09:10 opened a NOT_STARTED']);
  });

  it('follows a new config', async () => {
    const t = await timeline(hourly());
    await t.at('09:30');
    await t.reload(tasks({ name: 'b', every: '10m', startWithin: '0s' }));
    await t.at('10:30');
    expect(await statusOf(t)).toBeUndefined();
    expect(await t.told()).toEqual([
      '09:10 opened a NOT_STARTED',
      '09:30 resolved a NOT_STARTED',
      '09:40 opened b NOT_STARTED',
    ]);
  });

  it('ends the same whatever the order and the repeats', async () => {
    const run = fc.record({
      gap: fc.nat(40),
      took: fc.integer({ min: 1, max: 50 }),
      end: fc.constantFrom(succeeded, failed, undefined),
      id: fc.constantFrom('x', 'y', 'z'),
    });
    const stories = fc.sample(fc.array(run, { minLength: 1, maxLength: 6 }), { seed: 3, numRuns: 60 });
    const t = await timeline(tasks({ match: '*', finishWithin: '30m' }), '20:00');
    const deliveries = stories.flatMap((runs, story) => {
      const eventsOf = (name) => {
        let minute = 0;
        return runs.flatMap(({ gap, took, end, id }, index) => {
          const stamp = (minutes) => ({
            runId: end ? id : `open${index}`,
            eventTime: new Date(time('09:00') + (minute += minutes) * 60_000).toISOString(),
          });
          return [started(name, stamp(gap + 1)), ...(end ? [end(name, stamp(took))] : [])];
        });
      };
      const twice = [...eventsOf(`shuffled${story}`), ...eventsOf(`shuffled${story}`)];
      return [
        eventsOf(`ordered${story}`),
        fc.sample(fc.shuffledSubarray(twice, { minLength: twice.length }), { seed: story, numRuns: 1 })[0],
      ];
    });
    for (let step = 0; step < 24; step++)
      await t.at(
        `20:${step + 10}`,
        deliveries.flatMap((events) => events[step] ?? []),
      );
    const all = new Map((await t.outcome()).tasks.map(({ taskName, ...rest }) => [taskName, rest]));
    for (const story of stories.keys())
      expect(all.get(`shuffled${story}`)).toEqual(all.get(`ordered${story}`));
  });
});

describe('what a person does', () => {
  it('ends a pause by itself, and alerts then on what failed in it', async () => {
    const t = await timeline();
    await t.at('09:00', succeeded('a'), action('pause', 'a', { until: iso('11:00') }));
    await t.at('10:00', failed('a'));
    await t.at('12:00');
    expect(await t.told()).toEqual(['11:00 opened a TASK_FAILURE']);
  });

  it('resolves a failure and a miss without calling the task good', async () => {
    const t = await timeline(hourly());
    await t.at('09:00', failed('a'));
    await t.at('10:30', action('resolve', 'a', { reason: 'loaded by hand' }));
    expect(await t.task('a')).toMatchObject({
      taskStatus: 'PENDING',
      message: 'Resolved by oncall: loaded by hand',
    });
    await t.at('11:30');
    expect((await t.told()).slice(2)).toEqual(['10:30 resolved a NOT_STARTED', '11:10 opened a NOT_STARTED']);
  });

  it('closes a stuck run', async () => {
    const t = await timeline();
    await t.at('09:00', started('a', { runId: '1' }));
    await t.at('12:00', action('close', 'a', { runId: '1' }));
    expect(await t.task('a')).toMatchObject({ taskStatus: 'PENDING', running: [] });
  });

  it('retracts a run as if it had never been', async () => {
    const t = await timeline(hourly());
    await t.at('09:00', succeeded('a', { runId: 'test' }));
    await t.at('09:30', action('retract', 'a', { runId: 'test' }));
    await t.at('09:31', succeeded('a', { runId: 'test', eventTime: '09:00' }));
    expect(await t.task('a')).toMatchObject({ taskStatus: 'NOT_STARTED', lastSuccessAt: null });
  });

  it('retires a task until it runs again', async () => {
    const t = await timeline(hourly());
    await t.at('09:30', action('retire', 'a'));
    await t.at('14:00');
    expect(await statusOf(t)).toBeUndefined();
    await t.at('15:00', succeeded('a'));
    expect(await statusOf(t)).toBe('NO_FAILURES');
    expect(await t.told()).toEqual(['09:10 opened a NOT_STARTED', '09:30 resolved a NOT_STARTED']);
  });

  it('renames a task with its runs', async () => {
    const t = await timeline();
    await t.at('09:00', succeeded('a'));
    await t.at('09:10', action('rename', 'a', { to: 'b' }));
    expect((await t.outcome()).tasks).toMatchObject([{ taskName: 'b', lastSuccessAt: iso('09:00') }]);
    expect((await t.context.views.read('tasks', 'b')).names).toEqual(['b', 'a']);
  });
});

describe('an unusual run', () => {
  async function after(usualRuns, seconds, rows) {
    const t = await timeline('', '00:00');
    const runs = [...Array(usualRuns).fill([600, 1000]), [seconds, rows]];
    for (const [hour, [took, moved]] of runs.entries()) {
      const start = time('00:00') + hour * 3_600_000;
      await t.at(new Date(start).toISOString(), started('a'));
      await t.at(new Date(start + took * 1000).toISOString(), succeeded('a', { rows: moved }));
    }
    await t.at('23:00');
    expect(await statusOf(t)).toBe('NO_FAILURES');
    return (await t.outcome()).notifications.map(({ kind, reason }) => `${kind} ${reason}`);
  }

  it.each([
    [8, 2, 1000, ['notice TOO_QUICK']],
    [8, 600, 3, ['notice TOO_FEW_ROWS']],
    [8, 3000, 1000, ['notice TOO_SLOW']],
    [8, 400, 700, []],
    [3, 2, 3, []],
  ])('after %i usual ones, of %i s and %i rows, gives %j', async (usualRuns, seconds, rows, told) => {
    expect(await after(usualRuns, seconds, rows)).toEqual(told);
  });
});
