import { expect, test } from 'vitest';
import { time } from '../timelines/timeline.fixture.ts';
import { refusal } from './aws.fixture.ts';
import { cluster, eksJob, serverlessJob, step, watching } from './healer.fixture.ts';

const auto = { healing: { emrStop: { mode: 'auto', names: ['*'] } } };

const stuck = () => ({
  clusters: [cluster('j-etl', 'RUNNING', { steps: [step('load', '07:30')] })],
  eksJobs: [eksJob('new', '08:59', { state: 'COMPLETED' }), eksJob('clickstream', '07:30')],
  serverlessJobs: [serverlessJob('merge', '07:30')],
});
const STUCK = ['ec2/j-etl/load', 'eks/spark/clickstream', 'serverless/spark/merge'].map(
  (name) => `emr:prod/${name}`,
);

test('a stuck job is warned about at 120 minutes and stopped once at 180, across a restart', async () => {
  const { t, aws } = await watching({ emr: {}, pollEvery: '30m' }, { ...stuck(), isThrottling: true }, auto);
  await t.at('10:29');
  expect((await t.told()).sort()).toEqual(STUCK.map((name) => `09:30 opened ${name} STUCK`));
  expect(aws.changes).toEqual([]);
  await t.down('10:30', '10:31');
  await t.at('11:30');
  expect(aws.changes.sort()).toEqual([
    'CancelSteps {"ClusterId":"j-etl","StepIds":["load"]}',
    'DELETE /applications/h1/jobruns/merge',
    'DELETE /virtualclusters/h1/jobruns/clickstream',
  ]);
  expect(aws.throttled).toContain('CancelSteps');
  expect(await t.statuses()).toEqual(STUCK.map((name) => `${name} healed`));
  expect((await t.told()).filter((line) => line.includes('resolved'))).toHaveLength(3);
  expect((await t.told()).join()).not.toContain('REMEDY_HEALED');
});

test('with default settings stuck jobs are only proposed for stopping', async () => {
  const { t, aws } = await watching({ emr: {}, pollEvery: '1h' }, stuck(), { healing: {} });
  await t.at('12:00');
  expect([aws.changes, await t.statuses()]).toEqual([[], STUCK.map((name) => `${name} proposed`)]);
});

test('only a cluster that is known to be idle is terminated, and streaming work is untouched', async () => {
  const { t, aws } = await watching(
    {
      emr: {
        leaveAlone: { tags: ['keep=yes'] },
        limits: [{ match: 'long-*', warnAfter: '1d', stopAfter: '2d' }],
      },
    },
    {
      clusters: [
        cluster('protected', 'WAITING', { TerminationProtected: true }),
        cluster('notebook', 'WAITING', { isIdle: (at) => Number(at !== time('08:00')) }),
        cluster('silent', 'WAITING', { isIdle: () => undefined }),
        cluster('idle', 'WAITING'),
      ],
      eksJobs: [
        eksJob('orders-streaming', '01:00'),
        eksJob('kept', '01:00', { tags: { keep: 'yes' } }),
        eksJob('long-backfill', '01:00'),
      ],
      serverlessJobs: [serverlessJob('events', '01:00', { mode: 'STREAMING' })],
    },
    auto,
  );
  await t.at('09:04');
  expect(aws.changes).toEqual(['TerminateJobFlows {"JobFlowIds":["idle"]}']);
  expect((await t.outcome()).tasks.map(({ taskName, taskStatus }) => `${taskName} ${taskStatus}`)).toEqual([
    'emr:prod/ec2/idle STUCK',
    'emr:prod/ec2/silent UNKNOWN',
  ]);
});

test('the state is read again after approval: a cluster that was protected meanwhile stays', async () => {
  const { t, aws } = await watching(
    { emr: { on: ['ec2'] } },
    { clusters: [cluster('idle', 'WAITING')] },
    { healing: {} },
  );
  await t.at('09:01');
  aws.clusters[0].TerminationProtected = true;
  await t.call(`remedies/${(await t.remedies())[0].id}/approve`, {});
  expect([aws.changes, await t.statuses()]).toEqual([[], ['emr:prod/ec2/idle unneeded']]);
});

test("a termination that meets EMR's internal error may have happened, so it is not sent again", async () => {
  const before = (call) =>
    call === 'TerminateJobFlows' ? Promise.reject(refusal('InternalServerError')) : undefined;
  const clusters = [cluster('idle', 'WAITING')];
  const { t, aws } = await watching({ emr: { on: ['ec2'] }, pollEvery: '1h' }, { clusters, before }, auto);
  await t.at('09:01');
  expect([aws.changes.length, await t.statuses()]).toEqual([1, ['emr:prod/ec2/idle verifying']]);
});
