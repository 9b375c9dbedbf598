import type { DeadLetter } from '@batchwatch/contracts';
import type { Scan, Store, Stored } from '@batchwatch/store';
import { pagesOf } from './views.ts';

const KIND = 'dead-letters';
const LARGEST_RECORD = 200_000;
/** A character of a part takes three bytes at most. */
const PART_LENGTH = 60_000;
const PREVIEW_LENGTH = 10_000;

/** With `parts`, this is only a preview, and the message is in that many records of its own. */
export type Listed = DeadLetter & { parts?: number };

const partKeys = ({ id, parts = 0 }: Listed): string[] =>
  Array.from({ length: parts }, (_, index) => `${id}/${index}`);

/** Keeps dead letters of any size in small records. Parts have no index, so only letters are listed. */
export class DeadLetterStore {
  constructor(private readonly store: Store) {}

  list(scan: Pick<Scan, 'after' | 'limit'>): Promise<Stored<Listed>[]> {
    return this.store.scan(KIND, { ...scan, index: 'listedAt', reverse: true });
  }

  pages(): AsyncIterable<Stored<Listed>[]> {
    return pagesOf(this.store, KIND, { index: 'listedAt' });
  }

  count(): Promise<number> {
    return this.store.count(KIND, 'listedAt');
  }

  async find(ids: string[]): Promise<Stored<Listed>[]> {
    const records = await this.store.read<Listed>(KIND, ids);
    return records.flatMap((record) => (record?.indexes.listedAt === undefined ? [] : [record]));
  }

  /** The letters with their whole messages. */
  async read(ids: string[]): Promise<Stored<Listed>[]> {
    const letters: Stored<Listed>[] = [];
    for (const record of await this.find(ids)) {
      const value = record.value.parts ? await this.joined(record.value) : record.value;
      if (value) letters.push({ ...record, value });
    }
    return letters;
  }

  async write(letters: DeadLetter[]): Promise<void> {
    const listed: Listed[] = [];
    for (const letter of letters) {
      const fits = Buffer.byteLength(JSON.stringify(letter)) <= LARGEST_RECORD;
      listed.push(fits ? letter : await this.writeParts(letter));
    }
    const known = await this.store.read(
      KIND,
      letters.map(({ id }) => id),
    );
    await this.store.write(
      KIND,
      listed.map((value, index) => ({
        key: value.id,
        ifVersion: known[index]?.version ?? 0,
        value,
        indexes: { listedAt: Date.parse(value.failedAt) },
      })),
    );
  }

  /** Removes those that have not been written again since they were read. Returns how many. */
  async remove(letters: Stored<Listed>[]): Promise<number> {
    const done = await this.store.write(
      KIND,
      letters.map(({ key, version }) => ({ key, ifVersion: version, value: undefined })),
    );
    const removed = letters.filter((_, index) => done[index]);
    await this.store.write(
      KIND,
      removed.flatMap(({ value }) => partKeys(value)).map((key) => ({ key, ifVersion: 1, value: undefined })),
    );
    return removed.length;
  }

  /** A message never changes, so a part that an earlier failure wrote is left as it is. */
  private async writeParts({ attributes, data, ...letter }: DeadLetter): Promise<Listed> {
    const text = JSON.stringify({ attributes, data: Buffer.from(data, letter.encoding).toString('base64') });
    const preview = {
      ...letter,
      error: letter.error.slice(0, PREVIEW_LENGTH).toWellFormed(),
      attributes: {},
      data: data.slice(0, PREVIEW_LENGTH).toWellFormed(),
      parts: Math.ceil(text.length / PART_LENGTH),
    };
    await this.store.write(
      KIND,
      partKeys(preview).map((key, index) => ({
        key,
        ifVersion: 0,
        value: text.slice(index * PART_LENGTH, (index + 1) * PART_LENGTH),
      })),
    );
    return preview;
  }

  /** Undefined if it was removed meanwhile. */
  private async joined(preview: Listed): Promise<Listed | undefined> {
    const parts = await this.store.read<string>(KIND, partKeys(preview));
    if (parts.includes(undefined)) return undefined;
    const { attributes, data } = JSON.parse(parts.map((part) => part?.value).join('')) as DeadLetter;
    return { ...preview, attributes, data: Buffer.from(data, 'base64').toString(preview.encoding) };
  }
}
