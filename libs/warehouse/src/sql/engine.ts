import type { Outcome } from '@batchwatch/contracts';
import type { DashboardName } from '../dashboards.ts';
import type { TableName } from '../tables.ts';

const SHORT_RESULT = 2000;

/** What the two kinds of SQL spell differently. Each instance collects the parameters of one statement. */
export interface Dialect {
  table(name: TableName | DashboardName): string;
  /** A parameter that holds this text. */
  text(value: string): string;
  /** A constant timestamp. */
  time(milliseconds: number): string;
  /** A timestamp expression as milliseconds since the epoch. */
  millis(timestamp: string): string;
  /** A subquery that gives these rows, of which there is at least one. Numbers are integers. */
  rows(rows: Record<string, string | number>[]): string;
  /** A condition that lets a scan skip what a join on `column` would drop anyway. */
  narrow(column: string, values: string[]): string;
}

/** Writes a statement. Users' text enters it only through the dialect. */
export type Query = (sql: Dialect) => string;

/** One of the user's own tables. */
export interface OutcomeSource {
  status: Outcome;
  /** Selects `campaign_id`, `run_id` and `contact_id` as text and `event_time` as a timestamp, for runs that began at `from` or later. */
  select(sql: Dialect, from: number): string;
}

/** Runs queries. Results hold text, numbers, booleans and nulls only. */
export interface Engine {
  /** Whether a table's rows lie in the order of its `clusterBy`. Otherwise they lie as they arrived. */
  readonly isClustered: boolean;
  /** The user's own tables, as far as they have rows to read now. */
  outcomeSources(): Promise<OutcomeSource[]>;
  all<Row>(query: Query): Promise<Row[]>;
  /** A result of any size, in chunks. */
  stream<Row>(query: Query): AsyncIterable<Row[]>;
}

/** The result of a query for a page of this size, or for everything. A short one is spared the cost of a stream. */
export async function* pageOf<Row>(
  engine: Engine,
  limit: number | undefined,
  query: Query,
): AsyncGenerator<Row[]> {
  if (limit === undefined || limit > SHORT_RESULT) yield* engine.stream<Row>(query);
  else yield* [await engine.all<Row>(query)].filter((rows) => rows.length > 0);
}
