import { expect, test, vi } from 'vitest';
import { pipelineApi, TTD } from './pipelines.fixture.ts';

const DV = { name: 'DV', needs: { report: 'stats' }, maxAge: '1d2h3m' };
const deepTree = (depth) =>
  `{"name":"deep","tree":[${Array.from({ length: depth }, (_, at) => `{"name":"t${at}","childrenTaskNodes":[`).join('')}${']}'.repeat(depth)}]}`;

test('a definition is created, read back as posted, changed and deleted', async () => {
  const { ask, get } = await pipelineApi();
  expect(await ask('POST /api/pipelines', TTD)).toMatchObject({ status: 201, body: { warnings: [] } });
  expect((await ask('POST /api/pipelines', TTD)).status).toBe(409);
  const read = await ask('GET /api/pipelines/TTD');
  expect(read.body).toEqual({ ...TTD, origin: 'api', version: read.headers.get('etag').slice(1, -1) });

  const changed = await ask('PUT /api/pipelines/TTD', { needs: { b: ['a'] }, owner: 'ttd-team' });
  expect(changed).toMatchObject({ status: 200, body: { replaced: read.body.version } });
  expect((await get('/api/pipelines/TTD/graph')).links).toEqual([{ from: 'a', to: 'b' }]);
  expect((await ask('PUT /api/pipelines/eu%2Fdaily', { composed: 'c && d' })).status).toBe(201);
  const first = await get('/api/pipelines?limit=1');
  expect(first.items).toMatchObject([{ name: 'TTD', origin: 'api', state: 'unknown', owner: 'ttd-team' }]);
  expect(await get(`/api/pipelines?cursor=${first.next}`)).toMatchObject({
    items: [{ name: 'eu/daily' }],
    next: null,
  });

  expect((await get('/api/pipelines/TDD')).error).toBe('There is no pipeline "TDD". Did you mean "TTD"?');
  expect((await ask('DELETE /api/pipelines/TTD')).status).toBe(200);
  for (const route of ['GET /api/pipelines/TTD/stability', 'DELETE /api/pipelines/TTD'])
    expect((await ask(route)).status).toBe(404);
});

test.each([
  ['PUT', { needs: { b: ['a'] } }, ['a', 'b']],
  ['DELETE', undefined, undefined],
])('a %s that is stored takes effect although the bus refused word of it', async (method, body, tasks) => {
  const { ask, context, clock } = await pipelineApi();
  await ask('POST /api/pipelines', DV);
  vi.spyOn(context.bus, 'publish').mockRejectedValueOnce(new Error('The bus is away'));
  expect((await ask(`${method} /api/pipelines/DV`, body)).status).toBe(200);
  await clock.advanceBy(5000);
  expect((await context.views.read('shapes', 'DV'))?.tasks.sort()).toEqual(tasks);
});

test('an edit takes effect if its write only seemed to fail', async () => {
  const { ask, context } = await pipelineApi();
  const write = context.store.write.bind(context.store);
  vi.spyOn(context.store, 'write').mockImplementationOnce(async (...given) => {
    await write(...given);
    throw new Error('The answer was lost');
  });
  expect((await ask('POST /api/pipelines', DV)).status).toBeGreaterThanOrEqual(500);
  expect((await ask('GET /api/pipelines/DV/stability')).status).toBe(200);
});

test('edits of one version cannot overwrite each other', async () => {
  const { ask, get } = await pipelineApi();
  await ask('POST /api/pipelines', DV);
  const read = await get('/api/pipelines/DV');
  const edits = await Promise.all(
    ['x', 'y', 'z'].map((owner) => ask('PUT /api/pipelines/DV', { ...read, owner })),
  );
  expect(edits.map(({ status }) => status).sort()).toEqual([200, 409, 409]);
  const winner = edits.find(({ status }) => status === 200);
  expect((await get('/api/pipelines/DV')).owner).toBe(winner.body.owner);

  const stale = { 'if-match': `"${read.version}"` };
  expect((await ask('PUT /api/pipelines/DV', DV, stale)).status).toBe(412);
  expect((await ask('PUT /api/pipelines/DV', DV, { 'if-none-match': '*' })).status).toBe(412);
  expect((await ask('DELETE /api/pipelines/DV', undefined, stale)).status).toBe(412);
  expect(
    (await ask('DELETE /api/pipelines/DV', undefined, { 'if-match': winner.headers.get('etag') })).status,
  ).toBe(200);
  expect((await ask('PUT /api/pipelines/DV', read)).status).toBe(409);
  await ask('POST /api/pipelines', { ...DV, owner: 'another' });
  expect((await ask('PUT /api/pipelines/DV', read)).status).toBe(409);
});

test('a pipeline of the config reads as written, and is read-only', async () => {
  const { ask, get } = await pipelineApi({ pipelines: [DV] });
  expect(await get('/api/pipelines/DV')).toEqual({ ...DV, origin: 'config', version: expect.any(String) });
  for (const route of ['PUT /api/pipelines/DV', 'DELETE /api/pipelines/DV', 'POST /api/pipelines'])
    expect(await ask(route, DV)).toMatchObject({
      status: 409,
      body: { error: expect.stringContaining('config file') },
    });
});

test('bad definitions are refused with their cause, and nothing is stored', async () => {
  const { ask, get } = await pipelineApi({ pipelines: [DV] });
  for (const [body, status, error] of [
    ['{"name":', 400, 'not valid JSON'],
    ['[]', 400, 'must be one definition'],
    [{ needs: { b: ['a'] } }, 400, 'name: is missing'],
    [{ name: 'P' }, 400, 'exactly one of'],
    [{ name: 'P', need: {} }, 400, 'need: is not a known key. Did you mean `needs`?'],
    [{ name: 'P', needs: { '': ['a'] } }, 400, 'needs: has a key that is empty'],
    [
      { name: 'P', tree: [{ name: 'a', childrenTaskNodes: [{}] }] },
      400,
      'tree[0].childrenTaskNodes[0].name: is missing',
    ],
    [{ name: 'P', needs: { a: ['b'], b: ['a'] } }, 400, 'a needs b needs a'],
    [
      { name: 'P', needs: { stats: ['report'] } },
      400,
      'together with DV, has a cycle of inputs: stats needs report needs stats',
    ],
    [{ name: 'P', needs: { b: ['a'] }, deadline: '61 * * * *' }, 400, 'deadline: '],
    ['{"name":"P","needs":{"__proto__":["a"],"b":["a"]}}', 400, '`__proto__`'],
    [deepTree(3000), 400, 'nested too deep'],
    [`{"name":"P","_id":${'['.repeat(90_000)}${']'.repeat(90_000)}}`, 400, 'nested too deep'],
    [{ name: 'P', composed: 'a'.repeat(210_000) }, 413, '200 KB'],
  ]) {
    expect(await ask('POST /api/pipelines', body)).toMatchObject({
      status,
      body: { error: expect.stringContaining(error) },
    });
  }
  expect((await ask('PUT /api/pipelines/Q', { ...DV, name: 'P' })).status).toBe(400);
  expect((await get('/api/pipelines')).items).toHaveLength(1);
});

test('two halves of a cycle that arrive together are not both kept', async () => {
  const { ask } = await pipelineApi();
  const halves = [{ a: 'b' }, { b: 'a' }].map((needs, at) => ask(`PUT /api/pipelines/P${at}`, { needs }));
  expect((await Promise.all(halves)).map(({ status }) => status).sort()).toEqual([201, 400]);
});

test('a tree may be 1,000 deep, and names may be those of built-in keys', async () => {
  const { ask, get } = await pipelineApi();
  expect((await ask('POST /api/pipelines', deepTree(1000))).status).toBe(201);
  expect((await get('/api/pipelines/deep/graph')).links).toHaveLength(999);
  expect((await get('/api/tasks/t999/impact')).tasks.at(-1)).toMatchObject({ name: 't0', distance: 999 });
  expect((await ask('PUT /api/pipelines/deep', (await ask('GET /api/pipelines/deep')).text)).status).toBe(
    200,
  );

  await ask('PUT /api/pipelines/__proto__', { needs: { constructor: ['__proto__'] } });
  expect((await get('/api/pipelines/__proto__/graph')).links).toEqual([
    { from: '__proto__', to: 'constructor' },
  ]);
});

test('a likely misspelling gets the nearest name, until it is mended', async () => {
  const { ask, run } = await pipelineApi();
  await run('09:01', ['ttd-raw-stats', 'step-1']);
  const warnings = async (needs) => (await ask('PUT /api/pipelines/P', { needs })).body.warnings;
  for (let time = 0; time < 2; time++) {
    expect(await warnings({ 'step-2': ['ttd-raw-stat', 'advertizer'] })).toEqual([
      'The pipeline names `ttd-raw-stat`, which nothing else knows. Did you mean `ttd-raw-stats`?',
    ]);
  }
  expect(await warnings({ 'step-2': ['ttd-raw-stats', 'advertiser'] })).toEqual([]);
});

test('a preview gives the shape or the place of a mistake, and stores nothing', async () => {
  const { ask, get } = await pipelineApi();
  const preview = async (composed) => (await ask('POST /api/pipeline-preview', { name: 'P', composed })).body;
  expect(await preview('a && b')).toEqual({
    valid: true,
    errors: [],
    warnings: [],
    shape: { tasks: ['a', 'b'], links: [{ from: 'a', to: 'b' }], transitions: [] },
  });
  expect(await preview('a && && b')).toMatchObject({
    valid: false,
    errors: [{ path: 'composed', line: 1, column: 6 }],
  });
  expect((await get('/api/pipelines')).items).toEqual([]);
});
