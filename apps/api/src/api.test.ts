import { EventEmitter, once } from 'node:events';
import { IncomingMessage, request } from 'node:http';
import { Readable } from 'node:stream';
import { json } from 'node:stream/consumers';
import { gzipSync } from 'node:zlib';
import { VirtualClock } from '@batchwatch/clock';
import { configSchema } from '@batchwatch/config';
import { keyOf, TOPICS } from '@batchwatch/contracts';
import { Context } from '@batchwatch/runtime';
import { scratchFolder } from '@batchwatch/testing';
import { pino } from 'pino';
import { afterEach, beforeEach, describe, expect, test, vi } from 'vitest';
import { startApi } from './index.ts';

const NOW = Date.UTC(2027, 0, 4, 9);
const MB = 2 ** 20;
const tokenOf = (role) => `${role}-token-for-tests`;
let context, api;

beforeEach(async () => {
  const config = configSchema.parse({
    tokens: ['ingest', 'read'].map((role) => ({ name: role, role, token: tokenOf(role) })),
    channels: [{ name: 'audit', webhook: 'http://127.0.0.1/unused' }],
  });
  const options = { folder: scratchFolder(), clock: new VirtualClock(NOW), log: pino({ level: 'silent' }) };
  context = await Context.open(config, options);
  api = await startApi(context, { host: '127.0.0.1', port: 0, adminToken: tokenOf('admin') });
});

afterEach(async () => {
  await api.close();
  await context.close();
});

async function call(route, body, role = 'admin') {
  const [method, path] = route.split(' ');
  const headers = role ? { authorization: `Bearer ${tokenOf(role)}` } : {};
  if (body) headers['content-type'] = 'application/x-www-form-urlencoded';
  const response = await fetch(api.url + path, { method, headers, body, duplex: 'half' });
  const isJson = response.headers.get('content-type').startsWith('application/json');
  return {
    status: response.status,
    headers: response.headers,
    body: await (isJson ? response.json() : response.text()),
  };
}

/** The items of a topic, as they arrive. */
function listen(topic) {
  const items = [];
  context.bus.consume(Object.values(TOPICS[topic].readers)[0], async (batch) => {
    for (const { data } of batch) items.push(...JSON.parse(data));
  });
  return items;
}

const show = (kind, key, view, indexes) =>
  context.store.write(kind, [{ key, ifVersion: 0, value: { view }, indexes }]);
const showRun = (run, indexes = {}) =>
  show(
    'batch-runs',
    keyOf(run.campaignId, run.runId),
    { run, scope: { from: 0, until: null } },
    { listedAt: 1, ...indexes },
  );
const enter = (runId, contactIds) =>
  context.warehouse.appendRecords([
    {
      campaignId: 'c',
      runId,
      source: 'chunker',
      status: null,
      timeGiven: true,
      receivedAt: NOW,
      contactIds,
      eventTimes: contactIds.map(() => NOW),
    },
  ]);
const line = (contactId) => `{"type":"record","campaignId":"c","runId":"r","contactId":${contactId}}\n`;

describe('access', () => {
  test('a refusal does not wait for the body', async () => {
    const upload = request(`${api.url}/api/events`, { method: 'POST' });
    upload.write('{');
    const response = await new Promise((resolve) => upload.on('response', resolve));
    expect([response.statusCode, await json(response)]).toEqual([
      401,
      { error: expect.stringContaining('Bearer') },
    ]);
    upload.destroy();
  });

  test.each([
    ['GET /api/nothing', 404, 'Cannot GET'],
    ['GET /api/batch-runs/%E0%A4/r', 400, 'not a valid url'],
    ['GET /api/batch-runs?status=done', 400, 'finished'],
    ['GET /api/batch-runs?campaign=c', 400, 'campaignId'],
    ['GET /api/batch-runs?cursor=abc', 400, 'cursor'],
    ['GET /api/export?from=01/02/2027', 400, 'from: "01/02/2027"'],
    [`DELETE /api/dead-letters/${'x'.repeat(3000)}`, 404, 'no dead letter'],
  ])('mistake %# is named', async (route, status, cause) => {
    expect(await call(route)).toMatchObject({ status, body: { error: expect.stringContaining(cause) } });
  });
});

