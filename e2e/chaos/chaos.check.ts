import { createInterface } from 'node:readline';
import { Readable } from 'node:stream';
import { mkdirSync, writeFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { freePort, scratchFolder, startBatchwatch, startReceiver } from '@batchwatch/testing';
import { expect, onTestFailed, onTestFinished, test } from 'vitest';
import { diceOf } from '../simulation/world.fixture.ts';
import { embedded, google } from './profiles.fixture.ts';
import { LIMITS, STORIES } from './stories.fixture.ts';

const KILLS = Number(process.env.KILLS ?? 100);
const SEED = Number(process.env.SEED ?? 1);
const STORY_EVERY = 3000;
/** From when the faults end. */
const SETTLES_WITHIN = Number(process.env.SETTLES_WITHIN ?? 600) * 1000;
const LOGS = '.cache/chaos';

/** The api as a careful sender uses it: a write is tried until it is acknowledged. */
function apiOf(server, until) {
  const call = (path, init = {}) => server.fetch(path, { ...init, signal: AbortSignal.timeout(20_000) });
  const write = (path, body, statuses) =>
    until(async () => expect(statuses).toContain((await call(path, { method: 'POST', body })).status));
  return {
    read: async (path) => (await call(path)).json(),
    send: (body) => write('/api/events', body, [200]),
    define: (pipeline) => write('/api/pipelines', JSON.stringify(pipeline), [201, 409]),
  };
}

test.each(Object.entries({ embedded, google }))('%s holds every invariant', async (title, start) => {
  const dice = diceOf(SEED);
  const profile = await start();
  let calmSince = Infinity;
  const isRough = () => calmSince === Infinity;
  async function until(check) {
    for (; ; await sleep(500 + dice.below(1500))) {
      try {
        return await check();
      } catch (error) {
        if (Date.now() > calmSince + SETTLES_WITHIN) throw error;
      }
    }
  }

  const receiver = await startReceiver();
  receiver.respond(async () => {
    if (isRough() && dice.oneIn(4)) await sleep(dice.below(4000));
    return isRough() && dice.oneIn(8) ? { status: dice.oneIn(2) ? 500 : 429 } : undefined;
  });
  const heard = () => [...new Map(receiver.received.map((each) => [each.id, each])).values()];
  const told = (name) =>
    heard()
      .filter(({ subject, kind }) => subject.name === name && kind !== 'notice')
      .map(({ kind, reason }) => `${kind} ${reason}`);

  const config = JSON.stringify({
    ...profile.config,
    ...LIMITS,
    channels: [{ name: 'hook', webhook: receiver.url }],
  });
  const lives = [];
  const slots = await Promise.all(
    profile.processes.map(async (only) => ({
      options: { only, config, env: profile.env, data: scratchFolder(), port: await freePort() },
    })),
  );
  /** As a supervisor does it: a process that cannot start is started again. */
  async function revive(slot) {
    const { server } = slot;
    slot.server = undefined;
    await server?.kill();
    slot.server = await until(() => startBatchwatch(slot.options));
    lives.push({ only: slot.options.only ?? 'all', server: slot.server });
  }
  onTestFinished(async () => {
    await Promise.all(lives.map(({ server }) => server.kill()));
    await Promise.all([receiver.close(), profile.stop()]);
  });
  onTestFailed(() => {
    mkdirSync(LOGS, { recursive: true });
    const logs = lives.map(({ only, server }) => `# ${only}\n${server.log()}`);
    writeFileSync(`${LOGS}/${title}.log`, logs.join('\n'));
    writeFileSync(`${LOGS}/${title}.json`, JSON.stringify(receiver.received, null, 1));
  });
  await Promise.all(slots.map(revive));

  const api = apiOf(slots[0].server, until);
  const wrong = new Set();
  const reported = [];
  const never = (happened, what) => happened && wrong.add(what);
  const stage = { api, profile, until, never, told, reported };
  const stories = [];
  async function load() {
    for (const kinds = Object.entries(STORIES); isRough(); await sleep(STORY_EVERY)) {
      const [title, story] = kinds[stories.length % kinds.length];
      const name = `s${stories.length}`;
      stories.push(story(stage, name).catch((error) => void wrong.add(`${name}, ${title}: ${error}`)));
    }
  }
  let outages = 0;
  async function breakLinks() {
    while (isRough() && profile.outages.length > 0) {
      await sleep(15_000 + dice.below(20_000));
      const { links, begin } = profile.outages[outages++ % profile.outages.length];
      for (const link of links) link[begin]();
      await sleep(5000 + dice.below(15_000));
      for (const link of links) link.mend();
    }
  }
  async function kill() {
    const starting = [];
    while (starting.length < KILLS) {
      await sleep(dice.below(6000));
      const slot = slots[dice.below(slots.length)];
      if (!slot.server) continue;
      expect(slot.server.ending(), 'a process ended by itself').toBeNull();
      starting.push(revive(slot));
    }
    calmSince = Date.now();
    await Promise.all(starting);
  }
  await Promise.all([load(), breakLinks(), kill()]);

  const owed = Object.assign({}, ...(await Promise.all(stories)));
  expect([...wrong]).toEqual([]);
  await until(async () => {
    const { items } = await api.read('/api/incidents?status=open');
    expect(items.map(({ subject, reason }) => `${subject.name} ${reason}`)).toEqual([]);
    const last = new Map(heard().map(({ incidentId, kind }) => [incidentId, kind]));
    expect([...last].filter(([, kind]) => kind !== 'resolved' && kind !== 'notice')).toEqual([]);
  });
  expect(Object.fromEntries(Object.keys(owed).map((name) => [name, told(name)]))).toEqual(owed);
  const keyOf = ({ task, runId, status }) => [task, runId, status].join();
  await until(async () => {
    const { body } = await slots[0].server.fetch('/api/export');
    const stored = new Set();
    for await (const line of createInterface(Readable.fromWeb(body)))
      if (line.includes('"task"')) stored.add(keyOf(JSON.parse(line)));
    expect(reported.map(keyOf).filter((key) => !stored.has(key))).toEqual([]);
  });
  const repeats = receiver.received.length - heard().length;
  const settled = Math.round((Date.now() - calmSince) / 1000);
  console.log(
    `${title}: ${KILLS} kills, ${outages} outages, ${stories.length} stories, ${heard().length} notifications, ${repeats} repeated under the same id, settled in ${settled} s`,
  );
});
