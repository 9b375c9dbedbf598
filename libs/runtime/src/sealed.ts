import { type Outgoing, TOPICS, type Topic, chunksOf } from '@batchwatch/contracts';
import { groupBy } from './group.ts';

const MESSAGE_LENGTH = 500_000;

/** Items as they will travel, with commas between them. An outbox holds these far more cheaply than the items. */
export type Sealed = [topic: Topic, json: string];

export const sealOne = ({ topic, item }: Outgoing): Sealed => [topic, JSON.stringify(item)];

/** Each topic's pieces, joined as far as they fit one message. */
export function joined(pieces: Sealed[]): [Topic, string[]][] {
  return Array.from(
    groupBy(pieces, ([topic]) => topic),
    ([topic, own]) => {
      const texts = own.map(([, json]) => json);
      if ('single' in TOPICS[topic]) return [topic, texts];
      return [
        topic,
        Array.from(
          chunksOf(texts, MESSAGE_LENGTH, ({ length }) => length),
          (chunk) => chunk.join(','),
        ),
      ];
    },
  );
}

export const seal = (items: Outgoing[]): Sealed[] =>
  joined(items.map(sealOne)).flatMap(([topic, texts]) => texts.map((json): Sealed => [topic, json]));
