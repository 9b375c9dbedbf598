import { spawn } from 'node:child_process';
import { rm } from 'node:fs/promises';
import { text } from 'node:stream/consumers';
import type { Task } from '@batchwatch/contracts';
import { type BatchwatchProcess, scratchFolder } from '@batchwatch/testing';
import { type Benchmark, type Figure, digits, perSecond, timed, until } from '../benchmark.ts';
import { flood } from '../flood.ts';
import { withServer } from '../server.ts';

export const TASKS = 1000;
const CONFIG = 'tasks: [{ match: "task-*", schedule: "0 * * * *" }]';

const BARE_SERVER = `
  import Fastify from 'fastify';
  import { open } from 'lmdb';
  const db = open({ path: process.argv[1], overlappingSync: false });
  const app = Fastify();
  app.get('/ping/:token/:task', async ({ params }) => (await db.put(params.task, Date.now()), 'OK'));
  console.log(await app.listen({ host: '127.0.0.1', port: 0 }));
  process.stdout.end();
`;

async function bareTime(count: number, keepAlive: boolean): Promise<number> {
  const folder = scratchFolder();
  const server = spawn(process.execPath, ['--input-type=module', '--eval', BARE_SERVER, `${folder}/db.mdb`], {
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  try {
    const url = (await text(server.stdout)).trim();
    return await timed(() =>
      flood(url, count, (index) => ({ path: `/ping/token/task-${index % TASKS}` }), keepAlive),
    );
  } finally {
    server.kill();
    await rm(folder, { recursive: true });
  }
}

/** Each task's last ping is a failure, so all pings have been evaluated once every task shows one. */
async function pingAndWait(server: BatchwatchProcess, count: number, keepAlive: boolean): Promise<void> {
  const pathOf = (index: number): string => `/ping/${server.token}/task-${index % TASKS}`;
  await flood(server.url, count - TASKS, (index) => ({ path: pathOf(index) }), keepAlive);
  await flood(server.url, TASKS, (index) => ({ path: `${pathOf(index)}/fail` }), keepAlive);
  await until(async () => (await server.json<Task[]>('/api/task-stability')).length === TASKS);
}

export const pingRate = (count: number, keepAlive = true): Promise<number> =>
  withServer(async (server) => perSecond(count, await timed(() => pingAndWait(server, count, keepAlive))), {
    config: CONFIG,
  });

async function measure(count: number, rounds: number, keepAlive: boolean): Promise<Figure> {
  const ours: number[] = [];
  const baseline: number[] = [];
  for (let round = 0; round < rounds; round++) {
    baseline.push(perSecond(count, await bareTime(count, keepAlive)));
    ours.push(await pingRate(count, keepAlive));
  }
  const work = `${digits(count)} pings over ${digits(TASKS)} tasks, ${keepAlive ? 'on open connections' : 'a connection each'}`;
  return { work, unit: 'pings/s', ours, baseline, atLeastTimes: 0.5 };
}

/** A job's `curl` connects for each ping. Open connections are the harder comparison. */
export const pings: Benchmark = async ({ rounds, sized }) => {
  const count = Math.max(sized(200_000), 2 * TASKS);
  return [await measure(count, rounds, false), await measure(count, rounds, true)];
};
