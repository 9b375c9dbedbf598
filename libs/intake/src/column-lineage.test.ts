import { TOPICS } from '@batchwatch/contracts';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { readColumnLineage } from './column-lineage.ts';

const namespace = 'redshift://dw';
const eventOf = (fields, eventTime) => ({
  eventTime,
  outputs: [{ namespace, name: 't', facets: { columnLineage: { fields } } }],
});

test('a table may have 200 KB of facets', () => {
  const read = (length) =>
    readColumnLineage(
      eventOf({ a: { inputFields: [{ namespace, name: 's', field: 'x'.repeat(length) }] } }),
      0,
    );
  const room = 200 * 1024 - JSON.stringify(read(1)[0].columns).length + 1;
  expect([read(room).length, read(room + 1).length]).toEqual([1, 0]);
});

test('any facets give what the bus can carry', () => {
  const junk = fc.jsonValue({ stringUnit: 'binary', maxDepth: 1 });
  const mostly = (usual) => fc.oneof({ arbitrary: usual, weight: 4 }, junk);
  const text = mostly(fc.string({ unit: 'binary', size: '+1' }));
  const transformations = mostly(
    fc.array(mostly(fc.record({ type: text, subtype: text })), { maxLength: 2 }),
  );
  const input = fc.record({
    namespace: mostly(fc.constant(namespace)),
    name: text,
    field: text,
    transformations,
  });
  const field = fc.record({ inputFields: mostly(fc.array(mostly(input), { maxLength: 3 })) });
  const property = fc.property(mostly(fc.dictionary(fc.string(), mostly(field))), junk, (fields, time) => {
    for (const item of readColumnLineage(eventOf(fields, time), 1.8e12))
      expect(TOPICS.loadErrors.item.parse(item)).toEqual(item);
  });
  fc.assert(property, { seed: 1 });
});
