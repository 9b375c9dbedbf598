import { describe, expect, it } from 'vitest';
import { failed, started, succeeded, tasks } from './task-events.fixture.ts';
import { timeline } from './timeline.fixture.ts';

const watch = (pipeline = {}, tasks = []) =>
  timeline(
    JSON.stringify({ tasks, pipelines: [{ name: 'P', needs: { report: ['load'] }, ...pipeline }] }),
    '01:00',
  );

describe('a run that starts before its input has ended, with a deadline ahead', () => {
  async function overlap() {
    const t = await watch({ deadline: '0 3,9 * * *' }, [
      { name: 'load', schedule: '0 1,7 * * *' },
      { name: 'report', schedule: '20 1,7 * * *' },
    ]);
    await t.at('01:00', started('load'));
    await t.at('01:05', succeeded('load'));
    await t.at('01:20', started('report'));
    await t.at('01:25', succeeded('report'));
    await t.at('07:00', started('load'));
    await t.at('07:20:00.250', started('report'));
    return t;
  }

  it('is one incident', async () => {
    const t = await overlap();
    await t.at('08:00');
    expect(await t.told()).toEqual(['07:20:30.250Z opened P INCORRECT']);
  });

  it('is none if the end was only on its way', async () => {
    const t = await overlap();
    await t.at('07:20:01', succeeded('load', { eventTime: '07:20:00.100' }));
    await t.at('08:00');
    expect(await t.told()).toEqual([]);
  });
});

describe('a slow input that several pipelines do not wait for', () => {
  async function overtaken(owners = {}) {
    const pipelines = ['a', 'b', 'c', 'd'].map((task) => ({
      name: task.toUpperCase(),
      needs: { [task]: ['load'] },
      owner: owners[task],
    }));
    const t = await timeline(JSON.stringify({ pipelines }), '01:00');
    await t.at('02:00', started('load'));
    await t.at('02:10', started('c'));
    await t.at('02:10', started('b'));
    await t.at('02:15', succeeded('b'), succeeded('c'));
    await t.at('02:20', succeeded('a'));
    await t.at('02:30', succeeded('b'), succeeded('d'));
    return t;
  }

  it('is one incident that lists them all', async () => {
    const t = await overtaken();
    const { notifications, pipelines } = await t.outcome();
    expect(pipelines.map(({ state }) => state)).toEqual(Array(4).fill('incorrect'));
    expect(notifications).toMatchObject([{ affected: ['C', 'B', 'b'] }]);
    const { affected } = await t.context.views.read('incidents', notifications[0].incidentId);
    expect(affected).toEqual(expect.arrayContaining(['A', 'B', 'C', 'D']));
  });

  it('is one for each owner', async () => {
    const t = await overtaken({ a: 'sales', d: 'sales' });
    expect(await t.told()).toEqual(['02:10:30 opened C INCORRECT', '02:20 opened A INCORRECT']);
  });

  it('leaves those that are not run again to alert after it has ended', async () => {
    const t = await overtaken();
    await t.at('03:00', succeeded('load'));
    await t.at('03:10', succeeded('a'), succeeded('b'), succeeded('c'));
    await t.at('05:00');
    expect((await t.told()).slice(1)).toEqual(['03:10 resolved C INCORRECT', '03:30 opened D INCORRECT']);
  });

  it('is told by the next pipeline once the first is gone', async () => {
    const t = await overtaken();
    await t.reload('pipelines: [{ name: A, needs: { a: [load] } }, { name: D, needs: { d: [load] } }]');
    await t.at('03:30');
    expect((await t.told()).slice(1)).toEqual(['02:30 resolved C INCORRECT', '03:00 opened A INCORRECT']);
  });

  it('is merged once when it is stuck', async () => {
    const t = await overtaken();
    await t.down('03:00', '03:00:01');
    await t.at('05:00');
    expect((await t.told()).slice(1).sort()).toEqual([
      '04:00 opened load STUCK',
      '04:00 resolved C INCORRECT',
    ]);
  });
});

describe('once a cause has cleared at 07:20', () => {
  async function cleared(report, pipeline) {
    const t = await watch(pipeline);
    await t.at('07:00', failed('load'));
    await t.at('07:10', report);
    await t.at('07:20', succeeded('load'));
    return { ...t, since: async () => (await t.told()).slice(2) };
  }

  it('tells incorrect data and the deadline that it cost as one incident', async () => {
    const t = await cleared(succeeded('report'), { deadline: '15 7 * * *' });
    await t.at('09:00');
    expect((await t.told()).filter((line) => line.includes('opened P'))).toEqual([
      '07:50 opened P INCORRECT',
    ]);
  });

  it('waits for a mending run that starts in the last seconds', async () => {
    const t = await cleared(succeeded('report'));
    await t.at('07:49:45', started('report'));
    await t.at('08:00', succeeded('report'));
    expect(await t.since()).toEqual([]);
  });

  it('does not take the run on bad input for one that mends', async () => {
    const t = await cleared(started('report'));
    await t.at('07:30', succeeded('load'));
    await t.at('08:00');
    expect(await t.since()).toEqual(['07:50 opened P INCORRECT']);
  });

  it('tells only of the mending run if that hangs', async () => {
    const t = await cleared(succeeded('report'));
    await t.at('07:30', started('report'));
    await t.at('10:00');
    expect(await t.since()).toEqual(['09:30 opened report STUCK']);
  });
});

it.each([
  ['succeeds', succeeded('report', { runId: 2 }), []],
  ['hangs too', started('report', { runId: 3 }), ['12:10 opened report STUCK']],
])('lets a run that hung on bad input wait for the next, which %s', async (_, next, told) => {
  const t = await watch();
  await t.at('07:00', failed('load'));
  await t.at('07:10', started('report', { runId: 1 }));
  await t.at('10:00', succeeded('load'));
  await t.at('10:10', started('report', { runId: 2 }));
  await t.at('11:00', next);
  await t.at('14:00');
  expect((await t.told()).slice(2)).toEqual(told);
});

it.each([
  ['counts a missed interval', '11:00:20', ['11:04 opened a TASK_FAILURE']],
  ['does not count a late start', '10:20', []],
])('%s toward alertAfter, before a failure', async (_, start, told) => {
  const t = await timeline(tasks({ name: 'a', every: '1h', alertAfter: 2 }));
  await t.at('09:04', succeeded('a'));
  await t.at(start, started('a'));
  await t.at('11:04', failed('a'));
  expect(await t.told()).toEqual(told);
});
