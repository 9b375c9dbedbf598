import fc from 'fast-check';
import { expect, test } from 'vitest';
import { redact } from './redact.ts';

test("a row's value is removed, whatever else it holds", () => {
  const unit = fc.constantFrom(...`" ' , ( ) | : = a`.split(' '), ' ');
  const value = fc.array(fc.string({ unit }), { minLength: 2, maxLength: 2 }).map((ends) => ends.join('Ann'));
  const error = fc.constantFrom(
    (value) => `CONTEXT:  COPY t, line 1, column c: "${value}"`,
    (value) => `DETAIL:  Failing row contains (1, ${value}).`,
    (value) => `DETAIL:  Key (name)=(${value}) already exists.`,
    (value) => `INSERT INTO t VALUES (1, '${value.replaceAll("'", "''")}')`,
    (value) => `colname|raw_field_value|err_reason\nname|${value}|String length exceeds DDL length`,
  );
  const property = fc.property(error, value, (error, value) => {
    expect(redact(error(value))).not.toContain('Ann');
  });
  fc.assert(property, { seed: 1, numRuns: 1000 });
});
