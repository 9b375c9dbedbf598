import { InputError } from '@batchwatch/contracts';
import { headerDelimiter } from './csv-header.ts';
import { CsvSplitter } from './csv-splitter.ts';
import { fieldNamed } from './fields.ts';
import { JsonSplitter } from './json-splitter.ts';
import { MAX_LINE_BYTES, NdjsonSplitter, type Splitter } from './lines.ts';

/** The format must show within this much of the start. It leaves room for a first line that is too long. */
export const HEAD_LENGTH = 2 * MAX_LINE_BYTES;
const HEAD_LINES = 100;

function isObject(line: string): boolean {
  try {
    return line.startsWith('{') && Boolean(JSON.parse(line));
  } catch {
    return false;
  }
}

function firstLines(text: string): string[] {
  const lines: string[] = [];
  for (const [line] of text.matchAll(/[^\n]+/g)) {
    if (line.trim() !== '' && lines.push(line) === HEAD_LINES) break;
  }
  return lines;
}

/**
 * Tells the format from the start of the text. It answers at the first line that settles the matter, so that
 * a slow pipe is not held up, and gives undefined until then. `isAll` says that no more will be shown.
 */
export function splitterFor(head: string, isAll: true): Splitter;
export function splitterFor(head: string, isAll: boolean): Splitter | undefined;
export function splitterFor(head: string, isAll: boolean): Splitter | undefined {
  const lines = firstLines(head.slice(0, isAll ? HEAD_LENGTH : head.lastIndexOf('\n', HEAD_LENGTH) + 1));
  const first = lines[0]?.trim() ?? '';
  const second = lines[1] ?? '';
  const opensArray = /^\[(?!\s*\[)/.test(first);
  const opensJson = /^(?:\[\s*)?\{/.test(first);
  if (isObject(first)) return new NdjsonSplitter();
  if (first === '[' || (opensArray && opensJson && first.endsWith(','))) return new JsonSplitter();
  if (first === '{' && /^\s+"/.test(second)) return new JsonSplitter();

  for (const line of lines) {
    if (isObject(line)) return new NdjsonSplitter();
    const delimiter = !opensJson && headerDelimiter(line);
    if (!delimiter) continue;
    if (!head.includes('\n') && !line.replaceAll('"', '').split(delimiter).every(fieldNamed))
      throw new InputError(
        'this CSV has no line ends, and so no rows. With curl, use --data-binary and not -d',
      );
    return new CsvSplitter(delimiter);
  }
  if (!isAll && lines.length < HEAD_LINES) return undefined;

  if (opensArray || (opensJson && /^\s*[^\s{]/.test(second))) return new JsonSplitter();
  // `curl -d` takes the line ends out of NDJSON.
  if (opensJson && second === '' && first.includes('}{')) return new JsonSplitter();
  if (!opensJson && (second === '[' || second === '{')) return new JsonSplitter();
  if (lines.some((line) => line.trimStart().startsWith('{'))) return new NdjsonSplitter();
  if (lines.some((line) => line.includes('\0'))) {
    throw new InputError('this is not UTF-8 text. Save it as UTF-8, in JSON, NDJSON or CSV');
  }
  if (/[,;\t]/.test(first) && !first.startsWith('[')) {
    throw new InputError(
      'no header row was found in the first 100 lines. CSV needs one, such as campaignId,runId,contactId,source,status',
    );
  }
  return new NdjsonSplitter();
}
