import { MINUTE, SECOND } from '@batchwatch/clock';
import type { OutcomeTables } from '@batchwatch/config';
import type { RecordPack } from '@batchwatch/contracts';
import type { BigQuerySettings } from '../open.ts';
import type { Query } from '../sql/engine.ts';
import { listOutcomeTables } from '../sql/outcome-tables.ts';
import { readsOn } from '../sql/reads.ts';
import { type Row, TABLE_NAMES, type TableName } from '../tables.ts';
import type { Warehouse } from '../warehouse.ts';
import { clientsFor } from './clients.ts';
import { withDeadline } from './deadline.ts';
import { outcomeSource, statementOf, viewDialect } from './dialect.ts';
import { provision } from './provision.ts';
import { queryPages } from './queries.ts';
import { TableWriter } from './table-writer.ts';
import { upkeepOf } from './upkeep.ts';

export function openBigQuery(settings: BigQuerySettings, outcomes?: OutcomeTables): Warehouse {
  const { projectId, dataset, recountEvery } = settings;
  const sources = listOutcomeTables(outcomes).map((table) => outcomeSource(table, projectId));
  const { rest, newWriter } = clientsFor(settings);
  const datasetPath = `projects/${projectId}/datasets/${dataset}`;
  const writers = new Map(
    TABLE_NAMES.map((table) => [table, new TableWriter(newWriter, datasetPath, table)]),
  );
  const writerOf = (table: TableName): TableWriter => writers.get(table)!;
  const stream = <Result>(query: Query): AsyncGenerator<Result[]> =>
    queryPages(rest, statementOf(query, settings));

  return {
    shared: true,
    pace: { spacing: Math.min(5 * SECOND, recountEvery), recountEvery },
    provision: () =>
      withDeadline(2 * MINUTE, 'set up the tables', provision(rest.dataset(dataset), viewDialect(settings))),
    appendRecords: (packs) => writerOf('batch_run_log').append(logRows(packs)),
    append: (table, rows) => writerOf(table).append(rows),
    ...readsOn({
      isClustered: true,
      outcomeSources: () => Promise.resolve(sources),
      stream,
      async all<Result>(query: Query) {
        const pages: Result[][] = [];
        for await (const page of stream<Result>(query)) pages.push(page);
        return pages.flat();
      },
    }),
    ...upkeepOf(rest.dataset(dataset)),
    async close() {
      await Promise.all([...writers.values()].map((writer) => writer.close()));
    },
  };
}

function* logRows(packs: RecordPack[]): Generator<Row<'batch_run_log'>> {
  for (const pack of packs) {
    for (const [index, contactId] of pack.contactIds.entries()) {
      yield {
        campaign_id: pack.campaignId,
        run_id: pack.runId,
        contact_id: contactId,
        source: pack.source,
        status: pack.status,
        event_time: pack.eventTimes[index]!,
        time_given: pack.timeGiven,
        received_at: pack.receivedAt,
      };
    }
  }
}
