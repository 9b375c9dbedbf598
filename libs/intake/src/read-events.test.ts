import { PassThrough, Readable } from 'node:stream';
import { gzipSync } from 'node:zlib';
import { stringify } from 'csv-stringify/sync';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { lineageEventsIn, MAX_LINE_BYTES, readEvents, TooLargeError } from './index.ts';

async function read(content, size = Infinity, options = {}) {
  const bytes = Buffer.from(content);
  const chunks = [];
  for (let at = 0; at < bytes.length; at += size) chunks.push(bytes.subarray(at, at + size));
  const lines = [];
  for await (const chunk of readEvents(Readable.from(chunks), options)) lines.push(...chunk);
  return lines;
}

/** Each line's number with its contact, or with `!` if it was refused. */
const outline = async (content) =>
  (await read(content)).map(({ line, event }) => `${line}:${event?.contactId ?? '!'}`).join(' ');

const json = (contactId, rest = {}) => JSON.stringify({ campaignId: 'c', runId: 'r', contactId, ...rest });
const [A, B] = [json('a'), json('b')];
const HEADER = 'campaignId,runId,contactId,note\n';

test.each([
  ['nothing', ' \n', ''],
  ['an empty array', '[ ]', ''],
  ['blank lines and a byte order mark', `\uFEFF${A}\r\n\r\n${B}`, '1:a 3:b'],
  ...[
    '{"cut":',
    '{',
    'junk',
    'a,b,c',
    '[INFO] start',
    '[1,2]',
    '[{"a":1}]',
    '['.repeat(1e5),
    'x'.repeat(3e6),
  ].map((first) => [`a first line of ${first.slice(0, 12)}`, `${first}\n${A}\n${B}\n`, '1:! 2:a 3:b']),
  ['arrays that were joined', `\uFEFF[\n${A}\n]\n\uFEFF[\n${B}\n]`, '1:a 2:b'],
  ['a marked array on one line', `\uFEFF[${A},${B}]`, '1:a 2:b'],
  ['a marked object of many lines', `\uFEFF${JSON.stringify(JSON.parse(A), null, 2)}`, '1:a'],
  ['a marked header in quotes', '\uFEFF"campaignId","contactId"\nc,a', '2:a'],
  ['objects without line ends', A + B, '1:a 1:b'],
  ['a header alone', 'campaignId,runId', ''],
  ['a mark alone', '\uFEFF', ''],
  ['bad elements', `[7,${A},"],",{"a":},${B}]`, '1:! 2:a 3:! 4:! 5:b'],
  ['an element that is never closed', `[\n${A.slice(0, -1)},\n${B}\n]`, '1:! 2:b'],
  ['a comment above an array', `// export\n[\n  ${A},\n  ${B}\n]`, '1:! 1:a 2:b'],
  ['an array that was cut', `[${A},`, '1:a 2:!'],
  [
    'objects as jq prints them',
    [A, B].map((text) => JSON.stringify(JSON.parse(text), null, 2)).join('\n'),
    '1:a 6:b',
  ],
  [
    'titles and empty rows',
    'sep=;\n[Export], "May\n\n Campaign ID ;RUN_ID;contact id\n;;\nc;r; 007 \n',
    '6:007',
  ],
  ['old Mac line ends', 'campaignId\trunId\tcontactId\rc\tr\ta\r', '2:a'],
  ['files that were joined', `${HEADER}c,r,a,\n\uFEFF${HEADER}c,r,b,`, '2:a 4:b'],
  [
    'joined files whose columns differ',
    `${HEADER}c,r,a,\n"Contact ID",x,run_id,campaignId\nb,,r,c`,
    '2:a 4:b',
  ],
  ['a title that names fields', `Campaign ID,c,Run ID,r\n${HEADER}c,r,a,`, '3:a'],
  ['a cell that names fields', `${HEADER}c,r,a,"no campaignId,status,"\nc,r,b,status`, '2:a 3:b'],
  ['a cell of several lines', `${HEADER}c,r,a,"one\n\n""two"""\nc,r,b,5" disk`, '2:a 5:b'],
  ['an unclosed quote', `${HEADER}c,r,x,"oops\nc,r,a,\nc,r,b,5"\n`, '2:! 3:a 4:b'],
  ['an unclosed quote among quoted rows', `${HEADER}c,r,"x,\n"c","r","a",""\nc,r,"y`, '2:! 3:a 4:!'],
  ['rows that do not fit', `${HEADER}c,r,a\nc\nc,r,x,1,2\nc,r,b,,,`, '2:a 3:! 4:! 5:b'],
  [
    'whole ids that pandas wrote as floats',
    `${HEADER}c,r,12345.0,\nc,r,1.10,\nc,r,9007199254740992.0,`,
    '2:12345 3:1.10 4:!',
  ],
  ['an id that a spreadsheet rounded', `${HEADER}c,r,1.23E+17,\nc,r,12e45,`, '2:! 3:12e45'],
  ['Latin-1', Buffer.from(`${HEADER}c,r,é,\nc,r,è,\nc,r,a,café`, 'latin1'), '2:! 3:! 4:a'],
])('%s', async (_name, content, expected) => expect(await outline(content)).toBe(expected));

