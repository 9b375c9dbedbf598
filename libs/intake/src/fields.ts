import { InputError } from '@batchwatch/contracts';
import { shown } from './refusal.ts';

/** Every field of every type of event. */
const FIELDS = [
  'type',
  'campaignId',
  'runId',
  'contactId',
  'source',
  'status',
  'expected',
  'quietUntil',
  'action',
  'by',
  'reason',
  'eventTime',
  'receivedAt',
  'task',
  'exitCode',
  'exitStatus',
  'message',
  'jobs',
  'jobsOptional',
  'rows',
  'dataFrom',
  'dataUntil',
  'inputs',
  'outputs',
  'final',
  'history',
  'expectDaily',
  'until',
  'to',
] as const;
export type Field = (typeof FIELDS)[number];

export type Fields = Partial<Record<Field, unknown>> & {
  /** Unknown keys that look like a field which the event does not have. */
  [NEAR_MISSES]?: Partial<Record<Field, string>>;
};
const NEAR_MISSES = Symbol('near misses');

/** Other words that people use for a field. We do not guess that they mean it, but we do not ignore them. */
const OTHER_WORDS = new Map<string, Field>([
  ['campaign', 'campaignId'],
  ['run', 'runId'],
  ['batchrunid', 'runId'],
  ['contact', 'contactId'],
  ['outcome', 'status'],
  ['expectedcount', 'expected'],
  ['taskname', 'task'],
  ['returncode', 'exitCode'],
  ['datato', 'dataUntil'],
]);

/** A word without its letter case and punctuation: `Run ID`, `run_id` and `runId` are the same. */
export const plain = (word: string): string => word.toLowerCase().replace(/[\s_-]+/g, '');

export const isAbsent = (value: unknown): value is undefined | null | '' =>
  value === undefined || value === null || value === '';

interface Meaning {
  field?: Field;
  near?: Field;
}

const BY_WORD = new Map(FIELDS.map((field) => [plain(field), field]));

/** A slip in these costs little, and keys that look like them, such as `ts` or `row`, are common. */
const UNGUARDED: Field[] = ['to', 'message', 'rows', 'inputs', 'outputs', 'final', 'history'];
const GUARDED = FIELDS.filter((field) => !UNGUARDED.includes(field));

export const fieldNamed = (key: string): Field | undefined => BY_WORD.get(plain(key));

export function meaningOf(key: string): Meaning {
  const field = fieldNamed(key);
  if (field) return { field };
  const word = plain(key);
  return { near: OTHER_WORDS.get(word) ?? GUARDED.find((name) => oneSlipApart(name.toLowerCase(), word)) };
}

/** Events repeat the same few keys. */
const meanings = new Map<string, Meaning>();

function cachedMeaningOf(key: string): Meaning {
  let meaning = meanings.get(key);
  if (meaning) return meaning;
  meaning = meaningOf(key);
  if (meanings.size >= 10_000) meanings.clear();
  if (key.length <= 100) meanings.set(key, meaning);
  return meaning;
}

/** One letter added, dropped or changed, or two swapped. */
function oneSlipApart(a: string, b: string): boolean {
  if (Math.abs(a.length - b.length) > 1) return false;
  let same = 0;
  while (same < a.length && a[same] === b[same]) same++;
  const restIsEqual = (skipA: number, skipB: number): boolean =>
    a.slice(same + skipA) === b.slice(same + skipB);
  const swapped = a[same] === b[same + 1] && a[same + 1] === b[same];
  return restIsEqual(1, 1) || restIsEqual(1, 0) || restIsEqual(0, 1) || (swapped && restIsEqual(2, 2));
}

/** The proper name last seen at each place in an event. Comparing with it is quicker than a look-up. */
const usualKeys: Field[] = [...FIELDS];

/** An event's fields under their proper names. An event that already uses those is not copied. */
export function fieldsOf(raw: object): Fields {
  let place = 0;
  for (const key in raw) {
    if (key !== usualKeys[place]) {
      const { field, near } = cachedMeaningOf(key);
      if (field ? field !== key : near) return respell(raw as Record<string, unknown>);
      if (field && place < usualKeys.length) usualKeys[place] = field;
    }
    place++;
  }
  return raw;
}

/** A list under `contactIds` counts, or its contacts would be lost without a word. */
function couldBe(field: Field, value: unknown): boolean {
  if (Array.isArray(value)) return field === 'jobs' || field === 'contactId';
  return field !== 'jobs' && !isAbsent(value) && typeof value !== 'object';
}

function respell(raw: Record<string, unknown>): Fields {
  const fields: Fields = {};
  for (const key in raw) {
    const { field, near } = cachedMeaningOf(key);
    const value = raw[key];
    if (near && couldBe(near, value)) (fields[NEAR_MISSES] ??= {})[near] = key;
    if (!field) continue;
    if (isAbsent(fields[field])) fields[field] = value;
    else if (!isAbsent(value) && value !== fields[field]) {
      throw new InputError(
        `${field} is given twice, as ${shown(fields[field])} and ${shown(value)}. Keep one`,
      );
    }
  }
  return fields;
}

/** Ignoring a misspelt field would change what the event means: without `runId`, a record is transactional. */
export function refuseNearMisses(fields: Fields, wanted: readonly Field[]): void {
  const nearMisses = fields[NEAR_MISSES];
  const field = nearMisses && wanted.find((name) => nearMisses[name] && !(name in fields));
  if (field) {
    throw new InputError(
      `unknown field ${shown(nearMisses[field])}. Did you mean ${field}? If not, add "${field}": null`,
    );
  }
}
