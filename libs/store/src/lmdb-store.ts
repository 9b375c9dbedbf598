import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { throwCause } from '@batchwatch/contracts';
import { type RootDatabase, open } from 'lmdb';
import { type Change, changeOf, isStorable } from './changes.ts';
import { stampFormat } from './format.ts';
import { Keys } from './lmdb-keys.ts';
import { type Body, bodyOf, headerOf, recordOf, textOf } from './lmdb-records.ts';
import { INDEXES, type Index, type Scan, type Store, type Stored, type Write } from './store.ts';

const FILE = 'store.lmdb';

/** Runs a read, which LMDB does at once, with failures as rejections. */
const promised = <T>(read: () => T): Promise<T> => new Promise((resolve) => resolve(read()));

export class LmdbStore implements Store {
  readonly shared = false;
  private readonly db: RootDatabase<string, Buffer>;

  constructor(folder: string, scratch: boolean) {
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    this.db = open({
      path: join(folder, FILE),
      keyEncoding: 'binary',
      encoding: 'string',
      noSync: scratch,
      // Otherwise a read could see a write that a power cut would still undo.
      overlappingSync: false,
    });
  }

  provision(): Promise<void> {
    return stampFormat(this);
  }

  read<T>(kind: string, wanted: string[]): Promise<(Stored<T> | undefined)[]> {
    const keys = new Keys(kind);
    return promised(() => wanted.map((key) => (isStorable(key) ? this.get<T>(keys, key) : undefined)));
  }

  async write<T>(kind: string, writes: Write<T>[]): Promise<boolean[]> {
    if (writes.length === 0) return [];
    const keys = new Keys(kind);
    const changes = writes.map((write) => changeOf(write, bodyOf));
    // LMDB runs all the callbacks that are waiting in one transaction, with one flush.
    return this.db.transaction(() => changes.map((change) => this.apply(keys, change))).catch(throwCause);
  }

  scan<T>(kind: string, scan: Scan): Promise<Stored<T>[]> {
    const { index, reverse, limit } = scan;
    return promised(() => {
      const keys = new Keys(kind);
      const range = keys.range(scan);
      if (!range) return [];
      const found = this.db.getKeys({ ...range, inclusiveEnd: true, reverse, limit });
      return [...found.map((bytes) => keys.keyIn(bytes, index))].flatMap(
        (key) => this.get<T>(keys, key) ?? [],
      );
    });
  }

  count(kind: string, index?: Index): Promise<number> {
    return promised(() => this.db.getKeysCount(new Keys(kind).range({ index })));
  }

  copyTo(folder: string): Promise<void> {
    return this.db.backup(join(folder, FILE), true);
  }

  close(): Promise<void> {
    return this.db.close();
  }

  private get<T>(keys: Keys, key: string): Stored<T> | undefined {
    const text = this.db.get(keys.record(key));
    return text === undefined ? undefined : recordOf(key, text);
  }

  private apply(keys: Keys, { key, ifVersion, body, indexes }: Change<Body>): boolean {
    const place = keys.record(key);
    const text = this.db.get(place);
    const [version = 0, before] = text === undefined ? [] : headerOf(text);
    if (version !== ifVersion) return false;
    if (body) this.db.putSync(place, textOf(version + 1, indexes, body));
    else this.db.removeSync(place);
    for (const index of INDEXES) {
      const from = before?.[index];
      const to = indexes[index];
      if (from === to) continue;
      if (from !== undefined) this.db.removeSync(keys.entry(index, from, key));
      if (to !== undefined) this.db.putSync(keys.entry(index, to, key), '');
    }
    return true;
  }
}
