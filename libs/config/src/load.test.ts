import { writeFileSync } from 'node:fs';
import { HOUR, MINUTE } from '@batchwatch/clock';
import { InputError } from '@batchwatch/contracts';
import { scratchFolder } from '@batchwatch/testing';
import fc from 'fast-check';
import { beforeEach, describe, expect, test } from 'vitest';
import { z } from 'zod';
import { configSchema, loadConfig, nearest, parseConfig } from './index.ts';
import { parseWith } from './parse.ts';

const HOOK = 'https://example.org/hook';
const read = (text, env = {}) => parseConfig(text, 'f.yaml', env).config;

function mistakes(text, env = {}, schema = configSchema) {
  try {
    parseWith(schema, text, 'f.yaml', env);
    return [];
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    return error.message.split('\n');
  }
}

describe('files as people write them', () => {
  test.each([
    '',
    '# later\n',
    '---\n',
    '\ufeff',
    'channels:\nbatches:\n  expireAfter:\nstore: ~\n',
    'channels:\n  -\n',
  ])('%j gives the defaults', (text) => expect(read(text)).toEqual(configSchema.parse({})));

  test('CRLF changes nothing', () => {
    const text = `timezone: Europe/Berlin\nchannels:\n  - name: a\n    webhook: ${HOOK}\n`;
    expect(read(text.replaceAll('\n', '\r\n'))).toEqual(read(text));
  });

  test.each(['2024', '007', '1.10', '1e3', '0x1F', '12345678901234567890', 'True'])(
    'the name %s stays as typed',
    (name) => {
      expect(read(`channels: [{ name: ${name}, webhook: "${HOOK}" }]`).channels[0].name).toBe(name);
    },
  );

  test.each([
    ['maintenance: [{ reason: r, for: 1h, from: "_" }]', '2027-01-14T22:00:00Z', '2027-01-14 23:00 +0100'],
    ['calendars: [{ name: c, holidays: [_] }]', '2027-03-26', '26.03.2027'],
    ['calendars: [{ name: c, weekdays: [_] }]', 'thu', 'Thursday'],
    ['tasks: [{ name: t, dialect: _ }]', 'spring', 'Spring'],
    ['routes: []\nhealing: { rerun: { mode: _ } }', 'off', 'OFF'],
    ['batches: { quietHours: { from: "_", until: "08:00" } }', '21:30', '21:30:00'],
    ['batches: { expireAfter: _ }', '90m', '1.5 hours'],
  ])('in %j, %s may be written %s', (text, clean, typed) => {
    expect(read(text.replace('_', typed))).toEqual(read(text.replace('_', clean)));
  });

  test('a list of inputs without its brackets gets a warning', () => {
    const { warnings } = parseConfig('pipelines:\n- name: p\n  needs:\n    report: a, b', 'f.yaml');
    expect(warnings).toEqual([expect.stringContaining('names one task `a, b`')]);
  });

  test('an amount is read as written, or refused', () => {
    const text = fc.string({ unit: fc.constantFrom(...'0015.,% -e'), minLength: 1, maxLength: 6 });
    const property = fc.property(text, (typed) => {
      const yaml = `batches: { maxNotSent: "${typed}" }`;
      const [mistake] = mistakes(yaml);
      if (mistake) return void expect(mistake).toContain('is not an amount');
      const kind = typed.includes('%') ? 'percent' : 'count';
      expect(read(yaml).batches.maxNotSent).toEqual({ [kind]: Number(typed.replace('%', '')) });
    });
    fc.assert(property, { seed: 3, numRuns: 300 });
  });

  test('anchors and merge keys work, and own keys win', () => {
    const { batches } = read(`
x-slow: &slow { expireAfter: 6h, settleFor: &short 1m }
batches:
  campaigns:
    - &a { match: a, settleFor: 2m, <<: *slow }
    - { <<: [*a, { expireAfter: 1h, outcomeWithin: *short }], match: b }`);
    expect(batches.campaigns).toEqual([
      { match: 'a', expireAfter: 6 * HOUR, settleFor: 2 * MINUTE },
      { match: 'b', expireAfter: 6 * HOUR, settleFor: 2 * MINUTE, outcomeWithin: MINUTE },
    ]);
  });

  test.each([
    ['${A}-${B:-b}-${EMPTY:-c}', 'a-b-c'],
    ['$${A} $A', '${A} $A'],
    ['${YAML}', 'x\nfanOut: ${A} # $&'],
  ])('%s is filled in as text', (template, prefix) => {
    const env = { A: 'a', EMPTY: '', YAML: 'x\nfanOut: ${A} # $&' };
    expect(read(`# \${UNSET}\ncollector:\n  prefix: ${template}`, env).collector.prefix).toBe(prefix);
  });

  test.each(['true', 'yes', 'On', '"true"', '${FAN_OUT}'])('%s switches a setting on', (value) => {
    expect(read(`collector:\n  fanOut: ${value}`, { FAN_OUT: 'TRUE' }).collector.fanOut).toBe(true);
  });
});

