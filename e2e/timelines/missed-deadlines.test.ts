import { describe, expect, it } from 'vitest';
import { apiOf } from '../alerts/api.fixture.ts';
import { startHooks } from '../alerts/receivers.fixture.ts';
import { failed, started, succeeded } from './task-events.fixture.ts';
import { timeline } from './timeline.fixture.ts';

const P = { name: 'P', needs: { report: ['load'] }, deadline: '0 9 * * *' };
const CHAIN = { ...P, needs: { report: ['stats'], stats: ['load'] } };
const watch = (pipelines, rest = {}) =>
  timeline(JSON.stringify({ pipelines: [pipelines].flat(), ...rest }), '01:00');
const misses = async (t) => (await t.told()).filter((line) => line.endsWith('DEADLINE_MISSED'));

describe('a missed deadline is told once', () => {
  it('when its cause turns out to be stuck', async () => {
    const t = await watch(P);
    await t.at('08:00', started('load'));
    await t.at('10:30');
    expect((await t.told()).sort()).toEqual([
      '09:00 opened P DEADLINE_MISSED',
      '10:00 opened load STUCK',
      '10:00 resolved P DEADLINE_MISSED',
    ]);
  });

  it('when its cause is found stuck at that very time', async () => {
    const t = await watch(P);
    await t.at('07:00', started('load'));
    await t.at('10:00');
    expect(await t.told()).toEqual(['09:00 opened load STUCK', '09:00 updated load DEADLINE_MISSED']);
  });

  it('when one of two causes clears', async () => {
    const t = await watch({ ...P, needs: { report: ['load', 'rates'] } });
    await t.at('07:00', failed('load'));
    await t.at('07:10', failed('rates'));
    await t.at('09:10', succeeded('load'));
    expect(await misses(t)).toEqual(['09:00 updated load DEADLINE_MISSED']);
  });

  it('while the tasks that failed are run again one by one', async () => {
    const hooks = await startHooks('chat');
    const t = await watch(CHAIN, { channels: hooks.channels });
    for (const [hour, task] of ['load', 'stats', 'report'].entries())
      await t.at(`0${hour + 5}:00`, failed(task));
    for (const [step, task] of ['load', 'stats', 'report'].entries())
      await t.at(`09:${step + 1}0`, succeeded(task));
    await t.at('12:00');
    expect(hooks.heard('chat')).toEqual([
      'opened load TASK_FAILURE',
      'updated load DEADLINE_MISSED',
      'resolved load TASK_FAILURE',
    ]);
  });

  it('while the pipeline takes an hour to catch up', async () => {
    const t = await watch(CHAIN);
    await t.at('07:00', failed('load'));
    await t.at('09:10', succeeded('load'), started('stats'));
    await t.at('09:50', succeeded('stats'), started('report'));
    await t.at('10:30', succeeded('report'));
    expect(await misses(t)).toEqual(['09:00 updated load DEADLINE_MISSED']);
  });

  it('when a task fails in a run that began at the deadline', async () => {
    const t = await watch(P);
    await t.at('09:00', started('load'));
    await t.at('09:01', failed('load'));
    expect(await t.told()).toEqual(['09:00 opened P DEADLINE_MISSED', '09:01 opened load TASK_FAILURE']);
  });

  it('with the others that pass with it', async () => {
    const t = await watch([P, { ...P, name: 'Q', needs: { mail: ['load'] } }]);
    await t.at('07:00', failed('load'));
    await t.at('10:00');
    expect(await misses(t)).toEqual(['09:00 updated load DEADLINE_MISSED']);
    expect((await t.outcome()).notifications[1].message).toMatch(/Pipeline P: .*\nPipeline Q: /);
  });
});

