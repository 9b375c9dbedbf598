import { startReceiver } from '@batchwatch/testing';
import { expect, onTestFinished, test } from 'vitest';
import { failed, started, succeeded } from '../timelines/task-events.fixture.ts';
import { healer } from './healer.fixture.ts';

const pipelines = [{ name: 'Sales', needs: { report: ['stats'], stats: ['load'] } }];

/** Each task is launched by a call to a loopback server. Those in `failing` are answered with an error. */
async function sales(healing, { launched = ['load', 'stats', 'report'], failing = [] } = {}) {
  const server = await startReceiver();
  onTestFinished(() => server.close());
  server.respond((_, path) => (failing.includes(path.slice(1)) ? { status: 422 } : undefined));
  const tasks = launched.map((name) => ({
    name,
    launch: { http: { url: `${server.url}/${name}`, waitFor: 'answer' } },
  }));
  const t = await healer({ tasks, pipelines, healing });
  for (const [index, name] of ['load', 'stats', 'report'].entries())
    await t.at(`09:0${index}`, succeeded(name));
  return Object.assign(t, {
    launched: () => server.attempts.map(({ path }) => path.slice(1)),
    incidents: async () =>
      (await t.told()).filter((line) => !line.includes('notice')).map((line) => line.replace(/^\S+ /, '')),
  });
}

test('an approved rerun launches the task and what ran on its bad data, and then the incident closes', async () => {
  const t = await sales({});
  await t.at('09:10', failed('load'));
  await t.at('09:11', succeeded('stats'));
  await t.at('09:12', succeeded('report'));
  await t.at('09:13');
  const [{ id, calls }] = await t.remedies();
  expect([calls, t.launched()]).toEqual([['launch load', 'launch stats', 'launch report'], []]);
  await t.call(`remedies/${id}/approve`, {});
  await t.at('09:14');
  expect(await t.statuses()).toEqual(['load healed']);
  expect(t.launched()).toEqual(['load', 'stats', 'report']);
  expect(await t.incidents()).toEqual(['opened load TASK_FAILURE', 'resolved load TASK_FAILURE']);
  expect((await t.call('incidents')).items).toMatchObject([
    { id, resolution: 'The rerun succeeded. Stable again: Sales.' },
  ]);
});

test('a rerun that heals says so in the resolution alone', async () => {
  const t = await sales({ rerun: { mode: 'auto', names: ['*'] } });
  await t.at('09:10', failed('load'));
  await t.at('09:15');
  expect((await t.outcome()).notifications).toMatchObject([
    { kind: 'opened' },
    { reason: 'REMEDY_STARTED' },
    { kind: 'resolved', message: 'The rerun succeeded. Stable again: Sales.' },
  ]);
});

test('the incident stays open while a task that we cannot launch is still incorrect', async () => {
  const t = await sales({}, { launched: ['load', 'stats'] });
  await t.at('09:10', failed('load'));
  await t.at('09:11', succeeded('stats'));
  await t.at('09:11:30', succeeded('report'));
  await t.at('09:12');
  const [{ id, summary }] = await t.remedies();
  expect(summary).toBe('Rerun load, then stats (left to you: report)');
  await t.call(`remedies/${id}/approve`, {});
  await t.at('09:13');
  expect((await t.remedies())[0].message).toMatch(/^Sales is not stable yet/);
  expect([await t.statusOf('load'), await t.incidents()]).toEqual([
    'NO_FAILURES',
    ['opened load TASK_FAILURE'],
  ]);
  await t.at('09:14', succeeded('report'));
  await t.at('09:15');
  expect(await t.statuses()).toEqual(['load healed']);
  expect(await t.incidents()).toEqual(['opened load TASK_FAILURE', 'resolved load TASK_FAILURE']);
});

test('a task that keeps failing is rerun up to the limit, and its incident closes when it next succeeds', async () => {
  const t = await sales(
    { rerun: { mode: 'auto', names: ['*'], maxAttempts: 2, coolDown: '5s' } },
    { failing: ['load'] },
  );
  await t.at('09:10', failed('load'));
  await t.at('09:15');
  expect(await t.statuses()).toEqual(['load failed']);
  expect(t.launched()).toEqual(['load', 'load']);
  expect((await t.outcome()).notifications).toMatchObject([
    { kind: 'opened' },
    { reason: 'REMEDY_STARTED' },
    { reason: 'REMEDY_FAILED', message: expect.stringContaining('Attempt 2 failed, and no other follows') },
  ]);
  await t.reload(JSON.stringify({ pipelines }));
  await t.at('09:20', succeeded('load'));
  expect(await t.incidents()).toEqual(['opened load TASK_FAILURE', 'resolved load TASK_FAILURE']);
});

test('an approved attempt that fails is told in the request for the next', async () => {
  const t = await sales({}, { failing: ['load'] });
  await t.at('09:10', failed('load'));
  await t.at('09:11');
  await t.call(`remedies/${(await t.remedies())[0].id}/approve`, {});
  await t.at('09:15');
  expect((await t.outcome()).notifications).toMatchObject([
    { kind: 'opened' },
    { reason: 'REMEDY_STARTED' },
    { reason: 'REMEDY_PROPOSED', message: expect.stringContaining('Attempt 1 failed: load failed.') },
  ]);
});

test('`auto` launches nothing while a task downstream is not opted in, and a recovery ends the proposal', async () => {
  const t = await sales({ rerun: { mode: 'auto', names: ['load'] } });
  await t.at('09:10', failed('load'));
  await t.at('09:11');
  expect(await t.remedies()).toMatchObject([
    { status: 'proposed', message: expect.stringMatching(/^stats is not opted in/) },
  ]);
  await t.at('09:20', succeeded('load'));
  expect([await t.statuses(), t.launched()]).toEqual([['load unneeded'], []]);
});

test('a stuck run that we cannot stop is never run a second time unasked', async () => {
  const t = await sales({ rerun: { mode: 'auto', names: ['*'] } });
  await t.at('09:10', started('load'));
  await t.at('11:15');
  expect(await t.remedies()).toMatchObject([
    { status: 'proposed', risk: expect.stringMatching(/cannot stop the stuck run/) },
  ]);
  expect(t.launched()).toEqual([]);
});

test.for([
  ['a person cancelled', {}, 'cancel', /was cancelled/],
  ['a person cancelled between its tries', { retries: 1, retryAfter: '1h' }, 'cancel', /was cancelled/],
  ['timed out and may still be running', { timeout: '1m' }, 'wait', /may still be running/],
])('`auto` does not launch again what %s', async ([, launch, how, risk]) => {
  const server = await startReceiver();
  onTestFinished(() => server.close());
  if (launch.retries) server.respond(() => ({ status: 422 }));
  const t = await healer({
    tasks: [
      {
        name: 'load',
        launch: { http: { url: server.url, waitFor: launch.retries ? 'answer' : 'report' }, ...launch },
      },
    ],
    pipelines: [{ name: 'Sales', run: true, composed: 'load' }],
    healing: { rerun: { mode: 'auto', names: ['*'] } },
  });
  const request = (item) =>
    t.context.publish([{ topic: 'launches', item: { runId: 'r1', by: 'ann', ...item } }]);
  await request({ type: 'launch', pipeline: 'Sales' });
  await t.at('09:00:30');
  if (how === 'cancel') await request({ type: 'cancel', turn: 0 });
  await t.at('09:05');
  expect(await t.remedies()).toMatchObject([{ status: 'proposed', risk: expect.stringMatching(risk) }]);
  expect(server.attempts).toHaveLength(1);
});
