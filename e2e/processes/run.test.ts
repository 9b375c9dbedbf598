import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { freePort, runBatchwatch, scratchFolder, startBatchwatch } from '@batchwatch/testing';
import { expect, onTestFinished, test } from 'vitest';

const TOKEN = 'the-token-of-this-test';
const script = (code) => ['run', 'load', '--', 'sh', '-c', code];

/** Stands in for the server, answering with `statuses` in turn and then 200. With 0 it never answers. */
async function recorder(...statuses) {
  const [events, starts] = [[], []];
  const server = createServer(async (request, response) => {
    const lines = (await text(request)).split('\n');
    const status = (lines.length > 1 ? statuses : starts).shift() ?? 200;
    if (status === 200) events.push(...lines.map((line) => JSON.parse(line)));
    if (status) response.writeHead(status).end('{}');
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  return {
    env: { BATCHWATCH_URL: `http://127.0.0.1:${server.address().port}`, BATCHWATCH_TOKEN: TOKEN },
    events,
    /** The same for reports of the start. */
    starts,
    end: () => events.find(({ status }) => status !== 'started'),
  };
}

function start(code, env) {
  const child = spawn(process.execPath, ['dist/batchwatch.js', ...script(code)], {
    env: { ...process.env, ...env },
  });
  onTestFinished(() => void child.kill('SIGKILL'));
  return child;
}

test('input, output and exit code pass through, and the server has the verdict', async () => {
  const server = await startBatchwatch();
  onTestFinished(() => server.kill());
  const result = await server.run(script('cat; echo disk full > /dev/stderr; exit 3'), 'in\n');
  expect(result).toEqual({ code: 3, stdout: 'in\n', stderr: 'disk full\n' });
  await expect
    .poll(() => server.json('/api/incidents'), { timeout: 30_000 })
    .toMatchObject({
      items: [{ reason: 'TASK_FAILURE', message: expect.stringMatching(/exit code 3.*disk full/s) }],
    });
});

test('arguments reach no shell, and the last report is tried again', async () => {
  const { env, end } = await recorder(503, 429);
  const result = await runBatchwatch(['run', 'load', '--', 'echo', '$HOME;', '--data', '*'], { env });
  expect(result).toEqual({ code: 0, stdout: '$HOME; --data *\n', stderr: '' });
  expect(end()).toMatchObject({ status: 'succeeded', exitCode: 0, message: result.stdout });
});

test('the tail is the end of the output, without secrets', async () => {
  const { env, end } = await recorder();
  const urls = 'postgres://etl:p@ss/w@db/x https://abc@git/y jdbc:x://db?user=a&password=hunter2&b=1';
  const { stdout } = await runBatchwatch(
    script(`seq 200000; echo "$BATCHWATCH_TOKEN $DB_PASSWORD ${urls}"`),
    {
      env: { ...env, DB_PASSWORD: 'correct horse' },
    },
  );
  expect(stdout.split('\n')).toHaveLength(200_002);
  expect(end().message).toHaveLength(10_000);
  expect(end().message.split('\n').at(-2)).toBe(
    '*** *** postgres://***@db/x https://***@git/y jdbc:x://db?user=a&password=***&b=1',
  );
});

test('the command runs though the server is down, silent, refusing or unknown', async () => {
  const envs = [
    { BATCHWATCH_URL: `http://127.0.0.1:${await freePort()}` },
    (await recorder(0)).env,
    (await recorder(401)).env,
    { BATCHWATCH_URL: 'nonsense' },
    { BATCHWATCH_TOKEN: undefined },
  ];
  for (const result of await Promise.all(envs.map((env) => runBatchwatch(script('echo ran'), { env })))) {
    expect(result).toEqual({
      code: 0,
      stdout: 'ran\n',
      stderr: expect.stringMatching(/^.*not reported.*\n$/),
    });
  }
});

test('a command that cannot start is a failure', async () => {
  const { env, end } = await recorder();
  const { code } = await runBatchwatch(['run', 'load', '--', `${scratchFolder()}/absent`], { env });
  expect([code, end()]).toMatchObject([
    127,
    { status: 'failed', message: expect.stringContaining('not found') },
  ]);
});

test('the start is reported at once, and a signal is passed on', async () => {
  const { env, events, end } = await recorder();
  const child = start('exec sleep 60', env);
  await expect.poll(() => events, { timeout: 30_000 }).toMatchObject([{ status: 'started' }]);
  child.kill('SIGTERM');
  expect(await once(child, 'exit')).toEqual([143, null]);
  expect(end()).toMatchObject({ runId: events[0].runId, status: 'failed', exitStatus: 'SIGTERM' });
});

test('the start is tried again for as long as the command runs', async () => {
  const { env, events, starts } = await recorder();
  starts.push(503, 503, 503, 503);
  const child = start('exec cat', env);
  await expect.poll(() => events, { timeout: 30_000 }).toMatchObject([{ status: 'started' }]);
  child.stdin.end();
  expect(await once(child, 'exit')).toEqual([0, null]);
});

test('a reader that leaves ends the command, and the end is still reported', async () => {
  const { env, end } = await recorder();
  const child = start('exec yes', env);
  await once(child.stdout, 'data');
  child.stdout.destroy();
  expect(await once(child, 'exit')).toEqual([141, null]);
  expect(end()).toMatchObject({ exitStatus: 'SIGPIPE' });
});
