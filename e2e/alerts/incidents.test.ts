import fc from 'fast-check';
import { describe, expect, it, vi } from 'vitest';
import { failed, succeeded } from '../timelines/task-events.fixture.ts';
import { iso, time, timeline } from '../timelines/timeline.fixture.ts';
import { apiOf } from './api.fixture.ts';
import { ended, finding, found } from './findings.fixture.ts';
import { startHeartbeat, startHooks } from './receivers.fixture.ts';

const having = (config) => timeline(JSON.stringify(config));
const minute = (count) => new Date(time('09:00') + count * 60_000).toISOString();

describe('an incident', () => {
  it('opens once and resolves once, whatever the order and the repeats of its findings', async () => {
    const t = await timeline();
    const orders = fc.sample(fc.shuffledSubarray([1, 1, 2, 3, 3, 9, 9], { minLength: 7 }), {
      seed: 5,
      numRuns: 30,
    });
    const story = (name, version) =>
      version === 9 ? ended(name) : finding(name, { version, message: `${version}` });
    for (let step = 0; step < 7; step++)
      await found(
        t,
        minute(step),
        orders.map((order, index) => story(`t${index}`, order[step])),
      );
    const { notifications } = await t.outcome();
    for (const index of orders.keys())
      expect(notifications.filter((one) => one.incidentId === `t${index}`).map(({ kind }) => kind)).toEqual([
        'opened',
        'resolved',
      ]);
  });

  it('leaves a row in the warehouse for each change', async () => {
    const t = await timeline();
    const append = vi.spyOn(t.context.warehouse, 'append');
    await found(t, '09:00', finding('a'), finding('held', { cause: { name: 'a', episode: 'a' } }));
    await (
      await apiOf(t)
    )('incidents/a/ack', { by: 'oncall' });
    await found(t, '09:05', ended('a'));
    await Promise.all(append.mock.results.map(({ value }) => value));
    expect(append.mock.calls.flatMap(([table, rows]) => (table === 'incidents' ? rows : []))).toMatchObject([
      { incident_id: 'a', version: 1, status: 'open', acknowledged_by: null },
      { incident_id: 'a', version: 2, status: 'open', acknowledged_by: 'oncall' },
      { incident_id: 'a', version: 3, status: 'resolved', resolved_at: time('09:05') },
    ]);
  });

  it('reminds until it is acknowledged, and can be closed by hand', async () => {
    const t = await having({ alerts: { remindEvery: '1h' } });
    const api = await apiOf(t);
    await found(t, '09:00', finding('a'));
    await t.at('11:30');
    const { incident } = await api('incidents/a/ack', { by: 'oncall', reason: 'on it' });
    expect(incident.acknowledged).toEqual({ by: 'oncall', reason: 'on it', at: iso('11:30') });
    await t.at('15:00');
    await api('incidents/a/unack', {});
    await t.at('15:30');
    expect((await api('incidents/a/resolve', { by: 'oncall' })).incident.resolution).toBe(
      'Resolved by oncall.',
    );
    expect((await api('incidents/a/ack', {})).error).toContain('over already');
    await found(t, '18:00', finding('a', { version: 2 }));
    expect((await t.told()).map((line) => line.replace(' a TASK_FAILURE', ''))).toEqual([
      '09:00 opened',
      '10:00 reminder',
      '11:00 reminder',
      '15:00 reminder',
      '15:30 resolved',
      '18:00 opened',
    ]);
  });
});

describe('flapping', () => {
  async function flapped(swings) {
    const t = await timeline();
    for (let swing = 0; swing < swings; swing++)
      await t.at(minute(swing * 2), (swing % 2 ? succeeded : failed)('a'));
    await t.at('11:00');
    return t;
  }
  const UNDAMPED = [0, 2, 4, 6, 8, 10].map(
    (at, index) => `09:${String(at).padStart(2, '0')} ${index % 2 ? 'resolved' : 'opened'} a TASK_FAILURE`,
  );

  it('starts at the fourth failure, and ends in a recovery once that has lasted', async () => {
    const t = await flapped(20);
    expect(await t.told()).toEqual([...UNDAMPED, '09:12 opened a FLAPPING', '10:08 resolved a FLAPPING']);
    expect(await t.context.views.all('incidents', { index: 'listedAt' })).toHaveLength(4);
  });

  it('ends in the true fault if that has lasted, and then follows it', async () => {
    const t = await flapped(11);
    await t.at('11:00', succeeded('a'));
    await t.at('13:00', failed('a'));
    expect(await t.told()).toEqual([
      ...UNDAMPED,
      '09:12 opened a FLAPPING',
      '09:50 updated a TASK_FAILURE',
      '11:00 resolved a TASK_FAILURE',
      '13:00 opened a TASK_FAILURE',
    ]);
  });

  it('is not seen in failures that are hours apart', async () => {
    const t = await timeline();
    for (let hour = 0; hour < 10; hour++) await t.at(minute(hour * 60), (hour % 2 ? succeeded : failed)('a'));
    expect((await t.told()).filter((line) => line.endsWith('TASK_FAILURE'))).toHaveLength(10);
  });
});

