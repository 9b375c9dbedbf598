import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { type AddressInfo, type Server, type Socket, connect, createServer } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { systemClock } from '@batchwatch/clock';
import { startPubsub } from '@batchwatch/testing';
import { v1 } from '@google-cloud/pubsub';
import { pino } from 'pino';
import { afterAll, describe, expect, test, vi } from 'vitest';
import { type Bus, openBus } from '../index.ts';
import { whyUnusable } from './admin.ts';
import { clientOptions } from './connection.ts';

async function listen(server: Server) {
  await once(server.listen(0, '127.0.0.1').unref(), 'listening');
  return `127.0.0.1:${(server.address() as AddressInfo).port}`;
}

/** A stall swallows all traffic without closing anything. Sockets caught in it stay silent for good. */
async function startProxy(target: string) {
  const { hostname, port } = new URL(`http://${target}`);
  const sockets: Socket[] = [];
  let stalled = false;
  const server = createServer((client) => {
    client.on('error', () => {}).unref();
    if (stalled) return;
    const upstream = connect(Number(port), hostname).on('error', () => {});
    client.pipe(upstream.unref()).pipe(client);
    sockets.push(client, upstream);
  });
  return {
    address: await listen(server),
    stall() {
      stalled = true;
      for (const socket of sockets) socket.unpipe().resume();
    },
    heal: () => (stalled = false),
  };
}

let metadataRequests = 0;
const metadataServer = createServer((socket) => {
  metadataRequests++;
  socket.destroy();
});
vi.stubEnv('GCE_METADATA_HOST', await listen(metadataServer));
vi.stubEnv('GCE_METADATA_IP', undefined).stubEnv('METADATA_SERVER_DETECTION', undefined);

const emulator = await startPubsub();
afterAll(() => emulator?.stop());

const eventually = (check: () => unknown) => vi.waitFor(check, { timeout: 50_000, interval: 50 });

/** The address is read from the environment, so concurrent tests take turns. */
let turn: Promise<unknown> = Promise.resolve();
function at<Result>(address: string, open: () => Promise<Result>) {
  const result = turn.then(() => vi.stubEnv('PUBSUB_EMULATOR_HOST', address)).then(open);
  turn = result;
  return result;
}

async function newProject() {
  const projectId = `test-${randomUUID()}`;
  const logged: string[] = [];
  const log = pino({}, { write: (line) => logged.push(JSON.parse(line).msg) });
  const options = await at(emulator!.address, () => clientOptions(projectId));
  const [publisher, subscriber] = [new v1.PublisherClient(options), new v1.SubscriberClient(options)];
  const opened: { close(): Promise<void> }[] = [publisher, subscriber];
  return {
    logged,
    publisher,
    subscriber,
    topic: (name: string) => `projects/${projectId}/topics/${name}`,
    subscription: (name: string) => `projects/${projectId}/subscriptions/${name}`,
    async open(address = emulator!.address) {
      const bus = await at(address, () =>
        openBus({ pubsub: { projectId }, folder: '', clock: systemClock, log }),
      );
      opened.push(bus);
      await bus.ensure([], [{ name: 'audit', topic: 'orders' }]);
      return bus;
    },
    close: () => Promise.all(opened.map((client) => client.close())),
  };
}

function projectTest(name: string, body: (project: Awaited<ReturnType<typeof newProject>>) => Promise<void>) {
  test.concurrent(name, { timeout: 120_000 }, async () => {
    const project = await newProject();
    await body(project).finally(project.close);
    expect(metadataRequests).toBe(0);
  });
}

function collect(bus: Bus) {
  const received: string[] = [];
  const consumer = bus.consume(
    'audit',
    async (batch) => void received.push(...batch.map(({ data }) => String(data))),
  );
  return { received, consumer };
}

