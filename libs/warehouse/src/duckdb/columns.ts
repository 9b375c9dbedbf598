import { chunksOf } from '@batchwatch/contracts';
import { type Row, type TableName, columnsOf } from '../tables.ts';

export const TYPES = { text: 'TEXT', integer: 'BIGINT', boolean: 'BOOLEAN', time: 'TIMESTAMP' };

/** Rows that become text this soon cost the garbage collector nothing. */
const ROWS_IN_HAND = 500;

/** A JSON list for each column. Without keys, it takes a third of the time to write and to read. */
export function byColumn<Table extends TableName>(table: Table, rows: Iterable<Row<Table>>): string[] {
  const columns = columnsOf(table).map(({ name }) => ({ name, pieces: [] as string[], isEmpty: true }));
  for (const chunk of chunksOf(rows, ROWS_IN_HAND)) {
    for (const column of columns) {
      const values = chunk.map((row) => row[column.name as never]);
      column.isEmpty &&= values.every((value) => value === null);
      column.pieces.push(JSON.stringify(values).slice(1, -1));
    }
  }
  // DuckDB fills a short list up with nulls.
  return columns.map(({ pieces, isEmpty }) => (isEmpty ? '[]' : `[${pieces.join(',')}]`));
}

export function insertInto(table: TableName): string {
  const columns = columnsOf(table).map(({ name, type }, index) => {
    const values = `unnest(from_json($${index + 1}, '["${TYPES[type === 'time' ? 'integer' : type]}"]'))`;
    return `${type === 'time' ? `epoch_ms(${values})` : values} AS "${name}"`;
  });
  return `INSERT INTO ${table} BY NAME SELECT ${columns.join(', ')}`;
}
