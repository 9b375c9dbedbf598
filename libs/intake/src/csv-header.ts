import { type Field, fieldNamed, meaningOf } from './fields.ts';
import type { Entry } from './lines.ts';
import { shown } from './refusal.ts';

const DELIMITERS = [',', ';', '\t', '|'];
const IDS: Field[] = ['campaignId', 'runId', 'contactId'];

/** How a spreadsheet shows a long number after it has dropped the last digits. */
const ROUNDED = /^\d(?:[.,]\d+)?E\+\d+$/i;
/** How pandas writes the whole numbers of a column that has an empty cell. */
const WHOLE_FLOAT = /^(?:0|[1-9]\d*)\.0$/;

/** How databases export a cell without a value. */
const isNull = (cell: string): boolean => cell === 'NULL' || cell === '\\N';

const isRounded = (id: string): boolean =>
  ROUNDED.test(id) || (WHOLE_FLOAT.test(id) && !Number.isSafeInteger(Number(id)));

/** The delimiter by which this line is a header: a row that names two of our fields or more. */
export function headerDelimiter(line: string): string | undefined {
  const bare = line.replaceAll('"', '');
  return DELIMITERS.find((delimiter) => bare.split(delimiter).filter(fieldNamed).length >= 2);
}

/** Spares nearly every row the test below. */
export const MAY_BE_HEADER = /(?:campaign[\s_-]*id|status)["\s]*(?:[,;\t|]|$)/i;

/** Below the first header, a row is one only if it names the columns that an event needs. */
export function isNextHeader(cells: string[]): boolean {
  const fields = cells.flatMap((cell) => fieldNamed(cell) ?? []);
  const has = (field: Field): boolean => fields.includes(field);
  return (has('campaignId') && fields.length >= 2) || (has('task') && has('status'));
}

/** Gives the cells of a row their names. */
export class Header {
  readonly width: number;
  readonly #columns: { index: number; key: string; isId: boolean }[];
  readonly #repeated: string | undefined;

  constructor(cells: string[]) {
    this.width = cells.length;
    const missed = new Set<Field>();
    this.#columns = cells.flatMap((cell, index) => {
      const { field, near } = meaningOf(cell);
      const isFirstMiss = near && missed.size < missed.add(near).size;
      return field || isFirstMiss ? [{ index, key: field ?? cell, isId: IDS.includes(field as Field) }] : [];
    });
    const seen = new Set<string>();
    this.#repeated = this.#columns.find(({ key }) => seen.size === seen.add(key).size)?.key;
  }

  /** Nothing for an empty row. */
  entry(cells: string[], line: number): Entry | undefined {
    if (cells.every((cell) => cell === '')) return undefined;
    if (this.#repeated) return { line, error: `the header has two columns for ${this.#repeated}. Keep one` };
    const misfit = (fix: string): Entry => ({
      line,
      error: `the row has ${cells.length} cells and the header has ${this.width}. ${fix}`,
    });
    if (cells.length > this.width && cells.slice(this.width).some(Boolean)) {
      return misfit('Put quotes around a value that holds the separator');
    }
    const row: Record<string, string> = {};
    for (const { index, key, isId } of this.#columns) {
      const cell = isNull(cells[index] ?? '') ? '' : cells[index];
      // People leave off the empty cells at the end of a row, but a row that stops before its ids was cut.
      if (
        cell === undefined &&
        isId &&
        !(row.task && !row.campaignId) &&
        !(key === 'contactId' && row.expected)
      )
        return misfit(`It stops before ${key}`);
      if (isId && cell && isRounded(cell)) {
        return {
          line,
          error: `${key}: ${shown(cell)} was rounded by a spreadsheet. Format the column as text and export again`,
        };
      }
      row[key] = isId && cell && WHOLE_FLOAT.test(cell) ? cell.slice(0, -2) : (cell ?? '');
    }
    return { line, row };
  }
}