describe('mistakes', () => {
  test('all are listed, in the order of the file', () => {
    const text = `timezone: Mars
batches:
  expire_after: 60
  settleFor: 1m
  settleFor: 2m
channels:
  - name: a
    slak: \${HOOK}
  - name: a
    webhook: ${HOOK}
tokens:
  - role: admn
    token: 0123456789abcdef`;
    expect(mistakes(text)).toEqual([
      'f.yaml:1:11: timezone: is not a time zone. Use a name such as Europe/Berlin or UTC.',
      'f.yaml:3:3: batches.expire_after: is not a known key. Did you mean `expireAfter`?',
      'f.yaml:3:17: batches.expireAfter: is not a duration. Write it with units, such as 90s, 10m, 1h30m or 2d.',
      'f.yaml:5:3: batches.settleFor: is already set on line 4. Keep one of the two.',
      'f.yaml:8:5: channels[0].slak: is not a known key. Did you mean `slack`?',
      'f.yaml:8:11: channels[0].slack: needs the environment variable HOOK, which is not set. Set it, or write ${HOOK:-default}.',
      'f.yaml:9:11: channels[1].name: is also the name of channels[0]. Give each its own.',
      'f.yaml:12:5: tokens[0].name: is missing. Set `name` to text.',
      'f.yaml:12:11: tokens[0].role: is not a known value. Did you mean `admin`?',
    ]);
  });

  test.each([
    ['batches:\n\texpireAfter: 1h', '2:1: A tab is used to indent'],
    ['store: { mongodb: { url: ${URL} } }', '1:27: Inside { } or [ ] a variable needs quotes'],
    ['timezone:\u00a0UTC\rchannels: []', '1:1: This line has a non-breaking space'],
    ['timezone: "UTC', '1:15: A closing quote'],
    ['timezone: UTC\n---\ntimezone: UTC', '2:1: A second document'],
    ['timezone: !env TZ', '1:11: A value that starts with ! is a YAML tag'],
    ['batches:\n  campaigns:\n    - match: *-eu', '3:14: A value that starts with * is an alias'],
    ['- timezone: UTC', '1:1: The file must be a section of `key: value` lines, not a list'],
    ['channels:\n  name: a', '1:1: channels: must be a list, not a section'],
    ['collector: { fanOut: maybe }', '1:22: collector.fanOut: must be true or false'],
    ['batches: { maxMissing: 1.000 }', '1:24: batches.maxMissing: is not an amount'],
    ['calendars: [{ name: c, weekdays: [mon-fri] }]', '1:35: calendars[0].weekdays[0]: is not one weekday'],
    [
      'calendars: [{ name: c, holidays: [01/02/2027] }]',
      '1:35: calendars[0].holidays[0]: could have the day',
    ],
    ['maintenance: [{ reason: r, for: 1h, from: 2027-01-14 }]', '1:43: maintenance[0].from: has no zone'],
    [
      'redshift: [&a { name: a, url: "postgres://h/d" }, *a]',
      '1:23: redshift[1].name: is also the name of redshift[0]',
    ],
    ['batches: { <<: 5 }', '1:16: batches: can only merge keys'],
    ['timezone: ${A:-${B:-UTC}}', '1:11: timezone: holds a ${ that is not a variable'],
    ['timezone: ${constructor}', '1:11: timezone: needs the environment variable constructor'],
    ['__proto__: { a: 1 }', '1:1: __proto__: is not a known key. Use one of: timezone, '],
    ['TimeZone: UTC', '1:1: TimeZone: is not a known key. Did you mean `timezone`?'],
    [
      'batches: { trigger: { fields: { run_id: a } } }',
      '1:33: batches.trigger.fields.run_id: is not a known key. Did you mean `runId`?',
    ],
  ])('%j', (text, start) => {
    expect(mistakes(text)).toEqual([expect.stringContaining(`f.yaml:${start}`)]);
  });

  test.each([
    'channels: [{ name: a, slack: hunter2 }]',
    'channels: [{ name: a, slack:https://example.org/hunter2 }]',
    'channels: [{ name: "${S}" }, { name: "${S}" }]',
    'tokens: [{ name: a, role: "${S}", hunter2 }]',
    'tokens:\n  - token:hunter2: x',
    ...['*', '!', '|', '@', '"\\u', ']', '%'].map((start) => `tokens:\n  - token: ${start}hunter2`),
    'store: mongodb://me:hunter2@127.0.0.1',
  ])('%j does not give away its secret', (text) => {
    const found = mistakes(text, { S: 'hunter2' });
    expect(found).not.toEqual([]);
    expect(found.join()).not.toContain('hunt');
  });

  test('any text is either read or refused with a place', () => {
    const pieces = [
      'channels',
      'batches',
      'name',
      ': ',
      ':',
      '\n',
      '  ',
      '- ',
      '? ',
      '[',
      ']',
      '{',
      '}',
      ',',
      '&a ',
      '*a ',
      '<<',
      '"',
      '${',
      '1',
      '!!set ',
      '~',
    ];
    const property = fc.property(
      fc.string({ unit: fc.constantFrom(...pieces), maxLength: 14, size: 'max' }),
      (text) => {
        for (const line of mistakes(text)) expect(line).toMatch(/^f\.yaml:\d+:\d+: /);
      },
    );
    fc.assert(property, { seed: 2, numRuns: 2000 });
  });
});

