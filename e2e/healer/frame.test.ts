import { parseConfig } from '@batchwatch/config';
import { expect, test } from 'vitest';
import { refusal } from './aws.fixture.ts';
import { eksJob, watching } from './healer.fixture.ts';

const emr = { on: ['eks'] };
const JOB = 'emr:prod/eks/spark/etl';
const CANCEL = 'DELETE /virtualclusters/h1/jobruns/etl';
const auto = (more) => ({ healing: { emrStop: { mode: 'auto', names: ['*'] }, ...more } });
const stuck = (more) => ({ eksJobs: [eksJob('etl', '06:05', more)] });

test('`auto` applies only to what is opted in', async () => {
  const eksJobs = [
    eksJob('etl', '01:00', { tags: { heal: 'yes' } }),
    eksJob('other', '01:00', { tags: { heal: 'no' } }),
  ];
  const { t, aws } = await watching(
    { emr },
    { eksJobs },
    { healing: { emrStop: { mode: 'auto', tags: ['heal=yes'] } } },
  );
  await t.at('09:02');
  expect([aws.changes, await t.statuses()]).toEqual([
    [CANCEL],
    [`${JOB} healed`, 'emr:prod/eks/spark/other proposed'],
  ]);
});

test('the global stop holds back even what a person approved, and outlasts a restart', async () => {
  const { t, aws } = await watching({ emr }, stuck(), auto());
  await t.call('healing/stop', { by: 'oncall', reason: 'migration' });
  await t.down('09:01', '09:02');
  await t.at('09:30');
  await t.call(`remedies/${(await t.remedies())[0].id}/approve`, {});
  expect([aws.changes, await t.statuses()]).toEqual([[], [`${JOB} waiting`]]);
  expect(await t.call('healing/start', {})).toMatchObject({
    stopped: false,
    changes: [{ by: 'admin' }, { stopped: true, by: 'oncall', reason: 'migration' }],
  });
  expect([aws.changes, await t.statuses()]).toEqual([[CANCEL], [`${JOB} healed`]]);
});

test('a call whose answer is lost is not repeated: the state says whether it worked', async () => {
  const before = (call) => (call.startsWith('DELETE') ? 'cut' : undefined);
  const { t, aws } = await watching({ emr }, { ...stuck(), before }, auto());
  await t.at('09:20');
  expect(aws.changes).toEqual([CANCEL]);
  expect((await t.remedies())[0].audit.map(({ event }) => event)).toEqual(['acting', 'doubt', 'healed']);
});

test('if the state does not say, a person is asked, and a repeated approval is one attempt', async () => {
  const before = (call) => (call.startsWith('DELETE') ? 'cut' : undefined);
  const { t, aws } = await watching(
    { emr, pollEvery: '1h' },
    { ...stuck({ ignoresCancel: true, createdAt: '2027-01-04T05:00:00Z' }), before },
    auto(),
  );
  await t.at('10:00');
  const [{ id, revision, status }] = await t.remedies();
  expect([aws.changes, status]).toEqual([[CANCEL], 'proposed']);
  aws.before = (call) =>
    call.startsWith('DELETE') ? Promise.reject(refusal('ValidationException')) : undefined;
  await t.reload(
    JSON.stringify({ aws: [{ name: 'prod', region: 'eu-west-1', endpoint: aws.url, emr }], healing: {} }),
  );
  for (const when of ['10:01', '10:02']) {
    await t.context.publish([
      { topic: 'remedies', item: { type: 'approve', id, revision, by: 'oncall', at: 0 } },
    ]);
    await t.at(when);
  }
  expect(aws.changes).toEqual([CANCEL, CANCEL]);
  expect(await t.call(`remedies/${id}/approve`, { revision })).toMatchObject({ code: 409 });
});

test('a rejected remedy stays rejected', async () => {
  const { t, aws, config } = await watching({ emr }, stuck(), { healing: {} });
  await t.at('09:06');
  const [{ id }] = await t.remedies();
  expect(await t.call(`remedies/${id}/reject`, { by: 'oncall', reason: 'it is a backfill' })).toMatchObject({
    status: 'rejected',
    message: 'Rejected by oncall: it is a backfill',
  });
  await t.reload(JSON.stringify({ ...config, ...auto() }));
  await t.at('09:40');
  expect([aws.changes, await t.statuses()]).toEqual([[], [`${JOB} rejected`]]);
  expect(await t.call('remedies/nothing')).toMatchObject({ code: 404 });
});

test('the repeat of a rejection does not undo a later approval', async () => {
  const { t } = await watching({ emr }, stuck({ ignoresCancel: true }), { healing: {} });
  await t.at('09:06');
  const [{ id, revision }] = await t.remedies();
  await t.call(`remedies/${id}/reject`, {});
  await t.call(`remedies/${id}/approve`, {});
  await t.context.publish([
    { topic: 'remedies', item: { type: 'reject', id, revision, by: 'admin', at: 0 } },
  ]);
  await t.at('09:07');
  expect(await t.statuses()).toEqual([`${JOB} verifying`]);
});

test('many faults at once meet the hourly limit, and are told in a summary', async () => {
  const eksJobs = Array.from({ length: 12 }, (_, n) => eksJob(`job-${n}`, '01:00'));
  const { t, aws } = await watching({ emr, pollEvery: '1h' }, { eksJobs }, auto({ maxPerHour: 5 }));
  await t.at('09:10');
  expect(aws.changes).toHaveLength(5);
  const notices = (await t.told()).filter((line) => line.includes('notice'));
  expect(notices).toHaveLength(11);
  expect(notices.at(-1)).toBe('09:05 notice remedies REMEDIES');
});

test.each([
  ['healing: { emrStop: auto }', /Opt resources in/],
  ['healing: { dmsReload: { mode: auto, names: ["*"] } }', /always needs approval/],
  ['healing: { rerun: sometimes }', /off, suggest or auto/],
  ['aws: [{ name: prod, region: eu-west-1 }]', /watches nothing/],
  ['aws: [{ name: prod, region: eu-west-1, emr: { stopAfter: 1h } }]', /stop before it warns/],
])('%s is refused', (yaml, mistake) => {
  expect(() => parseConfig(yaml, 'test.yaml')).toThrow(mistake);
});
