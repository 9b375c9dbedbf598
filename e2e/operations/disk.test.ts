import { execFileSync, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { rmSync, statfsSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { scratchFolder, startReceiver } from '@batchwatch/testing';
import { expect, onTestFinished, test } from 'vitest';
import { eventually, outcomes, post, serve, trigger } from './operations.fixture.ts';

const PART = 5000;
const TOKEN = 'the-admin-token-of-a-test';
const ON_SMALL_DISK = ['-Urm', 'sh', '-c', 'mount -t tmpfs -o size=64m tmpfs "$0" && exec "$@"'];

const canMount = spawnSync('unshare', [...ON_SMALL_DISK, scratchFolder(), 'true']).status === 0;
const canLimit = spawnSync('prlimit', ['--version']).status === 0;

/** The disk is the server's alone. Its `/proc` entry lets the test reach it too. */
async function serveOnSmallDisk(config) {
  const [cwd, data] = [scratchFolder(), scratchFolder()];
  writeFileSync(join(cwd, 'batchwatch.yaml'), config);
  const command = [process.execPath, resolve('dist/batchwatch.js'), 'serve', '--port=0', `--data=${data}`];
  const child = spawn('unshare', [...ON_SMALL_DISK, data, ...command], {
    cwd,
    env: { ...process.env, BATCHWATCH_TOKEN: TOKEN },
    stdio: ['ignore', 'pipe', 'ignore'],
  });
  onTestFinished(() => void child.kill('SIGKILL'));
  const [url] = /http\S+/.exec(await once(child.stdout, 'data'));
  const request = (path, init) =>
    fetch(url + path, { ...init, headers: { authorization: `Bearer ${TOKEN}` } });
  return { fetch: request, disk: `/proc/${child.pid}/root${data}` };
}

/** Sends until the server refuses. Resolves to how many contacts it acknowledged. */
async function sendUntilRefused(server, from) {
  for (let sent = from; ; sent += PART) {
    const response = await post(server, outcomes('r', sent, PART));
    if (response.ok) continue;
    expect([response.status, response.headers.has('retry-after')]).toEqual([503, true]);
    return sent;
  }
}

/** The refused part is sent again, as a producer would. */
async function expectRecovery(server, sent) {
  await eventually(async () =>
    expect((await post(server, [...outcomes('r', sent, PART), trigger('r', sent + PART)])).status).toBe(200),
  );
  await eventually(async () => {
    const run = await (await server.fetch('/api/batch-runs/c/r')).json();
    expect(run).toMatchObject({ status: 'finished', sent: sent + PART });
    expect((await server.fetch('/readyz')).status).toBe(200);
  });
}

test.skipIf(!canMount)('a disk that something else fills: refusal, one alert, and recovery', async () => {
  const receiver = await startReceiver();
  onTestFinished(() => receiver.close());
  // A delivery that there was no room to record is made again, under the same id.
  const told = () => [
    ...new Map(receiver.received.map(({ id, kind, reason }) => [id, `${kind} ${reason}`])).values(),
  ];
  const server = await serveOnSmallDisk(`channels: [{ name: hook, webhook: "${receiver.url}" }]`);
  expect((await post(server, outcomes('r', 0, PART))).status).toBe(200);

  // Less is left than the server keeps in reserve. With no room at all, the alert is not certain.
  const filler = join(server.disk, 'filler');
  const { bavail, bsize } = statfsSync(server.disk);
  writeFileSync(filler, Buffer.alloc(bavail * bsize - 12 * 2 ** 20));
  const sent = await sendUntilRefused(server, PART);
  await eventually(() => expect(told()).toEqual(['opened DISK_FULL']));
  expect(await (await server.fetch('/readyz')).json()).toEqual({ error: 'The disk is full.' });
  expect((await server.fetch(`/ping/${TOKEN}/load`)).status).toBe(503);
  expect((await server.fetch('/api/tasks')).status).toBe(200);

  rmSync(filler);
  await expectRecovery(server, sent);
  await eventually(() => expect(told()).toEqual(['opened DISK_FULL', 'resolved DISK_FULL']));
});

test.skipIf(!canLimit)('files that may not grow lose nothing that was acknowledged', async () => {
  const server = await serve();
  const limit = (bytes) => execFileSync('prlimit', [`--pid=${server.pid}`, `--fsize=${bytes}:`]);
  limit(2 ** 20);
  const sent = await sendUntilRefused(server, 0);
  await eventually(async () => expect((await server.fetch('/readyz')).status).toBe(503));
  limit('unlimited');
  await expectRecovery(server, sent);
  expect(await server.stop()).toBe(0);
});