describe('limits', () => {
  const bomb = (level) =>
    Array.from({ length: 40 }, (_, n) => `x-${n + 1}: &a${n + 1} ${level(`*a${n}, *a${n}`)}`).join('\n');

  test.each([
    ['brackets, before they are parsed', `tasks: ${'['.repeat(1.9e6)}`, ':1:209: The file nests deeper'],
    ['dashes, before they are parsed', `tasks:\n${'- '.repeat(9e5)}`, ':2:402: The file nests deeper'],
    ['a list, before it is parsed', `tasks: [${'a,'.repeat(9e5)}]`, ':1:8: This list or section has more'],
    ['aliases', `x-0: &a0 {}\n${bomb((twice) => `[${twice}]`)}\nchannels: *a40`, 'more than 2000000 values'],
    [
      'merges',
      `x-0: &a0 {}\n${bomb((twice) => `{ <<: [${twice}] }`)}\nbatches: *a40`,
      'more than 2000000 values',
    ],
    ['a cycle', 'channels: &a [*a]', 'no anchor of its name ends before it'],
    ['a cycle of merges', 'batches: &a { <<: *a }', 'no anchor of its name ends before it'],
    ['nested brackets', `channels: ${'['.repeat(20_000)}${']'.repeat(20_000)}`, 'deeper than 200 levels'],
    ['nested dashes', `channels:\n${'- '.repeat(20_000)}a\ntimezone: UTC`, 'deeper than 200 levels'],
  ])('%s', (_, text, problem) => expect(mistakes(text).join()).toContain(problem));

  test('a file of another kind is not read to its end', () => {
    expect(mistakes('{"task":"a"}\n'.repeat(100_000)).length).toBeLessThan(100);
  });

  test('a file may nest 200 levels, and no more', () => {
    const nested = (levels) => `x-a: &a ${'['.repeat(levels - 1)}${']'.repeat(levels - 1)}`;
    expect(mistakes(nested(200))).toEqual([]);
    expect(mistakes(nested(201)).join()).toContain('deeper than 200 levels');
  });

  test('10,000 entries may share an anchor', () => {
    const entries = Array.from({ length: 10_000 }, (_, n) => `  - { <<: *hook, name: ${n} }`);
    expect(
      read(`x-hook: &hook { webhook: "${HOOK}" }\nchannels:\n${entries.join('\n')}`).channels,
    ).toHaveLength(10_000);
  });
});

