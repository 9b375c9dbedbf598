import { parse } from 'csv-parse/sync';
import { Header, headerDelimiter, isNextHeader, MAY_BE_HEADER } from './csv-header.ts';
import { readEntry } from './read-entry.ts';
import { type Entry, isTooLong, LineSplitter, MAX_LINE_BYTES, TOO_LONG } from './lines.ts';

const MAX_LINES_IN_ROW = 1000;
const BAD_QUOTE =
  'a quote is not closed at the end of its cell. Close it, and write a quote inside a cell as ""';

const TOO_MANY_LINES = `the row has more than 1,000 lines, or ${BAD_QUOTE}`;

type Row = { line: number; text: string; header?: Header };
type Refusal = { line: number; error: string };

/**
 * A CSV parser that meets an unclosed quote takes all that follows for one cell. So the rows are marked out
 * here first, and after a bad one reading starts again on the next line.
 */
export class CsvSplitter extends LineSplitter {
  readonly #delimiter: string;
  readonly #whole: RegExp;
  readonly #padded: RegExp;
  readonly #endsInQuote: RegExp;
  #header: Header | undefined;
  /** The lines of a row whose quoted cell is still open. */
  #open: Row[] = [];
  #openLength = 0;
  #rows: (Row | Refusal)[] = [];

  constructor(delimiter: string) {
    super();
    this.#delimiter = delimiter;
    const padding = `[^\\S${delimiter}]*`;
    const quoted = `${padding}"[^"]*(?:""[^"]*)*`;
    const cell = `(?:${quoted}"${padding}|(?!${padding}")[^${delimiter}]*)`;
    this.#padded = new RegExp(`${padding}("[^"]*(?:""[^"]*)*")${padding}|([^${delimiter}]+)`, 'g');
    this.#whole = new RegExp(`^(?:${cell}[${delimiter}])*${cell}$`);
    this.#endsInQuote = new RegExp(`^(?:${cell}[${delimiter}])*${quoted}$`);
  }

  protected read(lines: string[], firstLine: number): Entry[] {
    lines.forEach((text, index) => this.#take({ line: firstLine + index, text }));
    return this.#entries();
  }

  override end(): Entry[] {
    const entries = super.end();
    while (this.#open.length > 0) this.#giveUp();
    return [...entries, ...this.#entries()];
  }

  #take(next: Row, mayOpen = true): void {
    const { line, text } = next;
    const [first] = this.#open;
    if (first) return this.#continue(first, next);
    if (text === '') return;
    if (!this.#header) {
      if (headerDelimiter(text)) this.#header = new Header(this.#cells(text));
    } else if (isTooLong(text)) this.#rows.push({ line, error: TOO_LONG });
    else if (!text.includes('"') || this.#whole.test(text)) this.#add(line, text);
    else if (mayOpen && this.#endsInQuote.test(text)) [this.#open, this.#openLength] = [[next], text.length];
    else this.#rows.push({ line, error: BAD_QUOTE });
  }

  /** Files that were joined each bring their header, and their columns may differ. */
  #add(line: number, text: string): void {
    const cells = MAY_BE_HEADER.test(text) ? this.#cells(text) : undefined;
    if (cells && isNextHeader(cells)) this.#header = new Header(cells);
    else this.#rows.push({ line, text, header: this.#header });
  }

  #continue(first: Row, next: Row): void {
    this.#open.push(next);
    this.#openLength += next.text.length + 1;
    if (this.#open.length > MAX_LINES_IN_ROW) this.#giveUp(TOO_MANY_LINES);
    else if (this.#openLength > MAX_LINE_BYTES || this.#isEventItself(next)) {
      this.#giveUp();
    } else if (this.#whole.test(`"${next.text}`)) {
      this.#add(first.line, this.#open.map(({ text }) => text).join('\n'));
      this.#open = [];
    } else if (!this.#endsInQuote.test(`"${next.text}`)) this.#giveUp();
  }

  /** A line of a quoted stack trace may happen to have as many separators as a row. */
  #isEventItself({ line, text }: Row): boolean {
    const cells = text.split(this.#delimiter).map((cell) => cell.trim());
    if (text.includes('"') || cells.length !== this.#header?.width) return false;
    const entry = this.#header.entry(cells, line);
    return entry !== undefined && 'event' in readEntry(entry);
  }

  #giveUp(error = BAD_QUOTE): void {
    const [first, ...rest] = this.#open.splice(0);
    if (first) this.#rows.push({ line: first.line, error });
    // A quote that opens before the last of these would run through the same lines, and fail again.
    rest.forEach((row, index) => this.#take(row, index === rest.length - 1));
  }

  #entries(): Entry[] {
    const rows = this.#rows.splice(0);
    const quoted = rows.flatMap((row) => ('text' in row && row.text.includes('"') ? [row.text] : []));
    const parsed = this.#parse(quoted).values();
    return rows.flatMap((row) => {
      if ('error' in row) return row;
      const cells = row.text.includes('"') ? (parsed.next().value ?? []) : row.text.split(this.#delimiter);
      return (
        row.header?.entry(
          cells.map((cell) => cell.trim()),
          row.line,
        ) ?? []
      );
    });
  }

  #cells(text: string): string[] {
    const [cells = []] = this.#whole.test(text) ? this.#parse([text]) : [text.split(this.#delimiter)];
    return cells.map((cell) => cell.trim());
  }

  /** The parser's own trimming has other ideas of space than the patterns above, so it gets rows without any. */
  #parse(rows: string[]): string[][] {
    const tight = rows.map((row) => (/\s"|"\s/.test(row) ? row.replace(this.#padded, '$1$2') : row));
    return parse(tight.join('\n'), {
      delimiter: this.#delimiter,
      record_delimiter: '\n',
      relax_column_count: true,
      relax_quotes: true,
    });
  }
}
