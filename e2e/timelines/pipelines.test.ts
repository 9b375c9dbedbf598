import { STORED_PIPELINES } from '@batchwatch/contracts';
import { describe, expect, it } from 'vitest';
import { action, failed, started, succeeded } from './task-events.fixture.ts';
import { iso, time, timeline } from './timeline.fixture.ts';

const DAY_TWO = (clock) => `2027-01-05T${clock}Z`;
const config = (pipelines, tasks = []) => JSON.stringify({ tasks, pipelines: [pipelines].flat() });
const chain = { name: 'P', needs: { report: ['load'] } };
const daily = [
  { name: 'load', schedule: '0 2 * * *' },
  { name: 'report', schedule: '0 3 * * *' },
];

async function watch(yaml, start = '01:00') {
  const t = await timeline(yaml, start);
  return Object.assign(t, {
    async run(task, from, until, fields) {
      await t.at(from, started(task, { runId: from }));
      await t.at(until, (fields?.exitCode ? failed : succeeded)(task, { runId: from, ...fields }));
    },
    pipeline: async (name = 'P') =>
      (await t.outcome()).pipelines.find(({ featureName }) => featureName === name),
    async post(name, definition, ifVersion = 0) {
      await t.context.store.write(STORED_PIPELINES, [{ key: name, ifVersion, value: definition }]);
      await t.context.publish([{ topic: 'pipelineActions', item: { type: 'defined', pipeline: name } }]);
      await t.clock.settle();
    },
  });
}

