import fc from 'fast-check';
import { expect, test } from 'vitest';
import { matches } from './values.ts';
import { substitute } from './variables.ts';

const textOf = (...pieces) => fc.string({ unit: fc.constantFrom(...pieces), maxLength: 7 });

test('a pattern fits what its regular expression fits', () => {
  const property = fc.property(textOf('a', 'b', '*'), textOf('a', 'b'), (pattern, name) => {
    expect(matches(pattern, name)).toBe(new RegExp(`^${pattern.replaceAll('*', '.*')}$`).test(name));
  });
  fc.assert(property, { seed: 1, numRuns: 2000 });
});

test('a variable goes in as it is, and none is left without a complaint', () => {
  const text = textOf('${', '}', '$', '{', 'A', 'B', ':-', '$&', '${A}');
  const property = fc.property(text, (text) => {
    expect(substitute('<${A}>', { A: text })).toEqual({ text: `<${text}>`, problems: [] });
    const filled = substitute(text, { A: 'a' });
    if (!text.includes('$${')) expect(filled.text.includes('${')).toBe(filled.problems.length > 0);
  });
  fc.assert(property, { seed: 2, numRuns: 1000 });
});