describe.skipIf(!emulator)('on the emulator, with no call to the metadata server', () => {
  projectTest('a silent connection freezes readUpTo, and the consumer recovers', async (project) => {
    const proxy = await startProxy(emulator!.address);
    const { received, consumer } = collect(await project.open(proxy.address));
    const direct = await project.open();
    expect(consumer.readUpTo()).toBe(0);
    await eventually(() => expect(consumer.readUpTo()).toBeGreaterThan(Date.now() - 10_000));

    proxy.stall();
    const stalledAt = Date.now();
    await direct.publish('orders', [{ data: 'during the stall' }]);
    await eventually(() => expect(project.logged).toHaveLength(1));
    proxy.heal();
    while (received.length === 0) {
      expect(consumer.readUpTo()).toBeLessThan(stalledAt);
      await sleep(50);
    }
    expect(received[0]).toBe('during the stall');
    await eventually(() => expect(consumer.readUpTo()).toBeGreaterThan(Date.now() - 10_000));
    expect(project.logged).toEqual([
      'Cannot receive from Pub/Sub; will keep trying',
      'Receiving from Pub/Sub again',
    ]);
  });

  projectTest('what a dead process held returns before readUpTo passes it', async (project) => {
    const since = Date.now();
    await (await project.open()).publish('orders', [{ data: 'orphan', since }]);
    await project.subscriber.pull({ subscription: project.subscription('audit'), maxMessages: 1 });
    const { received, consumer } = collect(await project.open());
    while (received.length === 0) {
      expect(consumer.readUpTo()).toBeLessThanOrEqual(since);
      await sleep(50);
    }
    await eventually(() => expect(consumer.readUpTo()).toBeGreaterThan(since));
  });

  projectTest('a consumer that has closed still tells of its failed batch', async (project) => {
    const bus = await project.open();
    const since = Date.now() - 60_000;
    const fail = vi.fn(() => Promise.reject(new Error('the warehouse is away')));
    const consumer = bus.consume('audit', fail);
    await bus.publish('orders', [{ data: 'a', since }]);
    await eventually(() => expect(fail).toHaveBeenCalled());
    await consumer.close();
    expect(consumer.away()).toMatchObject({ since: since - 3000 });
  });

  projectTest('a slow batch keeps its lease', async (project) => {
    const bus = await project.open();
    const steps: string[] = [];
    bus.consume('audit', async () => {
      steps.push('start');
      await sleep(20_000);
      steps.push('end');
    });
    await bus.publish('orders', [{ data: 'slow' }]);
    await eventually(() => expect(steps).toContain('end'));
    await sleep(500);
    expect(steps).toEqual(['start', 'end']);
  });

  projectTest('a deleted subscription is logged once, and read again when it is back', async (project) => {
    const bus = await project.open();
    const { received, consumer } = collect(bus);
    await eventually(() => expect(consumer.readUpTo()).toBeGreaterThan(0));
    await project.subscriber.deleteSubscription({ subscription: project.subscription('audit') });
    const deletedAt = Date.now();
    await sleep(15_000);
    expect(project.logged).toHaveLength(1);
    expect(consumer.readUpTo()).toBeLessThan(deletedAt);
    await bus.ensure([], [{ name: 'audit', topic: 'orders' }]);
    await bus.publish('orders', [{ data: 'again' }]);
    await eventually(() => expect(received).toEqual(['again']));
  });

  projectTest('our subscriptions have a short deadline and a retry policy', async (project) => {
    await project.open();
    const [found] = await project.subscriber.getSubscription({ subscription: project.subscription('audit') });
    expect(found).toMatchObject({
      ackDeadlineSeconds: 15,
      retryPolicy: { minimumBackoff: { seconds: '10' }, maximumBackoff: { seconds: '600' } },
    });
  });

  projectTest('subscriptions that must be left alone say why', async (project) => {
    const { topic, subscription, subscriber, publisher } = project;
    const bus = await project.open();
    await bus.ensure(
      ['quiet'],
      [
        { name: 'graveyard', topic: 'dead' },
        { name: 'orphan', topic: 'gone' },
      ],
    );
    await publisher.deleteTopic({ topic: topic('gone') });
    const settings = {
      pushing: { pushConfig: { pushEndpoint: `http://${emulator!.address}/unused` } },
      guarded: { deadLetterPolicy: { deadLetterTopic: topic('dead'), maxDeliveryAttempts: 5 } },
    };
    for (const [name, setting] of Object.entries(settings)) {
      await subscriber.createSubscription({ name: subscription(name), topic: topic('quiet'), ...setting });
    }
    expect(
      Object.fromEntries((await bus.subscriptions()).map(({ name, unusable }) => [name, unusable])),
    ).toEqual({
      audit: undefined,
      guarded: undefined,
      graveyard: 'it holds the dead letters of another subscription',
      orphan: 'its topic was deleted',
      pushing: 'it pushes to an endpoint',
    });
  });
});

test.each([
  [{ detached: true }, 'it is detached from its topic'],
  [{ bigqueryConfig: { table: 'a.b.c' } }, 'it exports to BigQuery'],
  [{ cloudStorageConfig: { bucket: 'b' } }, 'it exports to Cloud Storage'],
])('%j is unusable', (listed, reason) => {
  expect(whyUnusable(listed, false)).toBe(reason);
});
