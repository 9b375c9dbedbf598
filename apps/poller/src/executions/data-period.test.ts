import { taskEvent } from '@batchwatch/contracts';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { periodOf } from './data-period.ts';

test('any job parameters give a period that the bus can carry, or none', () => {
  const parts = [
    ['1970', '2027', '2999', '9998', '0000', ''],
    ['-01', '/02', '12', '-13', ''],
    ['-01', '-02', '31', '-00', ''],
    ['T00:00', ' 24:00:00', ' 02:30:00.1234567', 'T99:99', '00000', ''],
    ['Z', '+14', '-23:59', '+9999', '[UTC]', '', ''],
  ];
  const value = fc.tuple(...parts.map((each) => fc.constantFrom(...each))).map((each) => each.join(''));
  const jobs = fc.array(fc.record({ period: value, periodEnd: value }), { maxLength: 3 });
  const zone = fc.constantFrom('UTC', 'Pacific/Kiritimati', 'America/Los_Angeles');
  const schema = taskEvent.pick({ dataFrom: true, dataUntil: true });
  const property = fc.property(jobs, zone, (jobs, zone) => {
    const { dataFrom = -Infinity, dataUntil = Infinity } = schema.parse(periodOf(jobs, zone));
    expect(dataFrom).toBeLessThan(dataUntil);
  });
  fc.assert(property, { seed: 1, numRuns: 1000 });
});