describe('a pipeline', () => {
  it('goes from unknown to fresh, and forecasts its next update', async () => {
    const t = await watch(config(chain, daily));
    expect(await t.pipeline()).toMatchObject({
      state: 'unknown',
      stable: false,
      updatedTill: null,
      nextUpdate: iso('02:00'),
      expectedAt: null,
    });
    await t.run('load', '02:00', '02:20');
    expect(await t.pipeline()).toMatchObject({ nextUpdate: iso('03:00') });
    await t.run('report', '03:00', '03:15');
    expect(await t.pipeline()).toMatchObject({
      state: 'fresh',
      stable: true,
      failedTasks: [],
      updatedTill: iso('02:00'),
      nextUpdate: iso(DAY_TWO('02:00')),
      expectedAt: iso(DAY_TWO('03:15')),
    });
    await t.at(DAY_TWO('02:00'), started('load'));
    expect(await t.pipeline()).toMatchObject({ state: 'updating', stable: true, updatedTill: iso('02:00') });
    expect(await t.told()).toEqual([]);
  });

  it('is incorrect when all is green but a task started before its input finished', async () => {
    const t = await watch(config({ name: 'P', needs: { report: ['load'], mail: ['report'] } }));
    await t.at('02:00', started('load'));
    await t.at('02:30', started('report'));
    await t.at('02:40', succeeded('load'));
    await t.at('02:50', succeeded('report'));
    await t.run('mail', '03:00', '03:01');
    expect(await t.pipeline()).toMatchObject({ state: 'incorrect', failedTasks: [], updatedTill: null });
    expect((await t.pipeline()).reasons[0]).toBe(
      'report started at 2027-01-04 02:30 UTC, when its input load was still running.',
    );
    await t.run('report', '04:00', '04:10');
    expect((await t.pipeline()).state).toBe('incorrect');
    await t.run('mail', '04:20', '04:21');
    expect(await t.pipeline()).toMatchObject({ state: 'fresh', updatedTill: iso('02:00') });
    expect(await t.told()).toEqual(['02:30:30 opened P INCORRECT', '04:21 resolved P INCORRECT']);
  });

  it('gives one verdict for each consumer of a shared input, and one alert for all pipelines', async () => {
    const t = await watch(
      config([
        { name: 'A', needs: { early: ['load'] } },
        { name: 'B', needs: { late: ['load'] } },
        { name: 'C', needs: { mail: ['early'] } },
      ]),
    );
    await t.at('02:00', started('load'));
    await t.run('early', '02:10', '02:11');
    await t.at('02:20', succeeded('load'));
    await t.run('late', '02:30', '02:31');
    await t.run('mail', '02:40', '02:41');
    expect((await t.outcome()).pipelines.map(({ state }) => state)).toEqual([
      'incorrect',
      'fresh',
      'incorrect',
    ]);
    expect(await t.told()).toEqual(['02:10:30 opened A INCORRECT']);
  });

  it("takes Watch's document, and recovers only when the consumer of a failure has run again", async () => {
    const t = await watch('');
    const [stats, raw] = ['server-placement-stats-processor', 'ttd-raw-stats'];
    const leaves = ['ttd-advertiser', 'ttd-insertion-order', 'server-campaign-revalidate-lookups'];
    await t.at(
      '01:30',
      leaves.map((leaf) => succeeded(leaf)),
    );
    await t.post('TTD', {
      name: 'TTD',
      tree: [
        { name: stats, childrenTaskNodes: [{ name: raw }, { name: leaves[2] }] },
        { name: raw, childrenTaskNodes: [{ name: leaves[0] }, { name: leaves[1] }] },
      ],
    });
    await t.run(raw, '02:00', '02:10', { exitCode: 1 });
    expect(await t.pipeline('TTD')).toMatchObject({ stable: false, state: 'failed', failedTasks: [raw] });
    expect((await t.task(stats)).taskStatus).toBe('BLOCKED');
    await t.run(stats, '03:00', '03:10');
    await t.run(raw, '04:00', '04:10');
    expect(await t.pipeline('TTD')).toMatchObject({ stable: false, state: 'incorrect', failedTasks: [] });
    await t.run(stats, '04:20', '05:30');
    expect(await t.pipeline('TTD')).toMatchObject({ stable: true, updatedTill: iso('01:30') });
    expect(await t.told()).toEqual([
      `02:10 opened ${raw} TASK_FAILURE`,
      `04:10 resolved ${raw} TASK_FAILURE`,
    ]);
    await t.post('TTD', undefined, 1);
    expect((await t.outcome()).pipelines).toEqual([]);
  });

  it('alerts on data that stays incorrect after its cause has cleared, until a person accepts it', async () => {
    const t = await watch(config(chain));
    await t.run('load', '02:00', '02:10', { exitCode: 1 });
    await t.run('report', '03:00', '03:10');
    await t.run('load', '04:00', '04:10');
    await t.at('06:00');
    await t.context.publish([
      { topic: 'pipelineActions', item: { type: 'resolve', pipeline: 'P', by: 'oncall', at: time('06:00') } },
    ]);
    expect((await t.pipeline()).state).toBe('fresh');
    expect((await t.told()).slice(2)).toEqual(['04:40 opened P INCORRECT', '06:00 resolved P INCORRECT']);
  });

  it('lists every failing task, and not those they block', async () => {
    const t = await watch(
      config({ name: 'P', needs: { sum: ['a', 'b'], mail: ['sum'] } }, [
        { name: 'sum', schedule: '0 3 * * *' },
      ]),
    );
    await t.at('02:00', failed('a'), failed('b'));
    await t.at('04:00');
    expect(await t.pipeline()).toMatchObject({ state: 'failed', failedTasks: ['a', 'b'] });
    expect((await t.task('sum')).blockedBy).toEqual(['a', 'b']);
  });

  it('lets an input that is scheduled more often, or is named, be mid-run', async () => {
    const t = await watch(
      config({ name: 'P', needs: { report: ['feed', 'stream'] }, mayBeRunning: ['stream'] }, [
        { name: 'feed', schedule: '0 * * * *' },
        daily[1],
      ]),
      '01:30',
    );
    await t.run('stream', '01:40', '01:45');
    await t.run('feed', '02:00', '02:10');
    await t.at('03:00', started('feed'), started('stream'), started('report'));
    await t.at('03:10', succeeded('feed'), succeeded('stream'), succeeded('report'));
    expect(await t.pipeline()).toMatchObject({
      state: 'fresh',
      updatedTill: iso('01:40'),
      nextUpdate: iso(DAY_TWO('03:00')),
    });
  });

  it('is incorrect after a run while an input was overdue', async () => {
    const t = await watch(config(chain, daily));
    await t.run('load', '02:00', '02:20');
    await t.run('report', '03:00', '03:15');
    await t.at(DAY_TWO('02:30'));
    expect(await t.pipeline()).toMatchObject({ state: 'late', failedTasks: ['load'] });
    await t.run('report', DAY_TWO('03:00'), DAY_TWO('03:15'));
    await t.run('load', DAY_TWO('03:20'), DAY_TWO('03:30'));
    expect(await t.pipeline()).toMatchObject({ state: 'incorrect', updatedTill: iso('02:00') });
  });

  it('stops no alert if its stored deadline can no longer be read', async () => {
    const t = await watch('');
    await t.post('P', { ...chain, deadline: '61 * * * *' });
    expect((await t.pipeline()).reasons[0]).toMatch(/^The definition cannot be used: .*61/);
    await t.at('02:00', failed('load'));
    expect((await t.outcome()).notifications).toMatchObject([{ kind: 'opened', affected: ['P', 'report'] }]);
  });

  it('is unknown and says so while its verdict throws, and stops no other', async () => {
    const t = await watch(config([chain, { name: 'Q', needs: { other: [] } }]));
    await t.run('load', '02:00', '02:10');
    await t.run('report', '02:10', '02:20');
    t.context.log.level = 'silent';
    // No config that passes the check is known to throw.
    const [settings] = t.context.config.pipelines;
    Object.defineProperty(settings, 'maxAge', { configurable: true, get: () => JSON.parse('{') });
    await t.at('03:00', succeeded('load'));
    await t.at('03:10', failed('other'));
    expect((await t.outcome()).pipelines).toMatchObject([
      { state: 'unknown', stable: false, reasons: [expect.stringContaining('could not judge')] },
      { state: 'failed' },
    ]);
    delete settings.maxAge;
    await t.at('04:00');
    expect((await t.pipeline()).state).toBe('fresh');
    expect(await t.told()).toEqual([
      '03:00 opened P UNKNOWN',
      '03:10 opened other TASK_FAILURE',
      '03:11 resolved P UNKNOWN',
    ]);
  });

  it('is not held back by a lookup', async () => {
    const t = await watch(
      config({ name: 'P', needs: { report: ['load', 'countries'] }, lookups: ['countries'] }),
    );
    await t.run('countries', '01:00', '01:01');
    await t.run('load', '02:00', '02:20');
    await t.run('report', '03:00', '03:15');
    expect((await t.pipeline()).updatedTill).toBe(iso('02:00'));
  });

  it('keeps its verdict when the runs behind it are long forgotten, and across a restart', async () => {
    const t = await watch(config(chain));
    await t.at('02:00', started('load'));
    await t.run('report', '02:01', '02:02');
    for (let minute = 10; minute < 50; minute++) await t.at(`02:${minute}`, succeeded('load'));
    await t.down('03:00', '03:00:01');
    await t.at('03:10', succeeded('load'));
    expect((await t.pipeline()).state).toBe('incorrect');
    expect(await t.told()).toEqual(['02:01:30 opened P INCORRECT']);
  });

  it.each([
    ['run', () => ({})],
    ['backfill', (until) => ({ dataUntil: iso(until) })],
  ])('is not credited with data that it never read when a long %s of its input ends', async (_, period) => {
    const t = await watch(config(chain));
    await t.at('01:50', started('load', { runId: 'long', ...period('01:00') }));
    await t.run('load', '02:00', '02:05', period('02:00'));
    await t.run('report', '02:10', '02:15');
    await t.run('load', '03:00', '03:05', period('03:00'));
    await t.at('03:30', succeeded('load', { runId: 'long', ...period('01:00') }));
    expect((await t.pipeline()).updatedTill).toBe(iso('02:00'));
  });

  describe('whose input has more runs than are kept', () => {
    const minutes = Array.from({ length: 50 }, (_, index) => `02:${10 + index}`);
    const load = (minute, fields) => [
      started('load', { runId: minute, eventTime: minute }),
      succeeded('load', { runId: minute, eventTime: `${minute}:10`, ...fields }),
    ];
    const report = succeeded('report', { eventTime: '02:15:30' });

    it.each([false, true])(
      'is not changed by the same events again (after a restart: %s)',
      async (restart) => {
        const t = await watch(config(chain), '04:00');
        const events = [...minutes.flatMap((minute) => load(minute)), report];
        await t.at('04:00', events);
        if (restart) await t.down('04:01', '04:01:01');
        await t.at('04:02', events.slice(0, 2));
        await t.at('04:03', events);
        expect(await t.pipeline()).toMatchObject({ state: 'fresh', updatedTill: iso('02:15') });
        expect(await t.told()).toEqual([]);
      },
    );

    it('does not credit an old run that is reported late with the data of later ones', async () => {
      const t = await watch(config(chain), '04:00');
      await t.at(
        '04:00',
        minutes.slice(6).flatMap((minute) => load(minute)),
      );
      await t.at('04:01', load('02:15', { dataUntil: iso('02:00') }));
      await t.at('04:02', report);
      expect(await t.pipeline()).toMatchObject({ state: 'fresh', updatedTill: iso('02:00') });
    });

    it('does not owe a job again when its old failure is repeated', async () => {
      const t = await watch(config(chain), '04:00');
      const job = (name, status) => ({ jobs: [{ name, status }] });
      const runs = minutes.map((minute, index) =>
        load(minute, job(index < 2 ? 'x' : 'y', index ? 'COMPLETED' : 'FAILED')),
      );
      await t.at('04:00', runs.flat());
      await t.at('04:01', runs[0]);
      expect(await t.told()).toEqual([]);
    });

    it('keeps a hole filled by an old run that is reported late', async () => {
      const t = await watch(config({ name: 'P', needs: { load: [] } }), '04:00');
      const runs = minutes
        .slice(1)
        .map((minute, index) => load(minute, { dataFrom: iso(minutes[index]), dataUntil: iso(minute) }));
      await t.at('04:00', runs.toSpliced(3, 1).flat());
      await t.at('04:01', runs[3]);
      await t.at('04:02', load('04:00', { dataFrom: iso('02:59'), dataUntil: iso('04:00') }));
      expect((await t.pipeline()).updatedTill).toBe(iso('04:00'));
    });
  });

  it('joins tasks by the datasets that they read and write', async () => {
    const t = await watch('');
    await t.run('load', '02:00', '02:10', { outputs: ['db/orders'] });
    await t.run('report', '03:00', '03:10', { inputs: ['db/orders', 'db/report'], outputs: ['db/report'] });
    expect(await t.pipeline('report')).toMatchObject({ state: 'fresh', updatedTill: iso('02:00') });
    await t.at('04:00', failed('load'));
    expect((await t.outcome()).notifications[0].affected).toEqual(['report']);
  });

  it("takes a campaign's batch runs as an input", async () => {
    const t = await watch(config({ name: 'P', needs: { report: ['campaign:sale'] } }));
    const run = { campaignId: 'sale', runId: '1' };
    const sent = (contactId) => ({ type: 'record', ...run, contactId, source: 'sender', status: 'sent' });
    await t.at('02:00', { type: 'batch', ...run, expected: 2 }, sent('a'));
    await t.at('03:30');
    expect(await t.pipeline()).toMatchObject({ state: 'failed', failedTasks: ['campaign:sale'] });
    await t.at('03:40', sent('b'));
    await t.run('report', '04:00', '04:10');
    expect(await t.pipeline()).toMatchObject({ state: 'fresh', updatedTill: iso('02:00') });
    expect(await t.told()).toEqual(['03:00 opened sale/1 EXPIRED', '03:40 resolved sale/1 EXPIRED']);
  });
});

