import { isoTime } from '@batchwatch/clock';
import type { RunDetails, TaskRun, TaskRunChange } from '@batchwatch/contracts';
import { expect, it } from 'vitest';
import { taskRunRow } from '../sql/task-runs.ts';
import type { HistoryPage, Warehouse } from '../warehouse.ts';
import { T0, collect } from './fixtures.ts';

const BARE: Omit<TaskRun, 'runId'> = {
  status: 'SUCCEEDED',
  startedAt: null,
  endedAt: null,
  durationMs: null,
  exitCode: null,
  exitStatus: null,
  message: null,
  jobs: null,
  rows: null,
  dataFrom: null,
  dataUntil: null,
};

const change = (
  task: string,
  attempt: string,
  place: Partial<TaskRunChange> = {},
  run: Partial<RunDetails> = {},
): TaskRunChange => ({
  task,
  attempt,
  version: 1,
  at: T0,
  changedAt: T0,
  ...place,
  run: { runId: attempt, status: 'SUCCEEDED', ...run },
});

export function taskHistoryContract(warehouse: () => Warehouse): void {
  const append = (...changes: TaskRunChange[]): Promise<void> =>
    warehouse().append('task_runs', changes.map(taskRunRow));
  const history = async (names: string[], page?: HistoryPage): Promise<string[]> =>
    (await collect(warehouse().taskRuns(names, page))).map(({ run }) => `${run.runId} ${run.status}`);

  it("gives back a task's run as it was stored", async () => {
    const name = `o'brien/$1 "@p0"`;
    const full = change(
      name,
      'full',
      { at: T0 + 1 },
      {
        startedAt: T0,
        endedAt: T0 + 1500,
        durationMs: 1500,
        exitCode: -1,
        exitStatus: 'NOOP',
        message: 'É😀\n\\',
        jobs: [{ name: 'load', status: 'FAILED', instance: '7' }],
        rows: 2 ** 40,
        dataFrom: 0,
        dataUntil: T0,
      },
    );
    const bare = change(name, 'bare');
    await append(bare, full);
    expect((await collect(warehouse().taskRuns([name]))).map(({ run }) => run)).toEqual([
      {
        ...full.run,
        startedAt: isoTime(T0),
        endedAt: isoTime(T0 + 1500),
        dataFrom: isoTime(0),
        dataUntil: isoTime(T0),
      },
      { ...BARE, ...bare.run },
    ]);
  });

  it('pages through runs newest first, each in its highest version', async () => {
    await append(
      change('paged', 'moved', { version: 3, at: T0 - 1 }, { status: 'CLOSED' }),
      change('paged', 'moved', { version: 2, at: T0 + 5, changedAt: T0 + 9 }),
      change('paged', 'a'),
      change('paged', 'a'),
      change('paged', 'b'),
      change('paged', 'b', {}, { status: 'RETRACTED' }),
      change('paged-not', 'c'),
    );
    expect(await history(['paged'])).toEqual(['b RETRACTED', 'a SUCCEEDED', 'moved CLOSED']);
    const [first] = await collect(warehouse().taskRuns(['paged'], { limit: 1 }));
    expect(await history(['paged'], { after: first?.place, limit: 1 })).toEqual(['a SUCCEEDED']);
    expect(await history(['paged'], { after: { at: T0, attempt: 'a' } })).toEqual(['moved CLOSED']);
  });

  it('gives the same runs page by page as at once, however late they were changed', async () => {
    const runs = Array.from({ length: 24 }, (_, index) => {
      const [attempt, at] = [`r${index}`, T0 + 10 * index];
      const first = change('long', attempt, { at, changedAt: at + 1 });
      const moved = change(
        'long',
        attempt,
        { version: 2, at: at - 75, changedAt: at + 30 },
        { status: 'CLOSED' },
      );
      const remnant = change(
        'long',
        attempt,
        { version: 0, at: at + 1, changedAt: T0 + 999 },
        { status: 'GIVEN_UP' },
      );
      return [
        first,
        ...(index % 5 === 3 ? [moved] : []),
        ...(index % 7 === 2 ? [remnant, remnant, remnant] : []),
      ];
    });
    await append(...runs.flat());
    const all = await collect(warehouse().taskRuns(['long']));
    expect(all).toHaveLength(24);
    for (let start = 0; start < all.length; start += 3) {
      const page = { after: all[start - 1]?.place, limit: 3 };
      expect(await collect(warehouse().taskRuns(['long'], page))).toEqual(all.slice(start, start + 3));
    }
  });

  it('follows a task through a change of name', async () => {
    await append(
      change('former', 'a', { version: 50 }),
      change('former', 'b', { version: 51 }),
      change('present', 'a', { version: 0, changedAt: T0 + 1 }, { status: 'GIVEN_UP' }),
      change('present', 'b', { version: 2, changedAt: T0 + 1 }, { status: 'RETRACTED' }),
    );
    expect(await history(['present', 'former'])).toEqual(['b RETRACTED', 'a SUCCEEDED']);
  });
}
