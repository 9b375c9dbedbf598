import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { PassThrough } from 'node:stream';
import { text } from 'node:stream/consumers';
import { setTimeout } from 'node:timers/promises';
import { startApi } from '@batchwatch/api';
import { VirtualClock } from '@batchwatch/clock';
import { configSchema } from '@batchwatch/config';
import { InputError, keyOf, TOPICS } from '@batchwatch/contracts';
import { Context } from '@batchwatch/runtime';
import { freePort, scratchFolder } from '@batchwatch/testing';
import { pino } from 'pino';
import { afterEach, beforeEach, expect, onTestFinished, test, vi } from 'vitest';
import { exportEvents } from './commands/export.ts';
import { resolve } from './commands/resolve.ts';
import { send } from './commands/send.ts';
import { status } from './commands/status.ts';

const NOW = Date.UTC(2027, 0, 4, 9);
let data, context, api, printed, published;

beforeEach(async () => {
  data = scratchFolder();
  context = await Context.open(configSchema.parse({}), {
    folder: data,
    clock: new VirtualClock(NOW),
    log: pino({ level: 'silent' }),
  });
  api = await startApi(context, { host: '127.0.0.1', port: 0, adminToken: 'secret' });
  save('url', `${api.url}\n`);
  save('token', 'secret\n');
  vi.stubEnv('BATCHWATCH_URL', '').stubEnv('BATCHWATCH_TOKEN', '');
  [printed, published] = ['', []];
  vi.spyOn(console, 'log').mockImplementation((line) => (printed += `${line}\n`));
  vi.spyOn(process.stderr, 'write').mockImplementation((chunk) => Boolean((printed += chunk)));
  for (const { readers } of [TOPICS.log, TOPICS.batchEvents]) {
    context.bus.consume(
      readers.collector,
      async (batch) => void published.push(...batch.flatMap((message) => JSON.parse(message.data))),
    );
  }
});

afterEach(async () => {
  vi.restoreAllMocks().unstubAllEnvs();
  await api.close();
  await context.close();
});

function save(name, content) {
  writeFileSync(join(data, name), content);
  return join(data, name);
}

const contacts = () => published.flatMap((item) => item.contactIds ?? []);
const record = (contactId) =>
  JSON.stringify({ type: 'record', campaignId: 'c', runId: 'r', contactId, eventTime: NOW });

async function showExpiredRun(campaignId, runId) {
  const counts = {
    expected: 2000,
    sent: 1999,
    notSent: 0,
    missing: 1,
    sentTwice: 0,
    stages: { chunker: 2000 },
  };
  const run = {
    campaignId,
    runId,
    status: 'expired',
    ...counts,
    alerts: [{ reason: 'EXPIRED', message: 'late\u001b[2J' }],
  };
  const value = { view: { run, scope: { from: 0, until: null } } };
  await context.store.write('batch-runs', [
    { key: keyOf(campaignId, runId), ifVersion: 0, value, indexes: { listedAt: 1, troubleAt: 1 } },
  ]);
  await context.warehouse.appendRecords([
    {
      campaignId,
      runId,
      source: 'chunker',
      status: null,
      timeGiven: true,
      receivedAt: NOW,
      contactIds: ['42'],
      eventTimes: [NOW],
    },
  ]);
}

test('send numbers bad lines as the file does, across requests, and keeps the good ones', async () => {
  const lines = Array.from({ length: 25_000 }, (_, i) => record(i));
  [lines[0], lines[7], lines[10_001], lines[24_000]] = ['[junk', '', 'a,b', '{}'];
  expect(await send(save('events', lines.join('\n')), { data })).toBe(2);
  expect(printed.match(/^line \d+/gm)).toEqual(['line 1', 'line 10002', 'line 24001']);
  expect(printed).toContain('Sent 24,996 events. Rejected 3 lines.');
  await expect.poll(() => new Set(contacts()).size).toBe(24_996);
});

test.each([
  'Export\n\ncampaign_id;contact_id\nc;9007199254740993',
  '[\n {\n  "campaignId": "c",\n  "contactId": 9007199254740993\n }\n]',
])('send reads %j', async (content) => {
  expect(await send(save('events', content), { data })).toBe(0);
  await expect.poll(contacts).toEqual(['9007199254740993']);
});

test('send passes on the lines of a pipe that stays open', async () => {
  const pipe = new PassThrough();
  vi.spyOn(process, 'stdin', 'get').mockReturnValue(pipe);
  const sending = send('-', { data });
  pipe.write(`${record('a')}\n`);
  await expect.poll(contacts, { timeout: 10_000 }).toEqual(['a']);
  pipe.end(record('b'));
  expect(await sending).toBe(0);
  await expect.poll(contacts).toEqual(['a', 'b']);
});

