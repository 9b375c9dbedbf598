import fc from 'fast-check';
import { expect, test } from 'vitest';
import { readDraft, textOf } from './draft.ts';

const PIECES = [
  ...['name: a\n', 'needs:\n', '  b: [c, d]\n', 'tree:\n  - name: e\n', 'composed: |\n  a && b\n', ': '],
  ...['&x ', '*x', '<<: ', '!!set ', '!!binary ', '? ', '- ', '---\n', '__proto__', '\r\n', '\uFEFF'],
  ...'[]{},"\'#|>\t\n ',
];

test('any text is a definition or a mistake on one of its lines', () => {
  const text = fc.string({ unit: fc.constantFrom(...PIECES), maxLength: 8 });
  const path = fc.constantFrom('', 'name', 'needs.b[1]', 'tree[0].name', 'composed', 'needs["a.b"]');
  const property = fc.property(text, path, (text, path) => {
    const { value, mistakes, place } = readDraft(text);
    expect(mistakes).toHaveLength(value ? 0 : 1);
    for (const { line } of [...mistakes, place({ path, message: 'is wrong' })]) {
      expect(line).toBeGreaterThanOrEqual(1);
      expect(line).toBeLessThanOrEqual(text.split('\n').length);
    }
  });
  fc.assert(property, { seed: 1, numRuns: 2000 });
});

test('a stored definition is read back as it was', () => {
  const name = fc.oneof(
    fc.string({ minLength: 1 }),
    fc.constantFrom('007', '1e3', 'null', 'true', '~', '<<'),
  );
  const needs = fc.dictionary(name, fc.array(name), { noNullPrototype: true });
  const property = fc.property(name, needs, (name, needs) => {
    expect(readDraft(textOf({ name, needs })).value).toEqual({ name, needs });
  });
  fc.assert(property, { seed: 1, numRuns: 200 });
});