describe('a cause', () => {
  const dependants = Array.from({ length: 30 }, (_, index) => `child-${index}`);
  const fan = (root) =>
    config({ name: 'P', needs: Object.fromEntries(dependants.map((name) => [name, ['root']])) }, [
      { name: 'root', ...root },
      { match: 'child-*', schedule: '30 2 * * *' },
    ]);

  it('is one incident that lists the thirty tasks it blocks (lesson 9)', async () => {
    const t = await watch(fan());
    await t.at('02:00', failed('root'));
    await t.at('03:00');
    const { tasks, notifications } = await t.outcome();
    expect(tasks.filter(({ taskStatus }) => taskStatus === 'BLOCKED')).toHaveLength(30);
    expect(notifications[0].affected).toEqual(['P', ...dependants]);
    await t.at('04:00', succeeded('root'));
    await t.at('09:00', failed('child-3'));
    expect(await t.told()).toEqual([
      '02:00 opened root TASK_FAILURE',
      '04:00 resolved root TASK_FAILURE',
      '09:00 opened child-3 TASK_FAILURE',
    ]);
  });

  it('is the only miss told when its dependants are due with it', async () => {
    const t = await watch(fan({ schedule: '30 2 * * *' }));
    await t.at('03:00');
    expect(await t.told()).toEqual(['02:40 opened root NOT_STARTED']);
    expect(await t.pipeline()).toMatchObject({ state: 'late', failedTasks: ['root'] });
  });

  it('takes over an incident that was opened before it was known', async () => {
    const t = await watch(config(chain, [daily[1]]));
    await t.run('load', '02:00', '03:30', { exitCode: 1 });
    expect((await t.told()).sort()).toEqual([
      '03:10 opened report NOT_STARTED',
      '03:30 opened load TASK_FAILURE',
      '03:30 resolved report NOT_STARTED',
    ]);
  });

  it('covers the failures that follow from it, until they outlast it', async () => {
    const t = await watch(config(chain));
    await t.at('02:00', failed('load'));
    await t.at('03:00', failed('report'));
    expect((await t.pipeline()).failedTasks).toEqual(['load', 'report']);
    await t.at('04:00', succeeded('load'));
    await t.at('05:00');
    expect(await t.told()).toEqual([
      '02:00 opened load TASK_FAILURE',
      '04:00 resolved load TASK_FAILURE',
      '04:30 opened report TASK_FAILURE',
    ]);
  });

  it('does not excuse a slot that had most of its window after it cleared', async () => {
    const t = await watch(config(chain, [{ ...daily[1], startWithin: '1h' }]));
    await t.at('02:00', failed('load'));
    await t.at('03:05', succeeded('load'));
    await t.at('05:00');
    expect((await t.told()).at(-1)).toBe('04:00 opened report NOT_STARTED');
  });
});

