import { expect, test } from 'vitest';
import { refusal } from './aws.fixture.ts';
import { dmsTask, fail, seconds, table, watching } from './healer.fixture.ts';

const dms = { binlogRetention: '14d' };
const ORDERS = 'dms:prod/orders';
const RESUME =
  'StartReplicationTask {"ReplicationTaskArn":"arn:task:orders","StartReplicationTaskType":"resume-processing"}';
const auto = (more) => ({ healing: { dmsResume: { mode: 'auto', names: ['dms:prod/*'], ...more } } });

test('a table in error on the third page is found, fails its pipeline, and is reloaded only on approval', async () => {
  const broken = table('items', { TableState: 'Table error' });
  const tables = [table('a'), table('b'), table('c', { TableState: 'Full load' }), table('d'), broken];
  const tasks = [dmsTask('one'), dmsTask('two'), dmsTask('orders', { tables })];
  const pipelines = [{ name: 'Sales', needs: { report: [`${ORDERS}/shop.items`] } }];
  const { t, aws } = await watching({ dms }, { tasks, isThrottling: true }, { pipelines, healing: {} });
  await t.at('09:20');
  expect((await t.told()).sort()).toEqual([
    `09:00 notice ${ORDERS}/shop.items REMEDY_PROPOSED`,
    `09:00 opened ${ORDERS}/shop.items TASK_FAILURE`,
  ]);
  expect((await t.outcome()).pipelines[0].state).toBe('failed');
  expect([await t.statusOf(ORDERS), await t.statusOf(`${ORDERS}/shop.c`)]).toEqual([
    'NO_FAILURES',
    'UNKNOWN',
  ]);
  expect(aws.throttled).toContain('DescribeTableStatistics');
  expect(aws.changes).toEqual([]);

  const [{ id, risk, calls }] = (await t.call('remedies?status=proposed')).items;
  expect(risk).toMatch(/can drop rows/);
  await t.call(`remedies/${id}/approve`, { by: 'oncall', reason: 'the source has it all' });
  await t.at('09:30');
  broken.TableState = 'Table completed';
  await t.at('09:40');
  expect(aws.changes.map((change) => `dms:${change}`)).toEqual(calls);
  expect(await t.statusOf(`${ORDERS}/shop.items`)).toBe('NO_FAILURES');
  expect((await t.call(`remedies/${id}`)).audit).toMatchObject([
    { event: 'proposed' },
    { event: 'approved', by: 'oncall', message: 'Approved by oncall: the source has it all' },
    { event: 'acting', calls },
    { event: 'verifying' },
    { event: 'healed' },
  ]);
  expect(await t.call(`remedies/${id}/approve`, {})).toMatchObject({ code: 409 });
});

test('a failed task with 500 tables is one alert with the time left, and with remedies off none is proposed', async () => {
  const task = dmsTask('orders', { tables: Array.from({ length: 500 }, (_, n) => table(`t${n}`)) });
  const { t, aws } = await watching({ dms }, { tasks: [task] }, { healing: { dmsResume: 'off' } });
  await t.at('09:01');
  fail(task, '09:02', 'Cannot connect: Server=db;PWD=hunter2;');
  for (const each of task.tables) each.TableState = 'Table error';
  await t.at('09:11');
  expect(await t.told()).toEqual([`09:05 opened ${ORDERS} TASK_FAILURE`]);
  const { message } = await t.task(ORDERS);
  expect(message).toContain('until 2027-01-18T09:02:00.000Z, which leaves 13d23h');
  expect(message).toContain('PWD=[removed];');
  expect(await t.statusOf(`${ORDERS}/shop.t499`)).toBe('UNKNOWN');
  expect([await t.remedies(), aws.changes]).toEqual([[], []]);
});

test('lag, validation and a forgotten stop alert; a finished load and a short stop do not', async () => {
  const stopped = (StopReason, when) => ({
    Status: 'stopped',
    StopReason,
    ReplicationTaskStats: { StopDate: seconds(when) },
  });
  const tasks = [
    dmsTask('slow', { lag: () => 3600, tables: [table('a')] }),
    dmsTask('blind', { lag: () => undefined }),
    dmsTask('checked', { tables: [table('a', { ValidationState: 'Mismatched records' })] }),
    dmsTask('once', {
      MigrationType: 'full-load',
      ...stopped('Stop Reason FULL_LOAD_ONLY_FINISHED', '08:00'),
    }),
    dmsTask('paused', stopped('Stop Reason NORMAL', '08:00')),
    dmsTask('forgotten', stopped('Stop Reason NORMAL', '2026-12-20T00:00:00Z')),
    dmsTask('starved', stopped('Stop Reason STOPPED_DUE_TO_LOW_MEMORY', '08:00')),
  ];
  const { t } = await watching({ dms }, { tasks }, { healing: { dmsResume: 'off', dmsReload: 'off' } });
  await t.at('09:06');
  expect((await t.told()).sort()).toEqual(
    ['checked/shop.a', 'forgotten', 'slow', 'starved'].map(
      (name) => `09:00 opened dms:prod/${name} TASK_FAILURE`,
    ),
  );
  const statuses = ['blind', 'once', 'paused', 'slow/shop.a'].map((name) => t.statusOf(`dms:prod/${name}`));
  expect(await Promise.all(statuses)).toEqual(['UNKNOWN', 'NO_FAILURES', 'UNKNOWN', 'UNKNOWN']);
});

