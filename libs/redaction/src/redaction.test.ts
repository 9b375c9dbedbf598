import fc from 'fast-check';
import { expect, test } from 'vitest';
import { withoutSecrets } from './index.ts';

const SECRET = 's3cr3tV4lue';

test('a secret is removed, whatever the lines around it hold', () => {
  const unit = fc.constantFrom(
    ...`token password : = "a" 'a' " ' {a} :// @ Bearer & a`.split(' '),
    ' ',
    '\n',
  );
  const line = fc.constantFrom(
    `postgres://etl:${SECRET}@db/dw`,
    `https://example.org/?api_key=${SECRET}&page=2`,
    `Authorization: Bearer ${SECRET}`,
    `PASSWORD=${SECRET}`,
    `{"client_secret": "a ${SECRET}"}`,
    `CREDENTIALS '${SECRET}'`,
  );
  const property = fc.property(fc.string({ unit }), line, fc.string({ unit }), (before, line, after) => {
    expect(withoutSecrets(`${before}\n${line}\n${after}`)).not.toContain(SECRET);
  });
  fc.assert(property, { seed: 1, numRuns: 20_000 });
});