describe('a missed deadline is not lost', () => {
  it('behind a failure that is being given time', async () => {
    const t = await watch(P);
    await t.at('07:00', failed('load'));
    await t.at('07:10', failed('report'));
    await t.at('08:50', succeeded('load'));
    await t.at('09:01');
    expect(await misses(t)).toEqual(['09:00 updated report DEADLINE_MISSED']);
  });

  it('behind a run that only seemed to be on bad input', async () => {
    const t = await watch(P);
    await t.at('08:00', started('load'));
    await t.at('08:59:50', started('report'));
    await t.at('09:00:05', succeeded('load', { eventTime: '08:59:40' }));
    await t.at('09:01');
    expect(await misses(t)).toEqual(['09:00:05 opened P DEADLINE_MISSED']);
  });

  it('behind a batch run that was cancelled', async () => {
    const t = await watch({ ...P, needs: { report: ['campaign:sale'] } });
    const batch = { type: 'batch', campaignId: 'sale', runId: '1', expected: 2 };
    await t.at('07:00', batch);
    await t.at('07:10', { ...batch, status: 'cancelled' });
    await t.at('10:00');
    expect(await t.told()).toEqual(['09:00 opened P DEADLINE_MISSED']);
  });

  it('behind an input that runs all the time', async () => {
    const t = await watch({ ...P, needs: { report: ['load', 'rates'] } });
    await t.at('07:00', failed('load'));
    await t.at('09:05', succeeded('rates'), started('rates', { runId: 1 }));
    await t.at('09:10', succeeded('load'));
    await t.at('10:00');
    expect((await t.outcome()).notifications.at(-1)).toMatchObject({
      at: expect.stringContaining('09:40'),
      kind: 'opened',
      message: expect.stringMatching(/has not landed. Until now it was counted under the incident of load.$/),
    });
  });
});

describe('a deadline that is told on its cause', () => {
  async function routed(when, pipelines = P) {
    const hooks = await startHooks('chat', 'pager');
    const routes = [{ to: 'chat' }, { when, to: 'pager' }];
    return { t: await watch(pipelines, { channels: hooks.channels, routes }), heard: hooks.heard };
  }

  it('stays with a pager that heard of it before the merge', async () => {
    const { t, heard } = await routed({ reason: 'DEADLINE_MISSED' });
    await t.at('08:00', started('load'));
    await t.at('10:30');
    const merged = ['opened P DEADLINE_MISSED', 'resolved P DEADLINE_MISSED'];
    expect(heard('chat').sort()).toEqual([...merged, 'opened load STUCK'].sort());
    expect(heard('pager').sort()).toEqual([...merged, 'updated load DEADLINE_MISSED']);
  });

  it.each([
    [{ kind: 'pipeline' }, ['updated load DEADLINE_MISSED']],
    [{ name: 'P' }, ['updated load DEADLINE_MISSED']],
    [{ reason: 'DEADLINE_MISSED', pipeline: 'Q' }, []],
  ])('is routed as its own by %j', async (when, paged) => {
    const { t, heard } = await routed(when, [P, { name: 'Q', needs: { mail: ['load'] } }]);
    await t.at('07:00', failed('load'));
    await t.at('10:00');
    expect(heard('pager')).toEqual(paged);
  });

  it('escalates by its own route, counted from when it was told', async () => {
    const hooks = await startHooks('chat', 'pager');
    const escalate = { after: '15m', to: 'pager' };
    const routes = [{ to: 'chat' }, { when: { reason: 'DEADLINE_MISSED' }, to: 'chat', escalate }];
    const t = await watch(P, { channels: hooks.channels, routes });
    await t.at('07:00', failed('load'));
    await t.at('10:00');
    expect((await t.told()).slice(2)).toEqual(['09:15 reminder load DEADLINE_MISSED']);
    expect(hooks.heard('pager')).toEqual(['reminder load DEADLINE_MISSED']);
  });

  it('waits for a silence of its own', async () => {
    const t = await watch([P, { name: 'Q', needs: { mail: ['load'] } }]);
    await t.at('07:00', failed('load'));
    await (
      await apiOf(t)
    )('silences', { when: { pipeline: 'P' }, for: '3h' });
    await t.at('11:00');
    expect(await misses(t)).toEqual(['10:00 updated load DEADLINE_MISSED']);
  });
});

it('puts no deadline at risk when a task waits for the later of two inputs, hours apart', async () => {
  const tasks = [
    { name: 'early', schedule: '0 1 * * *' },
    { name: 'late', schedule: '0 5 * * *' },
  ];
  const t = await watch({ ...P, needs: { report: ['early', 'late'] } }, { tasks });
  for (const day of ['04', '05']) {
    const at = (clock, ...events) => t.at(`2027-01-${day}T${clock}Z`, events);
    await at('01:00', succeeded('early'));
    await at('05:00', started('late'));
    await at('05:10', succeeded('late'));
    await at('05:11', succeeded('report'));
  }
  expect(await t.told()).toEqual([]);
});
