import { InputError, messageOf, chunksOf } from '@batchwatch/contracts';
import {
  type AnyBulkWriteOperation,
  type Collection,
  type Filter,
  MongoBulkWriteError,
  MongoClient,
  MongoServerError,
} from 'mongodb';
import { type Change, MAX_KEY_BYTES, changeOf, isStorable } from './changes.ts';
import { stampFormat } from './format.ts';
import {
  INDEXES,
  type Index,
  type Indexes,
  type Scan,
  type Store,
  type Stored,
  type Write,
} from './store.ts';

interface Row {
  _id: string;
  kind: string;
  /** 0 marks a removed record, which counts as absent until it is swept away. */
  version: number;
  /** Text, since BSON cannot hold every JSON value unchanged. */
  json: string;
  indexes: Indexes;
}

const NAMESPACE_NOT_FOUND = 26;
const IMMUTABLE_FIELD = 66;
const DUPLICATE_KEY = 11000;

/** Without it, a call on a socket that has fallen silent would hold up its service for ever. */
const ANSWER_WITHIN = 30_000;

const PRESENT = { version: { $gt: 0 } };
const AFTER_ALL_KEYS = '\u{10ffff}'.repeat(MAX_KEY_BYTES / 4);
/** Keeps a query for the longest keys below MongoDB's 16 MB. */
const IDS_PER_QUERY = 5000;

/** The quotes keep one kind from being the start of another. */
const idOf = (kind: string, key: string): string => JSON.stringify(kind) + key;

function recordOf<T>({ _id, kind, version, json, indexes }: Row): Stored<T> {
  return { key: _id.slice(idOf(kind, '').length), version, value: JSON.parse(json) as T, indexes };
}

const inQueries = (ids: string[]): Filter<Row>[] =>
  Array.from(chunksOf(ids, IDS_PER_QUERY), ($in) => ({ _id: { $in } }));

/**
 * A bulk write tells which operations failed, but not which matched nothing. So each is an upsert whose insert
 * must fail on a conflict: on the duplicate id if the record exists, on a changed id if it no longer does.
 */
function compareAndSet(
  kind: string,
  { key, ifVersion, body: json, indexes }: Change<string>,
): AnyBulkWriteOperation<Row> {
  const $set = { kind, version: json === undefined ? 0 : ifVersion + 1, json: json ?? '', indexes };
  const update = ifVersion === 0 ? { $set } : { $set, $setOnInsert: { _id: '' } };
  return { updateOne: { filter: { _id: idOf(kind, key), version: ifVersion }, update, upsert: true } };
}

/** The positions of the writes that met a conflict. Any other failure leaves the outcome unknown. */
function conflictsIn(error: unknown, count: number): Set<number> {
  if (!(error instanceof MongoBulkWriteError) || error.result.getWriteConcernError()) throw error;
  const { result } = error;
  const conflicts = result.getWriteErrors();
  const other = conflicts.find(({ code }) => code !== DUPLICATE_KEY && code !== IMMUTABLE_FIELD);
  if (other) throw new Error(`MongoDB refused a write: ${other.errmsg}`);
  if (result.matchedCount + result.upsertedCount + conflicts.length !== count) throw error;
  return new Set(conflicts.map(({ index }) => index));
}

function byKey(kind: string, { prefix = '', reverse, after }: Omit<Scan, 'limit'>): Filter<Row> {
  const within = { _id: { $gte: idOf(kind, prefix), $lte: idOf(kind, prefix + AFTER_ALL_KEYS) }, ...PRESENT };
  return after ? { $and: [within, { _id: { [reverse ? '$lt' : '$gt']: idOf(kind, after.key) } }] } : within;
}

function byIndex(
  kind: string,
  index: Index,
  { until = Infinity, reverse, after }: Omit<Scan, 'limit'>,
): Filter<Row> {
  const field = `indexes.${index}`;
  if (!after) return { kind, [field]: { $lte: until } };
  const beyond = reverse ? '$lt' : '$gt';
  const position = after.indexes[index] ?? -Infinity;
  return {
    $or: [
      { kind, [field]: { $lte: until, $eq: position }, _id: { [beyond]: idOf(kind, after.key) } },
      { kind, [field]: { $lte: until, [beyond]: position } },
    ],
  };
}