describe('POST /api/events', () => {
  test('publishes with the time of receipt, whatever the sender claims', async () => {
    const packs = listen('log');
    const body = gzipSync(line('9007199254740993,"receivedAt":"2020-01-01"'));
    const answer = await call('POST /api/events', body, 'ingest');
    expect([answer.status, answer.body]).toEqual([200, { accepted: 1, rejected: [] }]);
    await expect
      .poll(() => packs)
      .toMatchObject([{ contactIds: ['9007199254740993'], receivedAt: NOW, timeGiven: false }]);
  });

  test.each(['json', 'text/plain', ''])('pays no heed to the content type %j', async (type) => {
    const headers = { authorization: `Bearer ${tokenOf('ingest')}`, 'content-type': type };
    const response = await fetch(`${api.url}/api/events`, { method: 'POST', headers, body: line(1) });
    expect(await response.json()).toEqual({ accepted: 1, rejected: [] });
  });

  test('keeps the good lines, and refuses actions', async () => {
    const action = '{"type":"batch-action","action":"resolve","campaignId":"c","by":"x"}';
    const { status, body } = await call('POST /api/events', `{oops\n${line(1)}${action}`);
    expect([status, body.accepted, body.rejected.map((bad) => bad.line)]).toEqual([422, 1, [1, 3]]);
    expect(body).not.toHaveProperty('rejectedTotal');
  });

  test('cuts a long list of bad lines', async () => {
    const { body } = await call('POST /api/events', '{}\n'.repeat(10_001));
    expect([body.rejected.length, body.rejectedTotal]).toEqual([10_000, 10_001]);
  });

  test('loses nothing of many requests at once', async () => {
    const packs = listen('log');
    const bodyOf = (n) => Array.from({ length: 3000 }, (_, i) => line(n * 3000 + i)).join('');
    const answers = await Promise.all(
      Array.from({ length: 30 }, (_, n) => call('POST /api/events', bodyOf(n))),
    );
    expect(answers.map(({ body }) => body.accepted)).toEqual(Array(30).fill(3000));
    await expect.poll(() => new Set(packs.flatMap((pack) => pack.contactIds)).size).toBe(90_000);
  });

  const blanks = `${' '.repeat(MB - 1)}\n`;
  test.each([
    ['its length', () => Buffer.alloc(100 * MB + 1, ' '), '100 MB. Nothing was kept'],
    ['streaming', () => Readable.from([line(1), ...Array(110).fill(blanks)]), 'up to line 1 were kept'],
    ['unzipping', () => Buffer.concat([gzipSync(line(1)), ...Array(257).fill(gzipSync(blanks))]), '256 MB'],
  ])('answers 413 when %s shows a request to be too large', async (_name, body, cause) => {
    expect(await call('POST /api/events', body())).toMatchObject({
      status: 413,
      body: { error: expect.stringContaining(cause) },
    });
  });

  test.each([
    [
      'bad lines',
      () => `task,task,status\n${'a\n'.repeat(1_000_001)}`,
      'bad lines (the first is line 2: the header',
    ],
    [
      'tasks, runs and campaigns',
      () => `campaignId,runId,expected\n${Array.from({ length: 200_001 }, (_, i) => `c,${i},1`).join('\n')}`,
      'The 200000 good events up to line 200001 were kept',
    ],
  ])('stops at one too many %s', async (_name, body, cause) => {
    expect(await call('POST /api/events', body())).toMatchObject({
      status: 413,
      body: { error: expect.stringContaining(cause) },
    });
  });

  test('holds bulk back behind a backlog, with 503 if it stays, and lets a report through', async () => {
    const stuck = new EventEmitter();
    const released = once(stuck, 'released');
    context.bus.consume(TOPICS.log.readers.collector, () => released);
    await context.bus.publish(TOPICS.log.name, Array(40).fill({ data: `[${blanks}]` }));
    const bulk = line(1).repeat(51);
    const refused = await call('POST /api/events', bulk);
    const report = await call('POST /api/events', line(1));
    const waiting = call('POST /api/events', bulk);
    setTimeout(() => stuck.emit('released'), 100);
    expect([refused.status, refused.headers.get('retry-after')]).toEqual([503, '2']);
    expect([report.status, (await waiting).status]).toEqual([200, 200]);
  });

  test('gives up a sender that has fallen silent, and keeps what it sent', async () => {
    const { setTimeout: allow } = IncomingMessage.prototype;
    const shortened = vi
      .spyOn(IncomingMessage.prototype, 'setTimeout')
      .mockImplementation(function (_, then) {
        return allow.call(this, 300, then);
      });
    const headers = { authorization: `Bearer ${tokenOf('ingest')}` };
    const upload = request(`${api.url}/api/events`, { method: 'POST', headers });
    upload.write(`${line(1)}{`);
    const [response] = await once(upload, 'response');
    shortened.mockRestore();
    expect([response.statusCode, (await json(response)).error]).toEqual([
      408,
      expect.stringMatching(/silent.*up to line 1 were kept/),
    ]);
    upload.destroy();
  });

  test('does not acknowledge what the bus did not take', async () => {
    vi.spyOn(context.bus, 'publish').mockRejectedValue(new Error('disk full'));
    expect((await call('POST /api/events', line(1))).status).toBe(503);
  });
});

