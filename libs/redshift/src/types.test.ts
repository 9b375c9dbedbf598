import fc from 'fast-check';
import { expect, test } from 'vitest';
import { holds, sizeOf } from './types.ts';

test('a type as the catalogue writes it is read with its size', () => {
  const property = fc.property(fc.integer({ min: 1, max: 65_535 }), fc.nat(37), (length, scale) => {
    expect(sizeOf(`character varying(${length})`)).toEqual({ family: 'varchar', length });
    expect(sizeOf(`character(${length})`)).toEqual({ family: 'char', length });
    expect(sizeOf(`numeric(${length},${scale})`)).toEqual({ family: 'numeric', precision: length, scale });
    expect(sizeOf(`character varying(${length})[]`)).toEqual({ family: 'other' });
  });
  fc.assert(property, { seed: 1 });
});

test('any text has a size that can be compared', () => {
  const words = [
    'character',
    ' varying',
    'varchar',
    'text',
    'numeric',
    'bigint',
    'constructor',
    '(9)',
    '(9,2)',
  ];
  const unit = fc.constantFrom(...words, ...'(),-7 \n"é');
  const property = fc.property(fc.string({ unit, maxLength: 5 }), (type) => {
    expect(Object.values(sizeOf(type))).not.toContain(NaN);
    expect(holds(type, type)).toBe(true);
  });
  fc.assert(property, { seed: 1, numRuns: 2000 });
});
