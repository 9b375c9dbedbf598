import { InputError } from '@batchwatch/contracts';
import { HEAD_LENGTH, splitterFor } from './format.ts';
import { type Entry, NdjsonSplitter, type Splitter } from './lines.ts';
import { readEntry, type ReadLine } from './read-entry.ts';
import { TooLargeError } from './refusal.ts';
import { type Input, type Metering, textOf } from './text.ts';

interface ReadOptions extends Metering {
  /** Skips telling the format from the content. */
  format?: 'ndjson';
}

async function* split(input: Input, { format, ...metering }: ReadOptions): AsyncIterable<Entry[]> {
  let splitter: Splitter | undefined = format && new NdjsonSplitter();
  let head = '';
  for await (const text of textOf(input, metering)) {
    if (splitter) yield splitter.push(text);
    else {
      head += text;
      const isAll = head.length >= HEAD_LENGTH;
      if (isAll || text.includes('\n')) splitter = splitterFor(head, isAll);
      if (splitter) yield splitter.push(head);
    }
  }
  if (!splitter) yield (splitter = splitterFor(head, true)).push(head);
  yield splitter.end();
}

/** Cuts JSON, NDJSON or CSV, gzip or not, into the entries that each hold one event. */
export async function* readEntries(input: Input, options: ReadOptions = {}): AsyncIterable<Entry[]> {
  let line = 0;
  try {
    for await (const entries of split(input, options)) {
      line = entries.at(-1)?.line ?? line;
      if (entries.length > 0) yield entries;
    }
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException;
    if (code?.startsWith('Z_')) {
      yield [
        { line: line + 1, error: `the gzip data is damaged (${message}), so nothing from here on was read` },
      ];
    } else if (error instanceof InputError && !(error instanceof TooLargeError)) {
      yield [{ line: line + 1, error: message }];
    } else throw error;
  }
}

/** Streams the events of JSON, NDJSON or CSV, gzip or not, in chunks. A bad line never blocks the others. */
export async function* readEvents(input: Input, options?: ReadOptions): AsyncIterable<ReadLine[]> {
  for await (const entries of readEntries(input, options)) yield entries.map(readEntry);
}
