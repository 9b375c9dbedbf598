import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { renameSync, symlinkSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { freePort, scratchFolder, startReceiver } from '@batchwatch/testing';
import { expect, onTestFinished, test } from 'vitest';
import { PATIENCE, eventually } from './story.fixture.ts';

test('the config follows its file, and a bad one is one incident', { timeout: PATIENCE }, async () => {
  const webhook = await startReceiver();
  const [cwd, port] = [scratchFolder(), await freePort()];
  const file = join(cwd, 'batchwatch.yaml');
  writeFileSync(file, 'tasks: [{ name: first, every: 1d }]');
  const entry = resolve(process.env.TEST_BATCHWATCH_ENTRY ?? 'dist/batchwatch.js');
  const env = { ...process.env, BATCHWATCH_TOKEN: 'secret' };
  const server = spawn(process.execPath, [entry, 'serve', `--port=${port}`], { cwd, env });
  onTestFinished(() => Promise.all([server.kill('SIGKILL'), webhook.close()]));
  let log = '';
  server.stderr.on('data', (chunk) => (log += chunk));
  const told = () => webhook.received.map(({ kind, reason }) => `${kind} ${reason}`);
  async function tasks() {
    const headers = { authorization: 'Bearer secret' };
    const { items } = await (await fetch(`http://127.0.0.1:${port}/api/tasks`, { headers })).json();
    return items.map(({ taskName }) => taskName);
  }
  const good = (name) =>
    `tasks: [{ name: ${name}, every: 1d }]\nchannels: [{ name: audit, webhook: "${webhook.url}" }]\n`;
  await eventually(async () => expect(await tasks()).toEqual(['first']));

  // As Kubernetes does it: a link is swapped.
  const target = join(scratchFolder(), 'config');
  writeFileSync(target, `${good('second')}collector: { logTopic: another-topic }`);
  symlinkSync(target, `${file}.new`);
  renameSync(`${file}.new`, file);
  await eventually(async () => expect(await tasks()).toEqual(['second']));
  expect(log).toContain('"keys":["collector.logTopic"]');

  writeFileSync(file, 'tasks: [{ name: third, schedule: "0 25 * * *" }]');
  await eventually(() => expect(told()).toEqual(['opened BAD_CONFIG']));
  expect(webhook.received[0].message).toMatch(/batchwatch.yaml:1:\d+.*hour field/);
  writeFileSync(file, '\n');
  server.kill('SIGHUP');
  await eventually(() => expect(log).toContain('The file is empty'));
  expect(await tasks()).toEqual(['second']);

  writeFileSync(file, good('third'));
  await eventually(() => expect(told()).toEqual(['opened BAD_CONFIG', 'resolved BAD_CONFIG']));
  await eventually(async () => expect(await tasks()).toEqual(['third']));
  server.kill();
  expect(await once(server, 'exit')).toEqual([0, null]);
});
