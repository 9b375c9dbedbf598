import { writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { runBatchwatch, scratchFolder } from '@batchwatch/testing';
import { expect, test } from 'vitest';
import { AWS_ENV, startAws } from './aws.fixture.ts';

test('a replay asks nothing of AWS', async () => {
  const aws = await startAws();
  const calls = [];
  aws.before = (call) => void calls.push(call);
  const config = join(scratchFolder(), 'batchwatch.yaml');
  writeFileSync(config, `aws: [{ name: prod, region: eu-west-1, endpoint: "${aws.url}", dms: {} }]`);
  const { code } = await runBatchwatch(['replay', resolve('examples/first-run.ndjson'), '--config', config], {
    env: AWS_ENV,
  });
  expect([code, calls]).toEqual([0, []]);
});
