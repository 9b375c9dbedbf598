import { describe, expect, it } from 'vitest';
import { action, failed, started, succeeded } from './task-events.fixture.ts';
import { iso, time, timeline } from './timeline.fixture.ts';

const watch = (pipeline = {}, tasks = []) =>
  timeline(
    JSON.stringify({ tasks, pipelines: [{ name: 'P', needs: { report: ['load'] }, ...pipeline }] }),
    '01:00',
  );
const pipelineOf = async (t) => (await t.outcome()).pipelines[0];

it('waits a moment for the input of an old run, when history comes task by task', async () => {
  const t = await watch({ needs: { report: ['load'], mail: ['crm'] } });
  await t.at('09:00', succeeded('report', { eventTime: '08:00' }));
  await t.at('09:00:01', succeeded('load', { eventTime: '07:00' }));
  await t.at('09:10', succeeded('mail', { eventTime: '08:00' }));
  await t.at('09:20');
  expect(await t.told()).toEqual(['09:10:03 opened P INCORRECT']);
});

it('names in an open incident a pipeline that was defined after it opened', async () => {
  const t = await watch();
  await t.at('07:00', failed('load'));
  await t.reload('pipelines: [{ name: Q, needs: { mail: [load] } }]');
  await t.at('2027-01-05T07:01Z');
  expect((await t.outcome()).notifications).toMatchObject([
    { kind: 'opened', affected: ['P', 'report'] },
    { kind: 'reminder', affected: ['Q', 'mail'] },
  ]);
});

it('tells of data that is still incorrect 30 minutes after the last run that mended some of it', async () => {
  const t = await watch({ needs: { report: ['load'], mail: ['report'] } });
  await t.at('07:00', failed('load'));
  await t.at('07:10', succeeded('report'), succeeded('mail'));
  await t.at('07:20', succeeded('load'));
  await t.at('07:25', started('report'));
  await t.at('07:30', succeeded('report'));
  await t.at('11:00');
  expect((await t.told()).slice(2)).toEqual(['08:00 opened P INCORRECT']);
});

it.each([
  ['succeeded', succeeded('load')],
  ['failed', failed('load')],
  ['is running', started('load')],
])('judges no run by an input that %s and was then retired', async (_, last) => {
  const t = await watch({}, [{ name: 'load', schedule: '0 * * * *' }]);
  await t.at('01:00', last);
  await t.at('01:30', action('retire', 'load'));
  await t.at('07:00', succeeded('report'));
  expect(await pipelineOf(t)).toMatchObject({ state: 'fresh', updatedTill: iso('07:00') });
  expect((await t.told()).join()).not.toContain('INCORRECT');
});

describe('a missed deadline', () => {
  const deadline = { deadline: '0 9 * * *' };

  it('is told although its cause cleared just before', async () => {
    const t = await timeline(
      JSON.stringify({
        tasks: [{ name: 'load', schedule: '0 7 * * *' }],
        pipelines: [{ name: 'P', needs: { report: ['load'] }, ...deadline }],
      }),
      '2027-01-03T07:00Z',
    );
    await t.at('2027-01-03T07:00Z', succeeded('load'));
    await t.at('2027-01-03T08:00Z', started('report'));
    await t.at('2027-01-03T08:20Z', succeeded('report'));
    await t.at('07:00', failed('load'));
    await t.at('08:50', succeeded('load'), started('report'));
    await t.at('09:10', succeeded('report'));
    expect(await t.told()).toEqual([
      '07:00 opened load TASK_FAILURE',
      '08:50 resolved load TASK_FAILURE',
      '09:00 opened P DEADLINE_MISSED',
      '09:10 resolved P DEADLINE_MISSED',
    ]);
  });

  it('is told although a person has closed the incident of its cause', async () => {
    const t = await watch(deadline);
    await t.at('07:00', failed('load'));
    const [{ incidentId: id }] = (await t.outcome()).notifications;
    await t.at('07:30');
    const signature = { by: 'oncall', reason: null, at: iso('07:30') };
    await t.context.publish([{ topic: 'alertActions', item: { type: 'resolve', id, signature } }]);
    await t.at('10:00');
    expect(await t.told()).toEqual([
      '07:00 opened load TASK_FAILURE',
      '07:30 resolved load TASK_FAILURE',
      '09:00 notice load DEADLINE_MISSED',
    ]);
  });

  it('is not told again with each later failure', async () => {
    const t = await watch(deadline);
    await t.at('07:00', failed('load'));
    await t.at('09:10', succeeded('load'));
    await t.at('09:20', failed('report'));
    await t.at('11:00', succeeded('report'));
    expect(await t.told()).toEqual([
      '07:00 opened load TASK_FAILURE',
      '09:00 updated load DEADLINE_MISSED',
      '09:10 resolved load TASK_FAILURE',
      '09:20 opened report TASK_FAILURE',
      '11:00 resolved report TASK_FAILURE',
    ]);
  });
});

describe('later trouble', () => {
  it('does not end the incident of incorrect data', async () => {
    const t = await watch();
    await t.at('07:00', started('load'));
    await t.at('07:20', succeeded('report'));
    await t.at('07:30', succeeded('load'));
    await t.at('09:00', failed('load'));
    expect(await t.told()).toEqual(['07:20 opened P INCORRECT', '09:00 opened load TASK_FAILURE']);
  });

  it('leaves a pipeline failed when the failed task then misses a slot', async () => {
    const t = await watch({}, [{ name: 'load', schedule: '0 1,2 * * *' }]);
    await t.at('01:00', failed('load'));
    await t.at('02:30');
    expect(await pipelineOf(t)).toMatchObject({ state: 'failed', failedTasks: ['load'] });
  });

  it('in a backfill does not unblock what waits for a missed run', async () => {
    const t = await watch({}, [
      { name: 'load', schedule: '0 1,2 * * *' },
      { name: 'report', schedule: '0 3 * * *' },
    ]);
    await t.at('01:00', succeeded('load', { dataUntil: iso('01:00') }));
    await t.at('02:30', failed('load', { dataUntil: iso('00:00') }));
    await t.at('04:00');
    expect((await t.task('report')).taskStatus).toBe('BLOCKED');
  });
});

describe('a task', () => {
  it('that was reported stuck is not also pointed out as slow', async () => {
    const t = await timeline('', '01:00');
    for (const hour of [1, 2, 3, 4, 5, 6, 7, 8]) {
      await t.at(`0${hour}:00`, started('load'));
      await t.at(hour < 8 ? `0${hour}:05` : '10:30', succeeded('load'));
    }
    expect(await t.told()).toEqual(['10:00 opened load STUCK', '10:30 resolved load STUCK']);
  });

  it('of a composed definition has that as its trigger', async () => {
    const t = await watch({ needs: undefined, composed: 'load && report' }, [{ name: 'load', every: '1d' }]);
    expect((await t.outcome()).tasks.map((task) => task.taskTriggerType)).toEqual(['SCHEDULER', 'COMPOSED']);
  });

  it('keeps a sighting that came before its source was in the config', async () => {
    const t = await timeline();
    const item = { type: 'sighting', task: 'load', source: 'scdf', at: time('09:00'), crons: [] };
    await t.context.publish([{ topic: 'taskDefinitions', item }]);
    expect(await t.task('load')).toBeUndefined();
    // Without a reload, so that nothing polls it.
    t.context.config = { ...t.context.config, sources: [{ name: 'scdf' }] };
    await t.at('09:01', succeeded('load'));
    expect((await t.task('load')).source).toBe('scdf');
  });
});