describe('a composed pipeline', () => {
  const composed = "pull 'FAILED'->warn 'EMPTY'->$END && sum";

  it('owes no branch that was not reached', async () => {
    const t = await watch(config({ name: 'P', composed }));
    await t.run('pull', '02:00', '02:10');
    expect((await t.pipeline()).state).toBe('unknown');
    await t.run('sum', '02:10', '02:20');
    expect(await t.pipeline()).toMatchObject({ state: 'fresh', updatedTill: iso('02:00') });
    await t.run('pull', '03:00', '03:10', { exitStatus: 'EMPTY' });
    expect(await t.pipeline()).toMatchObject({ state: 'fresh', updatedTill: iso('03:00') });
  });

  it('needs no branch that was led round, also in a split that may itself not be reached', async () => {
    const t = await watch(
      config({ name: 'P', composed: "first 'FAILED'->warn && <a 'SKIP'->other && b || c> && sum" }),
    );
    for (const [index, step] of ['first', 'a', 'other', 'c', 'sum'].entries())
      await t.at(`02:0${index}`, succeeded(step, step === 'a' ? { exitStatus: 'SKIP' } : {}));
    expect(await t.pipeline()).toMatchObject({ state: 'fresh', updatedTill: iso('02:00') });
  });

  it('reads the same branch when a step is run again, and another in the next round', async () => {
    const t = await watch(config({ name: 'P', composed: "<a 'SKIP'->other && b || c> && sum" }));
    await t.at('02:00', succeeded('a'), succeeded('c'));
    await t.at('02:10', failed('b'));
    await t.at('02:20', succeeded('sum'));
    await t.at('02:30', succeeded('sum'));
    await t.at('02:40', succeeded('b'));
    expect(await t.pipeline()).toMatchObject({ state: 'incorrect', updatedTill: null });
    await t.at('02:50', succeeded('sum'));
    await t.at('03:00', succeeded('a', { exitStatus: 'SKIP' }), succeeded('c'));
    await t.at('03:10', succeeded('other'));
    await t.at('03:20', succeeded('sum'));
    expect(await t.pipeline()).toMatchObject({ state: 'fresh', updatedTill: iso('03:00') });
  });

  const sighting = (task, fields) => ({
    topic: 'taskDefinitions',
    item: { type: 'sighting', task, source: 'scdf', at: time('01:00'), crons: [], ...fields },
  });
  it.each([
    ['a handled failure', { exitCode: 1 }, 'TASK_FAILURE'],
    ['a failed job under exit code 0', { jobs: [{ name: 'j', status: 'FAILED' }] }, 'JOB_FAILURE'],
  ])(
    'is found in Data Flow, and is failed by %s though its parent succeeds (row 13)',
    async (_, fields, reason) => {
      const t = await watch('');
      // Only the config knows the source, so that nothing polls it.
      t.context.config = { ...t.context.config, sources: [{ name: 'scdf' }] };
      await t.context.publish([sighting('etl', { composed }), sighting('broken', { composed: 'a && && b' })]);
      await t.at('02:00', started('etl'));
      await t.run('etl-pull', '02:01', '02:10', fields);
      await t.run('etl-warn', '02:11', '02:12');
      await t.at('02:13', succeeded('etl'));
      expect(await t.pipeline('etl')).toMatchObject({ state: 'failed', failedTasks: ['etl-pull'] });
      expect((await t.pipeline('broken')).reasons[0]).toMatch(/^The definition cannot be used: .*olumn 6/);
      expect(await t.told()).toEqual([`02:10 opened etl-pull ${reason}`]);
    },
  );
});

