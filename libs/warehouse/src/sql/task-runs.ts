import { isoTime } from '@batchwatch/clock';
import type { Job, RunStatus, TaskRunChange } from '@batchwatch/contracts';
import { type Row, columnsOf } from '../tables.ts';
import type { HistoryPage, PastRun } from '../warehouse.ts';
import { type Dialect, type Engine, pageOf } from './engine.ts';

/** Most runs have one row, and a few have more. */
const ROWS_PER_RUN = 2;

export const taskRunRow = ({
  task,
  attempt,
  version,
  at,
  changedAt,
  run,
}: TaskRunChange): Row<'task_runs'> => ({
  task,
  attempt,
  version,
  first_event_at: at,
  changed_at: changedAt,
  run_id: run.runId,
  status: run.status,
  started_at: run.startedAt ?? null,
  ended_at: run.endedAt ?? null,
  duration_ms: run.durationMs ?? null,
  exit_code: run.exitCode ?? null,
  exit_status: run.exitStatus ?? null,
  message: run.message ?? null,
  jobs: run.jobs ? JSON.stringify(run.jobs) : null,
  row_count: run.rows ?? null,
  data_from: run.dataFrom ?? null,
  data_until: run.dataUntil ?? null,
});

const pastRunOf = (row: Row<'task_runs'>): PastRun => ({
  place: { at: row.first_event_at, attempt: row.attempt },
  run: {
    runId: row.run_id,
    status: row.status as RunStatus,
    startedAt: isoTime(row.started_at),
    endedAt: isoTime(row.ended_at),
    durationMs: row.duration_ms,
    exitCode: row.exit_code,
    exitStatus: row.exit_status,
    message: row.message,
    jobs: row.jobs === null ? null : (JSON.parse(row.jobs) as Job[]),
    rows: row.row_count,
    dataFrom: isoTime(row.data_from),
    dataUntil: isoTime(row.data_until),
  },
});

export async function* taskRuns(
  engine: Engine,
  names: string[],
  page: HistoryPage = {},
): AsyncGenerator<PastRun[]> {
  if (names.length === 0) return;
  const recent = engine.isClustered ? undefined : await recentPage(engine, names, page);
  const chunks = recent
    ? [recent]
    : pageOf<Row<'task_runs'>>(engine, page.limit, (sql) => historyQuery(sql, names, page));
  for await (const rows of chunks) yield rows.map(pastRunOf);
}

/**
 * Reading whole rows costs thirty times as much as reading their times, which tell how far back a page can reach.
 * Undefined if the page was not filled that way.
 */
async function recentPage(
  engine: Engine,
  names: string[],
  page: HistoryPage,
): Promise<Row<'task_runs'>[] | undefined> {
  const { limit } = page;
  if (!limit) return undefined;
  const rowCount = ROWS_PER_RUN * Math.trunc(limit);
  const [reach] = await engine.all<{ first_at: number; changed_at: number }>(
    (sql) => `
      SELECT ${sql.millis('MIN(first_event_at)')} AS first_at, ${sql.millis('MIN(changed_at)')} AS changed_at
      FROM (
        SELECT first_event_at, changed_at FROM ${sql.table('task_runs')}
        WHERE ${ofTask(sql, names)} AND ${onPage(sql, page)}
        ORDER BY first_event_at DESC LIMIT ${rowCount}
      ) AS latest
      HAVING COUNT(*) = ${rowCount}`,
  );
  if (!reach) return undefined;
  const rows = await engine.all<Row<'task_runs'>>((sql) =>
    historyQuery(sql, names, page, Math.min(reach.first_at, reach.changed_at)),
  );
  return (rows[limit - 1]?.first_event_at ?? 0) > reach.first_at ? rows : undefined;
}

const ofTask = (sql: Dialect, names: string[]): string =>
  `task IN (${names.map((name) => sql.text(name)).join(', ')})`;

const onPage = (sql: Dialect, { after }: HistoryPage): string =>
  after
    ? `(first_event_at < ${sql.time(after.at)}
      OR (first_event_at = ${sql.time(after.at)} AND attempt < ${sql.text(after.attempt)}))`
    : 'TRUE';

/**
 * Under one name the highest version wins, and of two changes in one version, the one made by hand.
 * Each name counts its own versions, so between names the later change wins, unless it is a remnant (version 0).
 * A late start moves a run in time, so the page is cut only once the winners are known.
 */
function historyQuery(sql: Dialect, names: string[], page: HistoryPage, changedFrom?: number): string {
  const columns = columnsOf('task_runs').map(({ name, type }) =>
    type === 'time' ? `${sql.millis(name)} AS ${name}` : name,
  );
  return `
    SELECT ${columns.join(', ')}
    FROM (
      SELECT * FROM (
        SELECT * FROM ${sql.table('task_runs')}
        WHERE ${ofTask(sql, names)} ${changedFrom ? `AND changed_at >= ${sql.time(changedFrom)}` : ''}
        QUALIFY ROW_NUMBER() OVER (
          PARTITION BY attempt, task ORDER BY version DESC, status = 'RETRACTED' DESC, status = 'CLOSED' DESC
        ) = 1
      ) AS under_each_name
      WHERE TRUE
      QUALIFY ROW_NUMBER() OVER (PARTITION BY attempt ORDER BY version > 0 DESC, changed_at DESC, version DESC) = 1
    ) AS winners
    WHERE ${onPage(sql, page)}
    ORDER BY first_event_at DESC, attempt DESC
    ${page.limit === undefined ? '' : `LIMIT ${Math.trunc(page.limit)}`}`;
}