describe('routes', () => {
  it('tell every owner concerned, escalate, lose nothing, and resolve where they announced', async () => {
    const hooks = await startHooks('data', 'sales', 'boss');
    const routes = [
      { when: { owner: 'data-*' }, to: 'data', escalate: { after: '15m', to: 'boss' } },
      { when: { tag: 'revenue', severity: 'critical' }, to: 'sales' },
    ];
    const config = { channels: hooks.channels, tasks: [{ match: 'etl-*', owner: 'data-eng' }] };
    const t = await having({ ...config, routes });
    const pipelines = [{ name: 'Sales', updatedTill: null, tags: ['revenue'] }];
    await found(t, '09:00', finding('etl-1', { pipelines }), finding('etl-2'), finding('stray'));
    await (
      await apiOf(t)
    )('incidents/etl-2/ack', {});
    await t.at('09:20');
    await t.reload(JSON.stringify({ ...config, routes: [{ to: 'data' }] }));
    await found(t, '09:30', ended('etl-1', { pipelines }));
    const heard = (name) => hooks.heard(name).map((line) => line.replace(' TASK_FAILURE', ''));
    expect(heard('data')).toEqual(['opened etl-1', 'opened etl-2', 'opened stray', 'resolved etl-1']);
    expect(heard('sales')).toEqual(['opened etl-1', 'opened stray', 'resolved etl-1']);
    expect(heard('boss')).toEqual(['opened stray', 'reminder etl-1', 'resolved etl-1']);
  });

  it("take a notice by the pipelines of its subject, as they do that subject's incidents", async () => {
    const hooks = await startHooks('sales', 'rest');
    const routes = [
      { when: { owner: 'sales' }, to: 'sales' },
      { otherwise: true, to: 'rest' },
    ];
    const pipelines = [{ name: 'P', owner: 'sales', needs: { report: 'load' } }];
    const t = await having({ channels: hooks.channels, routes, pipelines });
    await (
      await apiOf(t)
    )('pipelines', { name: 'Q', owner: 'sales', needs: { mail: 'crm' } });
    const notice = (name, type) => finding(name, { notice: true, reason: 'NEWS', subject: { type, name } });
    await found(t, '09:01', notice('load', 'task'), notice('Q', 'pipeline'), notice('stray', 'task'));
    expect(hooks.heard('sales')).toEqual(['notice Q NEWS', 'notice load NEWS']);
    expect(hooks.heard('rest')).toEqual(['notice stray NEWS']);
  });

  it('reach the owner of the last of many pipelines that one failure harms', async () => {
    const hooks = await startHooks('data', 'sales');
    const routes = ['data', 'sales'].map((owner) => ({ when: { owner }, to: owner }));
    const pipelines = Array.from({ length: 120 }, (_, at) => ({
      name: `P${100 + at}`,
      owner: at < 119 ? 'data' : 'sales',
      needs: { [`report-${at}`]: 'load' },
    }));
    const t = await having({ channels: hooks.channels, routes, pipelines });
    await t.at('09:01', failed('load'));
    expect(hooks.heard('sales')).toEqual(['opened load TASK_FAILURE']);
  });

  it('must name channels that exist', async () => {
    const channels = [{ name: 'oncall', webhook: 'http://127.0.0.1/unused' }];
    await expect(having({ channels, routes: [{ to: 'oncal' }] })).rejects.toThrow('Did you mean `oncall`?');
  });
});