test('send tries again when told to, and never lets a batch event be overtaken', async () => {
  const bodies = [];
  const busy = createServer(async (request, response) => {
    const attempt = bodies.push(await text(request));
    response
      .writeHead([429, 503][attempt - 1] ?? 200, { 'retry-after': '0' })
      .end('{"accepted":1,"rejected":[]}');
  });
  onTestFinished(() => busy.close());
  await once(busy.listen(0, '127.0.0.1'), 'listening');
  vi.stubEnv('BATCHWATCH_URL', `http://127.0.0.1:${busy.address().port}`);
  const batch = (expected) => `{"type":"batch","campaignId":"c","runId":"r","expected":${expected}}\n`;
  expect(await send(save('events', batch(1) + `${record('a')}\n`.repeat(10_000) + batch(2)), { data })).toBe(
    0,
  );
  expect(bodies.slice(0, 3).every((body) => body.startsWith(batch(1)))).toBe(true);
  expect(bodies.at(-1)).toContain(batch(2).trim());
});

test('a missing file, a wrong token and a stopped server are each named', async () => {
  await expect(send(join(data, 'none'), { data })).rejects.toThrow(InputError);
  vi.stubEnv('BATCHWATCH_TOKEN', 'wrong');
  await expect(send(save('events', record('a')), { data })).rejects.toThrow('401: The token is not known');
  vi.stubEnv('BATCHWATCH_URL', `http://127.0.0.1:${await freePort()}`);
  await expect(status(undefined, { data })).rejects.toThrow('Cannot reach the server');
});

test('status exits 1 on trouble, and prints no control characters', async () => {
  expect([await status(undefined, { data }), printed]).toEqual([0, 'Nothing is wrong.\n']);
  await showExpiredRun('eu/spring', 'r/1');
  for (const name of [undefined, 'eu/spring', 'eu/spring/r/1']) expect(await status(name, { data })).toBe(1);
  expect(printed).toContain('eu/spring/r/1  expired  1,999 sent, 0 not sent and 1 missing of 2,000');
  expect(printed).toContain('42  last seen at chunker');
  expect(printed).toContain('late\\u001b[2J');
  await expect(status('eu/autumn', { data })).rejects.toThrow(InputError);
});

test('resolve records who and why', async () => {
  await showExpiredRun('c', 'r');
  expect(await resolve('c/r', { by: 'ops', reason: 'known', data })).toBe(0);
  await expect
    .poll(() => published)
    .toMatchObject([{ action: 'resolve', runId: 'r', by: 'ops', reason: 'known' }]);
});

/** The service has read everything only after `work`, which begins when it is first asked. */
function behindUntil(service, work) {
  let [working, readUpTo] = [undefined, NOW - 1];
  const finish = () =>
    setTimeout(50)
      .then(work)
      .then(() => (readUpTo = NOW));
  context.horizon.watch(service, { readUpTo: () => ((working ??= finish()), readUpTo) });
}

test('status waits for the verdict on what has been accepted', async () => {
  behindUntil('aggregator', () => showExpiredRun('c', 'r'));
  expect(await status(undefined, { data })).toBe(1);
});

test('the transactional side of a campaign does not hide its runs', async () => {
  await showExpiredRun('c', 'r');
  const campaign = { campaignId: 'c', status: 'ok', overdue: 0, alerts: [] };
  await context.store.write('campaigns', [{ key: 'c', ifVersion: 0, value: { view: { campaign } } }]);
  expect(await status('c', { data })).toBe(1);
  expect(printed).toContain('c/r  expired');
});

test('export says so if the server stays behind', async () => {
  let now = performance.now();
  vi.spyOn(performance, 'now').mockImplementation(() => (now += 10_000));
  await expect(exportEvents({ data })).rejects.toThrow('may lack the newest events');
});

test('export waits for the events that have been accepted, and names a bad time', async () => {
  behindUntil('collector', () => showExpiredRun('c', 'r'));
  const output = new PassThrough();
  vi.spyOn(process, 'stdout', 'get').mockReturnValue(output);
  expect(await exportEvents({ from: '2027-01-04T09:00:00+01:00', data })).toBe(0);
  expect(JSON.parse(await text(output.end()))).toMatchObject({ type: 'record', contactId: '42' });
  await expect(exportEvents({ until: 'soon', data })).rejects.toThrow(InputError);
});