function clientFor(url: string): MongoClient {
  try {
    // After a second @ the driver would take a part of the password for the host.
    if (!/^[^?]*@[^?]*@/.test(url))
      return new MongoClient(url, { appName: 'batchwatch', socketTimeoutMS: ANSWER_WITHIN });
  } catch {
    // The driver's message may quote the URL.
  }
  throw new InputError(
    'The MongoDB URL is not valid. Check its host and options, and percent-encode any of @ : / ? # % in the password.',
  );
}

export class MongodbStore implements Store {
  readonly shared = true;

  private constructor(
    private readonly client: MongoClient,
    private readonly rows: Collection<Row>,
  ) {}

  static async connect(url: string): Promise<MongodbStore> {
    const client = clientFor(url);
    const failure = await client.connect().then(() => undefined, messageOf);
    if (failure !== undefined) {
      await client.close();
      throw new Error(`Cannot connect to MongoDB: ${failure}`);
    }
    const namesDatabase = /^[^/]*\/\/[^/]*\/[^?]/.test(url);
    const rows = client.db(namesDatabase ? undefined : 'batchwatch').collection<Row>('records', {
      writeConcern: { w: 'majority', journal: true },
      readConcern: { level: 'majority' },
      readPreference: 'primary',
    });
    return new MongodbStore(client, rows);
  }

  async provision(): Promise<void> {
    // Asking first lets a user without the right to create indexes start on a provisioned database.
    const existing = await this.rows.indexes().catch((error: unknown) => {
      if (error instanceof MongoServerError && error.code === NAMESPACE_NOT_FOUND) return [];
      throw error;
    });
    const missing = INDEXES.filter((index) => !existing.some(({ name }) => name === index)).map((index) => ({
      name: index,
      key: { kind: 1, [`indexes.${index}`]: 1, _id: 1 },
      partialFilterExpression: { [`indexes.${index}`]: { $exists: true } },
    }));
    if (missing.length > 0) await this.rows.createIndexes(missing);
    await stampFormat(this);
  }

  async read<T>(kind: string, keys: string[]): Promise<(Stored<T> | undefined)[]> {
    const found = new Map<string, Row>();
    for (const query of inQueries(keys.filter(isStorable).map((key) => idOf(kind, key)))) {
      for (const row of await this.rows
        .find({ ...query, ...PRESENT }, { batchSize: IDS_PER_QUERY + 1 })
        .toArray()) {
        found.set(row._id, row);
      }
    }
    return keys.map((key) => found.get(idOf(kind, key))).map((row) => row && recordOf<T>(row));
  }

  async write<T>(kind: string, writes: Write<T>[]): Promise<boolean[]> {
    if (writes.length === 0) return [];
    const changes = writes.map((write) => changeOf(write, JSON.stringify));
    const operations = changes.map((change) => compareAndSet(kind, change));
    const conflicts = await this.rows.bulkWrite(operations, { ordered: false }).then(
      () => new Set<number>(),
      (error: unknown) => conflictsIn(error, changes.length),
    );
    const removed = changes.filter(({ body }) => body === undefined).map(({ key }) => idOf(kind, key));
    for (const query of inQueries(removed)) {
      await this.rows.deleteMany({ ...query, version: 0 }, { writeConcern: { w: 1 } });
    }
    return changes.map((_, position) => !conflicts.has(position));
  }

  async scan<T>(kind: string, scan: Scan): Promise<Stored<T>[]> {
    const { index, reverse, limit } = scan;
    // To MongoDB a limit of 0 means none.
    if (limit === 0) return [];
    const direction = reverse ? -1 : 1;
    const rows = await this.rows
      .find(index ? byIndex(kind, index, scan) : byKey(kind, scan))
      .sort({ ...(index && { [`indexes.${index}`]: direction }), _id: direction })
      .limit(Number.isFinite(limit) ? limit : 0)
      .toArray();
    return rows.map(recordOf<T>);
  }

  count(kind: string, index?: Index): Promise<number> {
    return this.rows.countDocuments(index ? byIndex(kind, index, {}) : byKey(kind, {}));
  }

  close(): Promise<void> {
    return this.client.close();
  }
}