describe('results', () => {
  test('runs are paged newest first, and filtered', async () => {
    const runs = Array.from({ length: 450 }, (_, i) => ({
      campaignId: `c${i % 2}`,
      runId: `r${i}`,
      status: i === 3 ? 'expired' : 'running',
    }));
    await Promise.all(runs.map((run, i) => showRun(run, { listedAt: i, ...(i === 3 && { troubleAt: 5 }) })));
    const seen = [];
    for (let cursor = ''; cursor !== null;) {
      const { body } = await call(`GET /api/batch-runs?campaignId=c1&limit=75&cursor=${cursor}`);
      expect(body.items).toHaveLength(75);
      seen.push(...body.items);
      cursor = body.next;
    }
    expect(seen).toEqual(runs.filter((run) => run.campaignId === 'c1').reverse());
    for (const filter of ['trouble=true', 'status=expired']) {
      expect((await call(`GET /api/batch-runs?${filter}`)).body).toEqual({ items: [runs[3]], next: null });
    }
    expect((await call('GET /api/batch-runs?format=csv')).body.trim().split('\n')).toHaveLength(451);
  });

  test('a run with long ids that hold slashes can be read and resolved', async () => {
    const run = { campaignId: `a/b%${'語'.repeat(250)}`, runId: `?/#${'語'.repeat(250)}` };
    await showRun(run);
    const actions = listen('batchEvents');
    const path = `/api/batch-runs/${encodeURIComponent(run.campaignId)}/${encodeURIComponent(run.runId)}`;
    expect((await call(`GET ${path}`)).body).toEqual(run);
    expect((await call(`POST ${path}/resolve`, '{"reason":"known"}')).status).toBe(202);
    await expect
      .poll(() => actions)
      .toMatchObject([{ ...run, action: 'resolve', by: 'admin', reason: 'known' }]);
  });

  test('missing contacts come in pages, or as CSV with formulas defused', async () => {
    await showRun({ campaignId: 'c', runId: 'r' });
    const path = 'GET /api/batch-runs/c/r/missing';
    expect((await call(`${path}?format=csv`)).body).toBe('contactId,lastSource,lastSeenAt\n');
    await enter('r', ['b', '=1+1', 'a']);
    const first = (await call(`${path}?limit=2`)).body;
    const second = (await call(`${path}?limit=2&cursor=${first.next}`)).body;
    expect([first, second].map(({ items }) => items.map((item) => item.contactId))).toEqual([
      ['=1+1', 'a'],
      ['b'],
    ]);
    expect(second.next).toBeNull();
    expect((await call(`${path}?format=csv`)).body).toMatch(
      /^contactId.*\n'=1\+1,chunker,2027-01-04T09:00:00.000Z\na,/,
    );
  });

  test('a transactional campaign lists its overdue contacts, and can be resolved', async () => {
    const campaign = { campaignId: 'c', status: 'overdue' };
    await show(
      'campaigns',
      'c',
      { campaign, scope: { from: 0, overdueBefore: NOW, waivedUntil: null } },
      { listedAt: 1 },
    );
    await enter(null, ['a']);
    const actions = listen('batchEvents');
    expect((await call('GET /api/campaigns?status=overdue')).body.items).toEqual([campaign]);
    expect((await call('GET /api/campaigns/c/overdue')).body.items).toMatchObject([{ contactId: 'a' }]);
    await call('POST /api/campaigns/c/resolve', '{"by":"ops"}');
    await expect.poll(() => actions).toMatchObject([{ campaignId: 'c', by: 'ops' }]);
  });

  test('export gives lines that can be sent again', async () => {
    context.horizon.watch('collector', { readUpTo: () => NOW });
    await enter('r', ['a', 'b']);
    expect(
      (await call('POST /api/events', (await call('GET /api/export?from=2027-01-04')).body)).body.accepted,
    ).toBe(2);
    expect((await call('GET /api/export?until=2027-01-03')).body).toBe('');
  });

  test('a large dead letter is listed by its start, and given whole when asked for', async () => {
    const data = 'x'.repeat(300_000);
    const delivery = { id: 'm', data: Buffer.from(data), attributes: { a: 'b' }, publishedAt: NOW };
    await context.deadLetters.keep('collector', 'monitoring-x', [{ delivery, error: 'not JSON' }]);
    const [{ id, ...listed }] = (await call('GET /api/dead-letters')).body.items;
    expect(listed).toMatchObject({ data: data.slice(0, 10_000), truncated: true });
    expect((await call(`GET /api/dead-letters/${id}`)).body).toMatchObject({ data, attributes: { a: 'b' } });
    expect((await call(`DELETE /api/dead-letters/${id}%2F0`)).status).toBe(404);
    expect((await call(`DELETE /api/dead-letters/${id}`)).body).toEqual({ discarded: 1 });
  });

  test('dead letters are listed, retried and discarded', async () => {
    const delivery = { id: 'm', data: Buffer.from('oops'), attributes: {}, publishedAt: NOW, since: NOW };
    await context.deadLetters.keep('collector', 'monitoring-x', [{ delivery, error: 'not JSON' }]);
    const [{ id, data }] = (await call('GET /api/dead-letters')).body.items;
    expect(data).toBe('oops');
    expect((await call('GET /api/status')).body).toMatchObject({ ok: false, deadLetters: 1 });
    expect((await call('POST /api/dead-letters/retry')).body).toEqual({ retried: 1 });
    expect((await call(`POST /api/dead-letters/${id}/retry`)).body).toEqual({ retried: 1 });
    expect((await call(`DELETE /api/dead-letters/${id}`)).body).toEqual({ discarded: 1 });
    expect((await call('GET /api/status')).body.ok).toBe(true);
  });

  test.each([
    ['incidents', () => show('incidents', 'i', { status: 'open' }, { listedAt: 1, troubleAt: 1 })],
    ['batchRuns', () => showRun({ campaignId: 'c', runId: 'r' }, { troubleAt: 1 })],
    [
      'failingChannels',
      () => show('channels', 'audit', { name: 'audit', failingSince: '2027-01-04T09:00:00Z' }),
    ],
  ])('the status is bad while there are %s', async (list, cause) => {
    await cause();
    expect((await call('GET /api/status')).body).toMatchObject({ ok: false, [list]: [{}] });
  });

  test('the status is bad while a service is far behind', async () => {
    for (const service of ['collector', 'aggregator', 'notifier'])
      context.horizon.watch(service, { readUpTo: () => NOW - 300_000 });
    expect((await call('GET /api/status')).body).toMatchObject({ ok: false, lagging: true, lagMs: 300_000 });
  });
});