describe('other schemas', () => {
  const node = z.strictObject({
    name: z.string(),
    get inputs() {
      return z.array(node).optional();
    },
  });
  const schema = z
    .strictObject({
      tree: node.optional(),
      needs: z.record(z.string(), z.union([z.string(), z.array(z.string().min(1))])).default({}),
      retries: z.int().min(1).optional(),
    })
    .superRefine(({ needs }, context) => {
      for (const [task, input] of Object.entries(needs)) {
        if (input === task)
          context.addIssue({ code: 'custom', path: ['needs', task], message: `names \`${input}\` itself` });
      }
    });

  test('recursion, records and unions are read by their types', () => {
    const text = 'tree: { name: 01, inputs: [{ name: 02 }] }\nneeds:\n  010: [03]\n  b:\nretries: ${N}';
    expect(parseWith(schema, text, 'f.yaml', { N: '3' }).config).toEqual({
      tree: { name: '01', inputs: [{ name: '02' }] },
      needs: { '010': ['03'], b: [] },
      retries: 3,
    });
  });

  test.each([
    ['needs: { a: [b, [c]] }', '1:17: needs.a[1]: must be text, not a list'],
    ['needs: { a: { b: c } }', '1:10: needs.a: must be text or a list, not a section'],
    ['needs: { a: "${A}" }', '1:13: needs.a: names `${A}` itself'],
    ['retries: 1.5', '1:10: retries: must be a whole number'],
    ['retries: 0', '1:10: retries: must be at least 1'],
  ])('%j', (text, start) => {
    expect(mistakes(text, { A: 'a' }, schema)).toEqual([expect.stringContaining(`f.yaml:${start}`)]);
  });
});

describe('loadConfig', () => {
  beforeEach(() => {
    const before = process.cwd();
    process.chdir(scratchFolder());
    return () => process.chdir(before);
  });

  test('takes batchwatch.yaml if there is one, else the defaults', async () => {
    expect(await loadConfig(undefined)).toEqual({ config: read(''), file: undefined, warnings: [] });
    writeFileSync('batchwatch.yml', '');
    expect((await loadConfig(undefined)).warnings).toEqual([
      expect.stringContaining('batchwatch.yml is not read'),
    ]);
    writeFileSync('batchwatch.yaml', 'timezone: Asia/Tokyo');
    expect(await loadConfig(undefined)).toMatchObject({
      config: { timezone: 'Asia/Tokyo' },
      file: 'batchwatch.yaml',
    });
  });

  test('takes a file with a byte order mark, of 16 MB and no more', async () => {
    const full = '\ufefftimezone: Europe/Berlin\n#'.padEnd(16 * 2 ** 20 - 2, '#');
    writeFileSync('full.yaml', full);
    expect((await loadConfig('full.yaml')).config.timezone).toBe('Europe/Berlin');
    writeFileSync('full.yaml', `${full}#`);
    await expect(loadConfig('full.yaml')).rejects.toThrow('larger than 16 MB');
  });

  test('gives a byte order mark no column', async () => {
    writeFileSync('marked.yaml', '\ufeffTimeZone: UTC');
    await expect(loadConfig('marked.yaml')).rejects.toThrow('marked.yaml:1:1: TimeZone');
  });

  test('says why a named file cannot be read', async () => {
    writeFileSync('wide.yaml', '\ufefftimezone: UTC', 'utf16le');
    await expect(loadConfig('wide.yaml')).rejects.toThrow('wide.yaml: The file is not UTF-8 text');
    await expect(loadConfig('gone.yaml')).rejects.toThrow('gone.yaml: There is no such file');
    await expect(loadConfig('.')).rejects.toThrow(InputError);
  });
});

test.each([
  ['EXPIRE-AFTER', 'expireAfter'],
  ['nmae', 'name'],
  ['chanel', 'channels'],
  ['owner', undefined],
  ['', undefined],
])('the nearest to %j is %s', (word, meant) => {
  expect(nearest(word, ['name', 'channels', 'expireAfter'])).toBe(meant);
});
