import { SECOND } from '@batchwatch/clock';
import { FORMAT_VERSION, type RecordPack, refuseNewerFormat, chunksOf } from '@batchwatch/contracts';
import { DASHBOARD_NAMES, viewQuery } from '../dashboards.ts';
import type { WarehouseOptions } from '../open.ts';
import { listOutcomeTables } from '../sql/outcome-tables.ts';
import { readsOn } from '../sql/reads.ts';
import { TABLE_NAMES, type TableName, columnsOf } from '../tables.ts';
import type { Warehouse } from '../warehouse.ts';
import { TYPES, byColumn, insertInto } from './columns.ts';
import { Database } from './database.ts';
import { jsonRows, statementOf, viewDialect } from './dialect.ts';
import { outcomeFiles } from './outcome-files.ts';
import { upkeepOf } from './upkeep.ts';

const ROWS_PER_STATEMENT = 100_000;

const INSERT_PACKS = `
  INSERT INTO batch_run_log (campaign_id, run_id, contact_id, source, status, event_time, time_given, received_at)
  SELECT campaignId, runId, unnest(contactIds), source, status, epoch_ms(firstTime + unnest(eventTimes)), timeGiven,
    epoch_ms(receivedAt)
  FROM ${jsonRows('$1', {
    campaignId: 'TEXT',
    runId: 'TEXT',
    source: 'TEXT',
    status: 'TEXT',
    timeGiven: 'BOOLEAN',
    receivedAt: 'BIGINT',
    contactIds: ['TEXT'],
    firstTime: 'BIGINT',
    eventTimes: ['BIGINT'],
  })}`;

export async function openDuckDb({
  folder,
  scratch = false,
  recountEvery = SECOND,
  outcomes,
}: WarehouseOptions): Promise<Warehouse> {
  const database = await Database.open(folder, scratch);
  try {
    await provision(database, folder);
  } catch (error) {
    await database.close();
    throw error;
  }
  const tables = listOutcomeTables(outcomes);
  return {
    shared: false,
    pace: { spacing: 0, recountEvery },
    provision: () => provision(database, folder),
    async appendRecords(packs) {
      for (const chunk of chunksOf(packs, ROWS_PER_STATEMENT, (pack) => pack.contactIds.length)) {
        await database.write(INSERT_PACKS, [JSON.stringify(chunk.map(withRelativeTimes))]);
      }
    },
    append: async (table, rows) => database.write(insertInto(table), byColumn(table, rows)),
    ...readsOn({
      isClustered: false,
      outcomeSources: async () =>
        (await Promise.all(tables.map((table) => outcomeFiles(database, table)))).flat(),
      all: (query) => database.all(statementOf(query)),
      stream: (query) => database.stream(statementOf(query)),
    }),
    ...upkeepOf(database),
    close: () => database.close(),
  };
}

async function provision(database: Database, folder: string): Promise<void> {
  await database.write(`CREATE TABLE IF NOT EXISTS batchwatch_format AS SELECT ${FORMAT_VERSION} AS version`);
  const [stamp] = await database.all<{ version: number }>({ text: 'FROM batchwatch_format', values: [] });
  refuseNewerFormat(stamp!.version, folder);
  for (const table of TABLE_NAMES) await database.write(createTable(table));
  for (const view of DASHBOARD_NAMES)
    await database.write(`CREATE OR REPLACE VIEW ${view} AS ${viewQuery(view, viewDialect)}`);
}

function createTable(table: TableName): string {
  const columns = columnsOf(table).map(({ name, type, nullable }) => {
    // Compressing contact ids would take a quarter of an append's time and slow every count.
    const compression = name === 'contact_id' ? 'USING COMPRESSION uncompressed' : '';
    return `"${name}" ${TYPES[type]} ${nullable ? '' : 'NOT NULL'} ${compression}`;
  });
  return `CREATE TABLE IF NOT EXISTS ${table} (${columns.join(', ')})`;
}

/** Small integers take half as long to write as JSON, and that is the main thread's whole cost of an append. */
function withRelativeTimes(pack: RecordPack): RecordPack & { firstTime: number } {
  const firstTime = pack.eventTimes[0] ?? 0;
  return { ...pack, firstTime, eventTimes: pack.eventTimes.map((time) => time - firstTime) };
}
