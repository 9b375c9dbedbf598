import { MINUTE } from '@batchwatch/clock';
import { readEvent } from '@batchwatch/intake';
import { startReceiver } from '@batchwatch/testing';
import { describe, expect, onTestFinished, test } from 'vitest';
import { composing } from '../composer/composer.fixture.ts';
import { action, failed, started, succeeded } from '../timelines/task-events.fixture.ts';
import { time, timeline } from '../timelines/timeline.fixture.ts';

const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));
const minute = (index) => new Date(time('01:00') + index * MINUTE).toISOString();

describe.each([
  ['at the limit', 0],
  ['one past the limit', 1],
])('%s', (_edge, past) => {
  test("an event keeps its message's end, its failed jobs and its first datasets", () => {
    const names = times(200 + past, (index) => `${index}`.padEnd(1024 + past, '.'));
    const jobs = names.map((_, index) => ({ name: index, status: index === 199 + past ? 'failed' : 'ok' }));
    const event = readEvent(failed('a', { message: 'the end'.padStart(10_000 + past), jobs, inputs: names }));
    expect(event.message).toBe((past ? '…' : ' ') + 'the end'.padStart(9999));
    expect(event.jobs).toHaveLength(200);
    expect(event.jobs).toContainEqual({ name: `${199 + past}`, status: 'FAILED' });
    expect(event.inputs).toEqual(names.slice(0, 200).map((name) => name.slice(0, 1024)));
  });

  test('a run shows 60 stages, and counts the contacts of all', async () => {
    const t = await timeline();
    const entry = (index) => ({ campaignId: 'c', runId: 'r', contactId: index, source: `s${index}` });
    await t.at('09:01', times(60 + past, entry));
    const [{ stages, missing }] = (await t.outcome()).batchRuns;
    expect([Object.keys(stages).length, missing]).toEqual([60, 60 + past]);
  });

  test('a task has 1,000 open runs', async () => {
    const t = await timeline();
    await t.at(
      '09:01',
      times(1000 + past, (runId) => started('a', { runId })),
    );
    await t.at(
      '09:02',
      times(999, (runId) => succeeded('a', { runId: runId + 1 + past })),
    );
    expect((await t.task('a')).running.map(({ runId }) => runId)).toEqual([`${past}`]);
  });

  test('the last 20 ended runs can be retracted', async () => {
    const t = await timeline();
    const later = times(19 + past, (runId) => failed('a', { runId, eventTime: minute(runId + 1) }));
    await t.at('09:01', succeeded('a', { runId: 'first', eventTime: minute(0) }), later);
    await t.at('09:02', action('retract', 'a', { runId: 'first' }));
    expect(await t.task('a')).toMatchObject({ lastSuccessAt: past ? minute(0) : null });
  });

  test('a dataset links 50 writers', async () => {
    const t = await timeline();
    const writers = times(50 + past, (index) => succeeded(`w${index}`, { outputs: ['log'] }));
    await t.at('09:01', writers, succeeded('reader', { inputs: ['log'] }));
    await t.at('09:10');
    expect((await t.outcome()).pipelines).toHaveLength(past ? 0 : 1);
  });

  test('100 launched runs wait', async () => {
    const receiver = await startReceiver();
    onTestFinished(() => receiver.close());
    const { send, clock, runs } = await composing({
      tasks: [{ name: 'a', launch: { http: { url: receiver.url } } }],
      pipelines: [{ name: 'etl', run: true, composed: 'a', overlap: 'queue' }],
    });
    await Promise.all(
      times(101 + past, (index) => send({ type: 'launch', pipeline: 'etl', runId: `r${index}` })),
    );
    await clock.settle();
    const statuses = (await runs()).map(({ status }) => status).sort();
    expect(statuses).toEqual([...times(100, () => 'queued'), 'running', ...times(past, () => 'skipped')]);
  });
});