describe('updatedTill', () => {
  const day = (from) => ({
    dataFrom: `2026-12-${from}T00:00:00Z`,
    dataUntil: `2026-12-${from + 1}T00:00:00Z`,
  });
  const alone = { name: 'P', needs: { load: [] } };

  it('follows the period, not the run, and a backfill meets no deadline (lesson 11)', async () => {
    const t = await watch(config({ ...alone, deadline: '0 9 * * *' }));
    await t.run('load', '07:00', '07:30', day(28));
    await t.at(DAY_TWO('08:50'), succeeded('load', day(10)));
    await t.at(DAY_TWO('08:59'));
    expect((await t.pipeline()).state).toBe('fresh');
    await t.at(DAY_TWO('09:00'));
    expect(await t.pipeline()).toMatchObject({
      state: 'late',
      updatedTill: '2026-12-29T00:00:00.000Z',
      onTimeRate: 0.5,
    });
    await t.run('load', DAY_TWO('10:00'), DAY_TWO('10:30'), day(29));
    expect(await t.pipeline()).toMatchObject({ state: 'fresh', updatedTill: '2026-12-30T00:00:00.000Z' });
    expect(await t.told()).toEqual([
      '2027-01-05T09:00 opened P DEADLINE_MISSED',
      '2027-01-05T10:30 resolved P DEADLINE_MISSED',
    ]);
  });

  it('stops at a hole until it is filled and consumed', async () => {
    const t = await watch(config(chain));
    await t.run('load', '02:00', '02:10', day(20));
    await t.run('load', '03:00', '03:10', day(22));
    await t.run('report', '03:20', '03:30');
    await t.run('load', '04:00', '04:10', day(21));
    expect((await t.pipeline()).updatedTill).toBe('2026-12-21T00:00:00.000Z');
    await t.run('report', '04:20', '04:30');
    expect((await t.pipeline()).updatedTill).toBe('2026-12-23T00:00:00.000Z');
  });

  it.each([
    ['filled', succeeded('load', { dataFrom: iso('02:00'), dataUntil: iso('03:00') })],
    ['waived', action('resolve', 'load')],
  ])('stops at an owed slot until it is %s', async (_, event) => {
    const t = await watch(config(alone, [{ name: 'load', schedule: '0 * * * *', everySlot: true }]), '01:30');
    await t.run('load', '02:00', '02:05');
    await t.run('load', '04:00', '04:05');
    expect(await t.pipeline()).toMatchObject({ state: 'fresh', updatedTill: iso('02:00') });
    await t.at('04:30', event);
    expect((await t.pipeline()).updatedTill).toBe(iso('04:00'));
  });

  it('makes a pipeline late past its maxAge, paused or not', async () => {
    const t = await watch(config({ ...alone, maxAge: '3h' }));
    await t.run('load', '02:00', '02:05');
    await t.at('03:00', action('pause', 'load'));
    expect((await t.pipeline()).state).toBe('fresh');
    await t.at('05:00');
    expect((await t.pipeline()).state).toBe('late');
  });
});

