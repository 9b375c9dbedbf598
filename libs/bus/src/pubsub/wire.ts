import { DAY, SECOND } from '@batchwatch/clock';
import { InputError, chunksOf } from '@batchwatch/contracts';
import type { protos } from '@google-cloud/pubsub';
import type { Delivery, OutgoingMessage } from '../bus.ts';
import { bytesOf, sizeOf } from '../rules.ts';

const SINCE = 'batchwatch-since';
/** Pub/Sub keeps nothing longer, so no fact can have been on its way for longer. */
const OLDEST_SINCE = 31 * DAY;

// The size limits are 10 MB and 512 KB; the rest is room for framing.
const PUBLISH_LIMITS = { count: 1000, bytes: 9_500_000 };
const ACK_LIMITS = { count: 2500, bytes: 480_000 };
const FRAMING_PER_ATTRIBUTE = 10;

export interface Encoded {
  data: Buffer;
  attributes: Record<string, string>;
}

export interface Received {
  ackId: string;
  bytes: number;
  delivery: Delivery;
}

export function encode({ data, attributes, since }: OutgoingMessage, now: number): Encoded {
  return { data: bytesOf(data), attributes: { ...attributes, [SINCE]: String(since ?? now) } };
}

export function decode({ ackId, message }: protos.google.pubsub.v1.IReceivedMessage): Received {
  const { seconds, nanos } = message?.publishTime ?? {};
  const publishedAt = Number(seconds ?? 0) * SECOND + Math.floor((nanos ?? 0) / 1e6);
  const { [SINCE]: stamp, ...attributes } = message?.attributes ?? {};
  const claimed = Number(stamp);
  const since = claimed <= publishedAt && claimed >= publishedAt - OLDEST_SINCE ? claimed : publishedAt;
  const data = Buffer.isBuffer(message?.data) ? message.data : Buffer.alloc(0);
  return {
    ackId: ackId ?? '',
    bytes: sizeOf(data, attributes),
    delivery: { id: message?.messageId ?? '', data, attributes, publishedAt, since },
  };
}

export const encodedSize = ({ data, attributes }: Encoded): number =>
  sizeOf(data, attributes) + FRAMING_PER_ATTRIBUTE * Object.keys(attributes).length;

export function publishRequests(messages: Encoded[]): Encoded[][] {
  if (messages.some((message) => encodedSize(message) > PUBLISH_LIMITS.bytes)) {
    throw new InputError(`A message for Pub/Sub may hold at most ${PUBLISH_LIMITS.bytes / 1e6} MB.`);
  }
  return split(messages, encodedSize, PUBLISH_LIMITS);
}

export function ackRequests(messages: Received[]): string[][] {
  const ackIds = messages.map(({ ackId }) => ackId);
  return split(ackIds, (ackId) => ackId.length, ACK_LIMITS);
}

/** Each item takes its share of the bytes at least, which keeps the count within its limit too. */
function split<Item>(
  items: Item[],
  size: (item: Item) => number,
  { count, bytes }: typeof ACK_LIMITS,
): Item[][] {
  return [...chunksOf(items, bytes, (item) => Math.max(size(item), bytes / count))];
}