test('a resume that does not last is repeated after the cool-down, up to the limit, in one incident', async () => {
  const task = fail(dmsTask('orders'), '08:59');
  const { t, aws } = await watching({ dms }, { tasks: [task] }, auto({ maxAttempts: 2 }));
  await t.at('09:02');
  fail(task, '09:02');
  await t.at('09:09');
  expect([aws.changes, await t.statuses()]).toEqual([[RESUME], [`${ORDERS} waiting`]]);
  await t.at('09:12');
  fail(task, '09:12');
  await t.at('10:00');
  expect([aws.changes, await t.statuses()]).toEqual([[RESUME, RESUME], [`${ORDERS} failed`]]);
  expect((await t.told()).filter((line) => !line.includes('notice'))).toEqual([
    `09:00 opened ${ORDERS} TASK_FAILURE`,
  ]);

  await t.call(`remedies/${(await t.remedies())[0].id}/approve`, {});
  await t.at('10:15');
  expect([await t.statuses(), await t.statusOf(ORDERS)]).toEqual([[`${ORDERS} healed`], 'NO_FAILURES']);
  const told = (await t.outcome()).notifications.map(({ kind, reason }) =>
    kind === 'notice' ? reason : kind,
  );
  expect(told.sort()).toEqual(['REMEDY_FAILED', 'REMEDY_STARTED', 'REMEDY_STARTED', 'opened', 'resolved']);
});

test('what can drop or repeat data waits for a person even in `auto`', async () => {
  const binlog = 'Last Error Error 1236 reading binary log. Stop Reason FATAL_ERROR Error Level FATAL';
  const tasks = [
    fail(dmsTask('changes', { MigrationType: 'cdc' }), '08:00', binlog),
    fail(dmsTask('half', { ReplicationTaskStats: { FullLoadProgressPercent: 50 } }), '08:00'),
  ];
  const { t, aws } = await watching({ dms }, { tasks }, auto());
  await t.at('09:30');
  expect([aws.changes, await t.statuses()]).toEqual([
    [],
    ['dms:prod/changes proposed', 'dms:prod/half proposed'],
  ]);
  const [{ id }] = (await t.call('remedies?kind=dmsRewind')).items;
  await t.call(`remedies/${id}/approve`, {});
  expect(aws.changes).toHaveLength(1);
  expect(JSON.parse(aws.changes[0].split(' ')[1])).toEqual({
    ReplicationTaskArn: 'arn:task:changes',
    StartReplicationTaskType: 'start-replication',
    CdcStartTime: seconds('2027-01-03T08:00:00Z'),
  });
});

test('an account that cannot be read is one alert, and its tasks are unknown until it can', async () => {
  const { t, aws } = await watching({ dms }, { tasks: [dmsTask('orders', { tables: [table('a')] })] });
  await t.at('09:01');
  aws.before = () => Promise.reject(refusal('AccessDeniedException'));
  await t.at('09:30');
  expect([await t.statusOf(ORDERS), await t.statusOf(`${ORDERS}/shop.a`)]).toEqual(['UNKNOWN', 'UNKNOWN']);
  aws.before = () => undefined;
  await t.at('09:40');
  expect(await t.told()).toEqual(['09:07 opened aws:prod UNKNOWN', '09:32 resolved aws:prod UNKNOWN']);
  expect(await t.statusOf(`${ORDERS}/shop.a`)).toBe('NO_FAILURES');
});

test('a healthy table is reported once an hour, with how far its data reaches', async () => {
  const { t } = await watching(
    { dms, pollEvery: '30m' },
    { tasks: [dmsTask('orders', { tables: [table('a')] })] },
  );
  await t.at('10:30');
  const { items } = await t.call(`tasks/${encodeURIComponent(`${ORDERS}/shop.a`)}/runs`);
  expect(items.map(({ dataUntil }) => dataUntil)).toEqual([
    '2027-01-04T09:59:57.000Z',
    '2027-01-04T08:59:57.000Z',
  ]);
});
