export const MAX_LINE_BYTES = 2 ** 20;
export const TOO_LONG = 'longer than 1 MB, the limit for one event';

export const isTooLong = (text: string): boolean =>
  text.length > MAX_LINE_BYTES / 3 && Buffer.byteLength(text) > MAX_LINE_BYTES;

/** One event's worth of input, not yet read: JSON text, a row of a table, or why it is neither. */
export type Entry = { line: number } & (
  { json: string } | { row: Record<string, string> } | { error: string }
);

/** Cuts text, which arrives in chunks, into entries. */
export interface Splitter {
  push(text: string): Entry[];
  end(): Entry[];
}

/** Adds to unfinished text only while that is within the limit, so that an endless line takes no memory. */
export const extend = (unfinished: string, text: string): string =>
  unfinished.length > MAX_LINE_BYTES ? unfinished : unfinished + text;

/** A splitter for formats that go by lines. */
export abstract class LineSplitter implements Splitter {
  #unfinished = '';
  #linesRead = 0;

  protected abstract read(lines: string[], firstLine: number): Entry[];

  push(text: string): Entry[] {
    const lines = text.split('\n');
    lines[0] = extend(this.#unfinished, lines[0] ?? '');
    this.#unfinished = lines.pop() ?? '';
    const firstLine = this.#linesRead + 1;
    this.#linesRead += lines.length;
    return this.read(lines, firstLine);
  }

  end(): Entry[] {
    return this.push('\n');
  }
}

export class NdjsonSplitter extends LineSplitter {
  protected read(lines: string[], firstLine: number): Entry[] {
    const entries: Entry[] = [];
    let line = firstLine;
    for (const text of lines) {
      // A byte order mark counts as space, since files that were joined have them anywhere.
      const json = text.trim();
      if (isTooLong(text)) entries.push({ line, error: TOO_LONG });
      else if (json !== '') entries.push({ line, json });
      line++;
    }
    return entries;
  }
}
