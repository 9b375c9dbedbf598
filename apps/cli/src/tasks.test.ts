import { startApi } from '@batchwatch/api';
import { HOUR, MINUTE, SECOND } from '@batchwatch/clock';
import { configSchema } from '@batchwatch/config';
import { InputError } from '@batchwatch/contracts';
import { afterAll, beforeAll, beforeEach, expect, test, vi } from 'vitest';
import { resolve } from './commands/resolve.ts';
import { schedule } from './commands/schedule.ts';
import { status } from './commands/status.ts';
import { pause, rename, resume, retire } from './commands/task-actions.ts';
import { Simulation } from './replay/simulation.ts';

const options = { data: 'unused', by: 'ops', reason: 'known' };
let simulation, api, printed;

// One server goes through these tests in order.
beforeAll(async () => {
  const tasks = [
    { name: 'daily', schedule: '0 7 * * *', owner: 'data-eng' },
    { name: 'never', schedule: '30 9 * * *' },
  ];
  simulation = await Simulation.start(configSchema.parse({ tasks }), Date.UTC(2027, 0, 4, 9));
  api = await startApi(simulation.context, { host: '127.0.0.1', port: 0, adminToken: 'secret' });
  vi.stubEnv('BATCHWATCH_URL', api.url).stubEnv('BATCHWATCH_TOKEN', 'secret');
  vi.spyOn(console, 'log').mockImplementation((line) => (printed += `${line}\n`));
  await report('eu/load', '1', 'succeeded');
  await report('eu/load', '2', 'failed', { exitCode: 3, message: 'disk\nfull\u0007' });
  await report('eu/load', '3', 'started');
  await simulation.clock.advanceTo(simulation.clock.now() + HOUR);
});

beforeEach(() => void (printed = ''));

afterAll(async () => {
  vi.restoreAllMocks().unstubAllEnvs();
  await api.close();
  await simulation.close();
});

const call = (path, body) =>
  fetch(`${api.url}/api/${path}`, {
    method: body ? 'POST' : 'GET',
    body: JSON.stringify(body),
    headers: { authorization: 'Bearer secret' },
  });
const get = async (path) => (await call(path)).json();
const names = async (query) => (await get(`tasks?${query}`)).items.map(({ taskName }) => taskName);
const tick = (time = SECOND) => simulation.clock.advanceTo(simulation.clock.now() + time);

async function report(task, runId, status, fields) {
  await call('events', { type: 'task', task, runId, status, ...fields });
  await tick(MINUTE);
}

async function everyPage(path) {
  const items = [];
  for (let next = ''; next !== null;) {
    const page = await get(`${path}?limit=1&cursor=${next}`);
    items.push(...page.items);
    ({ next } = page);
  }
  return items;
}

test('tasks are listed, filtered and paged', async () => {
  expect((await everyPage('tasks')).map(({ taskName }) => taskName)).toEqual(['daily', 'eu/load', 'never']);
  expect(await names('trouble=true')).toEqual(['eu/load', 'never']);
  expect(await names('status=NOT_STARTED')).toEqual(['never']);
  expect(await names('status=PENDING')).toEqual(['daily']);
  expect(await names('owner=data-eng')).toEqual(['daily']);
  expect(await names('search=LOAD')).toEqual(['eu/load']);
  expect(await (await call('tasks?format=csv')).text()).toMatch(/^taskName,.*\ndaily,PENDING,/);
  expect((await get('tasks/daily')).upcoming.slice(0, 2)).toEqual([
    '2027-01-05T07:00:00.000Z',
    '2027-01-06T07:00:00.000Z',
  ]);
});

test('task-stability is a bare array of the failing tasks', async () => {
  expect(await get('task-stability')).toEqual([
    expect.objectContaining({ taskName: 'eu/load', taskStatus: 'TASK_FAILURE' }),
    {
      taskName: 'never',
      message: expect.stringContaining('09:30'),
      taskTriggerType: 'SCHEDULER',
      nextScheduledTaskAt: '2027-01-05T09:30:00.000Z',
      taskStatus: 'NOT_STARTED',
    },
  ]);
});

