import type { MissingContact, RecordPack, TaskRun } from '@batchwatch/contracts';
import type { DashboardName } from './dashboards.ts';
import type { HistoryTable, Row } from './tables.ts';
import type { Upkeep } from './upkeep.ts';

/** The part of the log that belongs to one batch run. */
export interface RunScope {
  campaignId: string;
  runId: string;
  /** Bounds on the time of receipt, both included. They keep a query to the run's partitions. */
  from: number;
  until: number | null;
}

export interface RunQuery extends RunScope {
  /** The stages to count, `MAX_STAGES` at most. Entries of other sources still count toward everything else. */
  sources: string[];
}

/** All counts are of distinct contacts. */
export interface RunCounts {
  /** A contact with both outcomes counts as sent. */
  sent: number;
  notSent: number;
  /** Seen at a stage, and without an outcome. */
  unanswered: number;
  /** Sent at two different times that the producer gave. */
  sentTwice: number;
  /** One number for each of the query's `sources`, in that order. */
  stages: number[];
  firstEventAt: number | null;
  lastEventAt: number | null;
}

/**
 * The part of the log that belongs to one transactional campaign. A contact may enter many times: an entry
 * is answered by any outcome dated after it, or up to a minute before it, as producers' clocks differ.
 */
export interface CampaignScope {
  campaignId: string;
  /** Counts cover what was received from this time on. Outcomes of the hour before still answer entries. */
  from: number;
  /** An unanswered entry that was received at or before this time is overdue. */
  overdueBefore: number;
  /** Entries received at or before this time are no longer owed an outcome: a person said so. */
  waivedUntil: number | null;
}

export interface CampaignCounts {
  entered: number;
  sent: number;
  notSent: number;
  /** Contacts with an unanswered entry, the overdue ones included. */
  waiting: number;
  overdue: number;
  /** The earliest receipt of any unanswered entry. */
  oldestWaitingAt: number | null;
  /** The same, among the contacts that are not overdue yet. */
  nextWaitingAt: number | null;
  /** From a contact's first entry to its first outcome, in milliseconds. */
  latency: { p50: number; p95: number; max: number } | null;
}

/** Contacts in the order of their ids. */
export interface ContactPage {
  after?: string;
  limit?: number;
}

/** Where a run stands in its task's history: `at` is the time of its first event. */
export interface HistoryPlace {
  at: number;
  attempt: string;
}

export interface HistoryPage {
  after?: HistoryPlace;
  limit?: number;
}

export interface PastRun {
  run: TaskRun;
  place: HistoryPlace;
}

/** A run's counts at one time. */
export interface ProgressPoint {
  changedAt: number;
  expected: number | null;
  sent: number;
  notSent: number;
  missing: number;
}

/** Times are ISO text. */
export type DashboardRow = Record<string, string | number | boolean | null>;

export interface Warehouse extends Upkeep {
  readonly shared: boolean;
  /** How often counting is affordable: the least gap between counts of a run, and the gap between routine ones. */
  readonly pace: { spacing: number; recountEvery: number };
  /** Creates the dataset, tables and views and stamps the format version, if that has not been done. */
  provision(): Promise<void>;
  /** Resolves once the entries are durable and can be counted. Repeats are harmless. */
  appendRecords(packs: RecordPack[]): Promise<void>;
  append<Table extends HistoryTable>(table: Table, rows: Iterable<Row<Table>>): Promise<void>;
  /** One answer for each query, in order. Many are counted at once. */
  countRuns(runs: RunQuery[]): Promise<RunCounts[]>;
  countCampaigns(campaigns: CampaignScope[]): Promise<CampaignCounts[]>;
  missingContacts(run: RunScope, page?: ContactPage): AsyncIterable<MissingContact[]>;
  overdueContacts(campaign: CampaignScope, page?: ContactPage): AsyncIterable<MissingContact[]>;
  /** Oldest first, thinned evenly to 200 points. The last is the latest. */
  runProgress(run: RunScope): Promise<ProgressPoint[]>;
  /** The runs of a task that has had these names, newest first, each attempt once and as it last was. */
  taskRuns(names: string[], page?: HistoryPage): AsyncIterable<PastRun[]>;
  /** Every stored event as a line of JSON with its `receivedAt`, in the order of receipt, in chunks. */
  events(range: { from?: number; until?: number }): AsyncIterable<string[]>;
  dashboard(view: DashboardName): AsyncIterable<DashboardRow[]>;
  close(): Promise<void>;
}

export const MAX_STAGES = 60;