it('next updates with the first start that its output will read, of any input', async () => {
  const t = await watch(
    config({ name: 'P', needs: { report: ['slow', 'load'] } }, [
      ...daily,
      { name: 'slow', schedule: '30 1 * * *' },
    ]),
  );
  await t.at('01:30', started('slow'));
  await t.run('load', '02:00', '02:05');
  await t.at('02:30', succeeded('slow'));
  await t.run('report', '03:00', '03:10');
  expect((await t.pipeline()).nextUpdate).toBe(iso(DAY_TWO('01:30')));
  await t.run('slow', DAY_TWO('01:30'), DAY_TWO('01:40'));
  expect((await t.pipeline()).nextUpdate).toBe(iso(DAY_TWO('02:00')));
});

it('expects its next update without an output that runs only weekly', async () => {
  const needs = { report: ['load'], weekly: ['load'] };
  const t = await watch(
    config({ name: 'P', needs }, [...daily, { name: 'weekly', schedule: '0 4 * * mon' }]),
  );
  await t.run('load', '02:00', '02:10');
  await t.run('report', '03:00', '03:10');
  await t.run('weekly', '04:00', '04:10');
  expect(await t.pipeline()).toMatchObject({
    nextUpdate: iso(DAY_TWO('02:00')),
    expectedAt: iso(DAY_TWO('03:10')),
  });
});