test.each([
  [Buffer.from(`\uFEFF${A}\n${B}`, 'utf16le'), 'not UTF-8'],
  ['c,r,1\nc,r,2', 'no header row'],
  ['campaignId,runId,contactIdc,r,1c,r,2', '--data-binary'],
  [JSON.stringify({ campaignId: 'c', source: 's', contactIds: [1, 2] }), 'Did you mean contactId?'],
  ['campaignId,runId,run_id\nc,1,2', 'two columns for runId'],
  ['campaignId,runn_id,contactId\nc,r,1', 'Did you mean runId?'],
  [gzipSync(A).subarray(0, -12), 'gzip data is damaged'],
])('names the cause (%#)', async (content, cause) => {
  expect((await read(content)).map(({ error }) => error)).toEqual([expect.stringContaining(cause)]);
});

test('a quoted stack trace stays one cell, also where a line of it has the width of a row', async () => {
  const message = 'Error\n  at load(a, b, c)\n  at main';
  expect(await read(`task,status,message\nload,failed,"${message}"`)).toMatchObject([{ event: { message } }]);
});

test('OpenLineage may start with a byte order mark', async () => {
  expect(await lineageEventsIn(Readable.from(['\uFEFF{"job":1}']), {})).toEqual([{ job: 1 }]);
});

test('the nulls of a database export are empty cells', async () => {
  const [{ event }] = await read('campaignId,runId,contactId,status\nc,NULL,1,\\N');
  expect(event).toMatchObject({ runId: null, status: null });
});

test('a line may hold exactly 1 MiB', async () => {
  const padded = (bytes) => json('a', { pad: 'é'.padEnd(bytes - json('a', { pad: '' }).length - 1, 'x') });
  const lines = [padded(MAX_LINE_BYTES), padded(MAX_LINE_BYTES + 1), B];
  expect(await outline(lines.join('\r\n'))).toBe('1:a 2:! 3:b');
  expect(await outline(`[${lines}]`)).toBe('1:a 2:! 3:b');
});

test('the size limit counts unzipped bytes', async () => {
  await expect(read(gzipSync(' '.repeat(3e6)), 100, { maxBytes: 2 ** 20 })).rejects.toThrow(TooLargeError);
});

test.each([`${A}\n`, `${HEADER}c,r,a,\n`])('a pipe that stays open is read as it comes', async (text) => {
  const pipe = new PassThrough();
  pipe.write(text);
  const { value } = await readEvents(pipe)[Symbol.asyncIterator]().next();
  expect(value).toMatchObject([{ event: { contactId: 'a' } }]);
});

test('every format gives the same events, however it is cut into chunks', async () => {
  const id = fc
    .string({ unit: fc.constantFrom(...'a0 ,;"\\{}[]:é😀'), maxLength: 6 })
    .map((text) => `<${text}>`);
  const event = fc.record({
    type: fc.constant('record'),
    campaignId: id,
    runId: id,
    contactId: id,
    source: id,
    status: fc.constantFrom(null, 'sent'),
  });
  const property = fc.asyncProperty(
    fc.array(event, { minLength: 1 }),
    fc.integer({ min: 1, max: 90 }),
    async (events, size) => {
      const ndjson = events.map((one) => JSON.stringify(one)).join('\r\n');
      const forms = [
        ndjson,
        gzipSync(ndjson),
        JSON.stringify(events),
        JSON.stringify(events, null, 2),
        events.map((one) => JSON.stringify(one, null, '\t')).join('\n'),
        ...[',', ';', '\t'].map((delimiter) =>
          stringify(events, { header: true, delimiter, bom: true, quoted: size % 2 === 0 }),
        ),
      ];
      for (const form of forms)
        expect((await read(form, size)).map((line) => line.event ?? line)).toEqual(events);
    },
  );
  await fc.assert(property, { seed: 3, numRuns: 60 });
});

test('junk never throws, and reads the same in any chunks', async () => {
  const piece = fc.constantFrom(
    A,
    HEADER,
    'c,r,a,',
    '\n',
    '\n',
    '"',
    '""',
    ...'{}[],:\\ \t\r\0\u00a0\uFEFFx',
  );
  const junk = fc
    .tuple(fc.constantFrom('', HEADER, '['), fc.array(piece, { size: 'medium' }))
    .map(([start, pieces]) => start + pieces.join(''));
  const property = fc.asyncProperty(
    fc.oneof(junk, junk, fc.uint8Array()),
    fc.integer({ min: 1, max: 40 }),
    async (content, size) => {
      expect(await read(content, size)).toEqual(await read(content));
    },
  );
  await fc.assert(property, { seed: 4, numRuns: 1500 });
});