test('status shows tasks, and suggests the nearest name', async () => {
  const codes = [];
  for (const name of [undefined, 'eu/load', 'daily']) codes.push(await status(name, options));
  expect(codes).toEqual([1, 1, 0]);
  expect(printed).toMatch(/Tasks in trouble\n {2}eu\/load {2}TASK_FAILURE/);
  expect(printed).toContain('2  TASK_FAILURE  exit code 3');
  expect(printed).toContain('  disk\n  full\\u0007');
  expect((await call('tasks/dayly')).status).toBe(404);
  for (const command of [status, pause, resolve])
    await expect(command('dayly', options)).rejects.toThrow('Did you mean "daily"?');
});

test('a pause shows at once with who and why, until it is resumed', async () => {
  for (const bad of [{ for: 'soon' }, { for: '0s' }, { for: '999d' }, { until: '2020-01-01' }])
    await expect(pause('never', { ...options, ...bad })).rejects.toThrow(InputError);
  await pause('never', { ...options, for: '2h' });
  expect(printed).toMatch(/Now: never {2}PAUSED {2}Paused until .*12:03.* by ops/);
  expect([await names('status=PAUSED'), await names('trouble=true')]).toEqual([['never'], ['eu/load']]);
  await tick();
  await resume('never', options);
  expect((await get('tasks/never')).taskStatus).toBe('NOT_STARTED');
});

test('a task is resolved and retired', async () => {
  await tick();
  await resolve('never', options);
  expect((await get('tasks/never')).taskStatus).toBe('PENDING');
  await retire('never', options);
  expect([await names(''), await names('retired=true')]).toEqual([['daily', 'eu/load'], ['never']]);
});

test('runs are closed and retracted, and follow a rename', async () => {
  await resolve('eu/load', { ...options, run: '3' });
  await resolve('eu/load', { ...options, run: '2', retract: true });
  await tick();
  await rename('eu/load', 'load', options);
  expect(printed).toContain('renamed eu/load to load. Now: load  NO_FAILURES');
  await report('load', '4', 'succeeded');
  expect((await everyPage('tasks/load/runs')).map(({ runId, status }) => `${runId} ${status}`)).toEqual([
    '3 CLOSED',
    '4 SUCCEEDED',
    '2 RETRACTED',
    '1 SUCCEEDED',
  ]);
  expect(await names('')).toEqual(['daily', 'load']);
  await expect(resolve('load', { ...options, run: '9' })).rejects.toThrow('no recent run "9"');
});

test('a rename that leaves the schedule behind says so', async () => {
  const warned = vi.spyOn(console, 'error').mockImplementation(() => undefined);
  await rename('daily', 'weekly', options);
  await tick();
  await rename('weekly', 'daily', options);
  expect(warned.mock.calls).toEqual([[expect.stringContaining('weekly has no schedule')]]);
});

test('the export has task events and actions', async () => {
  const lines = (await (await call('export')).text())
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  expect(lines[1]).toMatchObject({ type: 'task', task: 'eu/load', status: 'failed', exitCode: 3 });
  expect(lines).toContainEqual(expect.objectContaining({ action: 'pause', by: 'ops', reason: 'known' }));
});

test('only a known source can be refreshed', async () => {
  expect(await get('sources')).toEqual({ items: [], next: null });
  expect((await call('sources/refresh', {})).status).toBe(202);
  expect((await call('sources/refresh', { source: 'scdf' })).status).toBe(404);
});

test('schedule prints firings, and refuses what never fires', async () => {
  const asked = { timezone: 'Europe/Berlin', after: '2027-03-27T00:00:00Z', count: 2, json: true };
  await schedule('30 2 * * *', asked);
  expect(JSON.parse(printed)).toEqual({ next: ['2027-03-27T01:30:00Z', '2027-03-29T00:30:00Z'] });
  await expect(schedule('0 7 30 2 *', asked)).rejects.toThrow('can never fire');
});

test('a long list has every task once', async () => {
  const many = Array.from({ length: 450 }, (_, index) => `bulk-${1000 + index}`);
  await call(
    'events',
    many.map((task) => ({ type: 'task', task, status: 'succeeded' })),
  );
  await tick();
  expect(await names('limit=1000')).toEqual([...many, 'daily', 'load']);
  expect(await names('limit=1000&search=bulk')).toEqual(many);
});
