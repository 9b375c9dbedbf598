import fc from 'fast-check';
import { expect, test } from 'vitest';
import { readCount } from './values.ts';

test('a count as any country writes it is read exactly, or refused as unclear', () => {
  const locale = fc.constantFrom('en-US', 'en-IN', 'de-DE', 'de-CH', 'fr-FR');
  const count = fc.oneof(fc.noBias(fc.nat(2e6)), fc.maxSafeNat());
  const property = fc.property(count, locale, fc.nat(2), (count, locale, minimumFractionDigits) => {
    const text = count.toLocaleString(locale, { minimumFractionDigits });
    if (/^\d+\.\d{3}$/.test(text)) expect(() => readCount(text, 'expected')).toThrow('not clearly a count');
    else expect(readCount(text, 'expected')).toBe(count);
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});
