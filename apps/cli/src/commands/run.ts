import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { answerOf, Client } from '../client.ts';
import { printable } from '../printable.ts';
import { type Ending, runChild } from './run-child.ts';
import { Tail } from './run-tail.ts';

const RETRY_WAITS = [200, 400, 800];
/** All the time that the last report may take. */
const PATIENCE = 3000;
const LONGEST_WAIT = 30_000;

const warn = (text: string): boolean => process.stderr.write(`batchwatch: ${printable(text)}\n`);

/** Tries again after whatever may pass. The events carry their own times, so repeats are harmless. */
async function report(client: Client, events: object[]): Promise<void> {
  const body = events.map((event) => JSON.stringify(event)).join('\n');
  for (const wait of RETRY_WAITS) {
    const response = await client.request('/api/events', body).catch(() => undefined);
    const status = response?.statusCode ?? 503;
    if (response && status !== 429 && status < 500) return check(response);
    response?.resume();
    await sleep(wait);
  }
  return check(await client.request('/api/events', body));
}

async function check(response: Parameters<typeof answerOf>[0]): Promise<void> {
  const { rejected } = await answerOf<{ rejected?: { error: string }[] }>(response, [200, 422]);
  if (rejected?.[0]) throw new Error(rejected[0].error);
}

/** Without its start, a long run would be taken for one that never came. The last report says what is wrong. */
async function announce(data: string, start: object): Promise<void> {
  for (let wait = 500; ; wait = Math.min(2 * wait, LONGEST_WAIT)) {
    try {
      return await report(await Client.find(data), [start]);
    } catch {
      await sleep(wait);
    }
  }
}

/** The exit codes are those of a shell. */
function notStarted(program: string | undefined, { code }: NodeJS.ErrnoException, tail: Tail): Ending {
  const cause = `cannot run ${JSON.stringify(program)}: ${code === 'ENOENT' ? 'not found' : code}`;
  warn(/[\s=]/.test(program ?? '') ? `${cause}. For a line of shell, write: -- sh -c 'LINE'` : cause);
  tail.add(Buffer.from(cause));
  return { exitCode: code === 'ENOENT' ? 127 : 126 };
}

export async function run(task: string, command: string[], { data }: { data: string }): Promise<never> {
  const tail = new Tail();
  const startedAt = Date.now();
  const start = { type: 'task', task, runId: randomUUID(), status: 'started', eventTime: startedAt };
  const running = runChild(command, tail).catch((error: Error) => notStarted(command[0], error, tail));
  void announce(data, start);

  const ending = await running;
  const end = {
    ...start,
    ...ending,
    status: ending.exitCode === 0 ? 'succeeded' : 'failed',
    eventTime: Math.max(Date.now(), startedAt),
  };
  await Promise.race([
    Client.find(data).then((client) =>
      report(client, [start, { ...end, message: tail.text(client.token, process.env) }]),
    ),
    sleep(PATIENCE).then(() => Promise.reject(new Error(`No answer came for ${PATIENCE / 1000} s.`))),
  ]).catch((error: Error) => warn(`this run was not reported. ${error.message}`));

  await Promise.all([process.stdout, process.stderr].map((to) => new Promise((done) => to.write('', done))));
  // Requests that are still unanswered must not keep the caller waiting.
  process.exit(ending.exitCode);
}
