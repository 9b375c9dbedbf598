import { pipeline } from 'node:stream';
import { StringDecoder } from 'node:string_decoder';
import { createGunzip } from 'node:zlib';
import { TooLargeError } from './refusal.ts';

export type Input = AsyncIterable<Buffer | string>;

export interface Metering {
  /** Past this many bytes, after gzip, reading stops with a TooLargeError. */
  maxBytes?: number;
  /** Is told the size of each chunk, after gzip. It may throw to stop the reading. */
  onRead?: (bytes: number) => void;
}

const CHUNK_BYTES = 64 * 1024;
const GZIP = Buffer.from([0x1f, 0x8b]);

async function* inChunks(input: Input): AsyncGenerator<Buffer> {
  for await (const piece of input) {
    const bytes = typeof piece === 'string' ? Buffer.from(piece) : piece;
    for (let at = 0; at < bytes.length; at += CHUNK_BYTES) yield bytes.subarray(at, at + CHUNK_BYTES);
  }
}

async function* unzipped(input: Input): AsyncIterable<Buffer> {
  const chunks = inChunks(input);
  let head = Buffer.alloc(0);
  while (head.length < GZIP.length) {
    const next = await chunks.next();
    if (next.done) break;
    head = Buffer.concat([head, next.value]);
  }
  async function* whole(): AsyncIterable<Buffer> {
    try {
      yield head;
      yield* chunks;
    } finally {
      await chunks.return(undefined);
    }
  }
  if (!GZIP.equals(head.subarray(0, GZIP.length))) yield* whole();
  // A failure anywhere in the pipeline is thrown by its last stream.
  else yield* pipeline(whole(), createGunzip({ chunkSize: CHUNK_BYTES }), () => undefined);
}

/** The input as text in small chunks, unzipped, with `\n` for every kind of line end. */
export async function* textOf(
  input: Input,
  { maxBytes = Infinity, onRead }: Metering,
): AsyncIterable<string> {
  const decoder = new StringDecoder();
  let size = 0;
  let endedInReturn = false;
  for await (const bytes of unzipped(input)) {
    size += bytes.length;
    if (size > maxBytes)
      throw new TooLargeError(`the input holds more than ${maxBytes / 2 ** 20} MB once unzipped`);
    onRead?.(bytes.length);
    let text = decoder.write(bytes);
    if (text === '') continue;
    if (endedInReturn && text.startsWith('\n')) text = text.slice(1);
    endedInReturn = text.endsWith('\r');
    yield text.includes('\r') ? text.replace(/\r\n?/g, '\n') : text;
  }
  yield decoder.end();
}