it('forecasts a pipeline that we run from its own schedule', async () => {
  const t = await watch(
    config({ ...chain, run: true, schedule: '0 9 * * *' }, [{ match: '*', launch: { command: ['true'] } }]),
  );
  await t.run('load', '02:00', '02:20');
  await t.run('report', '02:20', '02:30');
  expect(await t.pipeline()).toMatchObject({ nextUpdate: iso('09:00'), expectedAt: iso('09:30') });
});

describe('a deadline', () => {
  it('is warned of as soon as the forecast passes it, with the bottleneck', async () => {
    const t = await watch(config({ ...chain, deadline: '0 4 * * *' }, [{ ...daily[0], finishWithin: '5h' }]));
    await t.run('load', '02:00', '02:30');
    await t.run('report', '02:30', '03:00');
    await t.at(DAY_TWO('02:00'), started('load'));
    expect(await t.pipeline()).toMatchObject({ expectedAt: iso(DAY_TWO('03:00')), atRisk: false });
    await t.at(DAY_TWO('04:10'), succeeded('load'));
    await t.run('report', DAY_TWO('04:10'), DAY_TWO('04:40'));
    const { notifications } = await t.outcome();
    expect(notifications.map(({ at, kind, reason }) => `${at.slice(11, 16)} ${kind} ${reason}`)).toEqual([
      '03:30 opened DEADLINE_AT_RISK',
      '04:00 updated DEADLINE_MISSED',
      '04:40 resolved DEADLINE_MISSED',
    ]);
    expect(notifications[0].message).toContain('The bottleneck is load');
  });
});