describe('a silence', () => {
  it('holds back what begins in it, lets resolutions through, and announces what outlasts it', async () => {
    const t = await having({ alerts: { remindEvery: '30m' } });
    const api = await apiOf(t);
    await found(t, '09:00', finding('db-old'), finding('db-mended'));
    await api('silences', { when: { name: 'db-*' }, for: '2h', by: 'dba', reason: 'upgrade' });
    await found(t, '09:10', finding('db-new'), finding('db-brief'));
    await found(t, '09:20', ended('db-brief'), ended('db-mended'));
    expect((await api('incidents/db-new')).silenced).toEqual({
      by: 'dba',
      reason: 'upgrade',
      until: iso('11:00'),
    });
    await t.at('11:10');
    expect((await t.told()).slice(2)).toEqual([
      '09:20 resolved db-mended TASK_FAILURE',
      '11:00 opened db-new TASK_FAILURE',
      '11:00 reminder db-old TASK_FAILURE',
    ]);
    expect((await t.outcome()).notifications[3].message).toBe(
      'It failed. It had been silenced by dba: upgrade',
    );
  });

  it('of one pipeline hides no harm to another, and can be ended early', async () => {
    const t = await timeline();
    const api = await apiOf(t);
    const harming = (...names) => ({ pipelines: names.map((name) => ({ name, updatedTill: null })) });
    expect((await api('silences', { when: {} })).error).toContain('Say what to silence');
    const { silence } = await api('silences', { when: { pipeline: 'A' } });
    await found(t, '09:01', finding('own', harming('A')), finding('shared', harming('A', 'B')));
    await t.at('09:05');
    await api(`silences/${silence.id}/end`, { by: 'dba' });
    expect(await t.told()).toEqual(['09:01 opened shared TASK_FAILURE', '09:05 opened own TASK_FAILURE']);
    expect((await api('silences')).items).toMatchObject([{ status: 'ended', lifted: { by: 'dba' } }]);
  });

  it.each([{ owner: 'ads' }, { tag: 'ads' }])(
    'by %j hides no harm to the pipeline of another',
    async (when) => {
      const t = await timeline();
      const harming = (...names) => ({
        pipelines: names.map((name) => ({ name, updatedTill: null, owner: name, tags: [name] })),
      });
      await (
        await apiOf(t)
      )('silences', { when });
      await found(t, '09:01', finding('own', harming('ads')), finding('shared', harming('ads', 'sales')));
      expect((await t.outcome()).notifications).toMatchObject([{ subject: { name: 'shared' }, owner: null }]);
    },
  );

  it('can be a maintenance window on a schedule', async () => {
    const t = await having({
      maintenance: [{ schedule: '0 11 * * *', timezone: 'Europe/Berlin', for: '1h', reason: 'vacuum' }],
    });
    await found(t, '09:59', finding('before'), ended('before'));
    await found(t, '10:00', finding('within'));
    await t.at('12:00');
    expect((await t.told()).slice(2)).toEqual(['11:00 opened within TASK_FAILURE']);
  });
});

describe('watching the watcher', () => {
  it('says once that it was down, and alerts only for the one of 200 tasks that stays silent', async () => {
    const names = Array.from({ length: 200 }, (_, index) => `t${index}`);
    const tasks = names.map((name) => ({ name, schedule: '*/5 * * * *', startWithin: '1m' }));
    const t = await timeline(JSON.stringify({ tasks }), '09:59');
    await t.at(
      '10:00',
      names.map((name) => succeeded(name)),
    );
    await t.down('10:01', '10:31');
    await t.at(
      '10:35',
      names.slice(1).map((name) => succeeded(name)),
    );
    await t.at('10:39');
    expect(await t.told()).toEqual(['10:31 notice batchwatch DOWNTIME', '10:36 opened t0 NOT_STARTED']);
  });

  it('reports a stalled service, and sends no heartbeat meanwhile', async () => {
    const beats = await startHeartbeat();
    const t = await having({ heartbeat: { url: beats.url } });
    const stall = () => {
      const at = t.clock.now();
      return t.context.horizon.watch('collector', { readUpTo: () => at });
    };
    const hiccup = stall();
    await t.at('09:00:40');
    hiccup();
    await t.at('09:01');
    const release = stall();
    await t.at('09:03:30');
    const before = beats.count();
    await t.at('09:06');
    expect([before, beats.count()]).toEqual([4, 4]);
    release();
    await t.at('09:06:30');
    expect(beats.count()).toBe(5);
    expect(await t.told()).toEqual([
      '09:03:05 opened ingestion STALLED',
      '09:06:05 resolved ingestion STALLED',
    ]);
    expect((await t.outcome()).notifications[0].message).toContain('input: collector.');
  });
});
