import { InputError } from '@batchwatch/contracts';
import { INDEXES, type Indexes, type Write } from './store.ts';

/** Room for two names of the greatest length, within LMDB's limit on an index entry. */
export const MAX_KEY_BYTES = 1600;

export const isStorable = (key: string): boolean =>
  Buffer.byteLength(key) <= MAX_KEY_BYTES && key.isWellFormed();

export interface Change<Body> {
  key: string;
  ifVersion: number;
  /** Undefined removes the record. */
  body: Body | undefined;
  indexes: Indexes;
}

/** Does all that can throw, so that an adapter never stops halfway through a batch. */
export function changeOf<Body>(
  { key, ifVersion, value, indexes: given }: Write<unknown>,
  encode: (value: unknown) => Body,
): Change<Body> {
  if (!isStorable(key)) {
    throw new InputError(`A store key must be well-formed text of at most ${MAX_KEY_BYTES} bytes.`);
  }
  const indexes: Indexes = {};
  if (value === undefined) return { key, ifVersion, body: undefined, indexes };
  for (const index of INDEXES) {
    const position = given?.[index];
    if (position === undefined) continue;
    if (!Number.isFinite(position))
      throw new RangeError(`The index ${index} must be finite, not ${position}.`);
    // Adding 0 turns -0 into 0.
    indexes[index] = position + 0;
  }
  return { key, ifVersion, body: encode(value), indexes };
}
