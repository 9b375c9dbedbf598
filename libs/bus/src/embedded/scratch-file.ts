import { InputError } from '@batchwatch/contracts';
import type { Delivery } from '../bus.ts';
import type { BusFile, Ticket } from './bus-file.ts';

export type Messages = Pick<BusFile, keyof BusFile>;

/** Stands in for the file where nothing has to outlive the process. */
export function scratchFile(): Messages {
  const messages = new Map<Ticket, Delivery>();
  return {
    topics: () => [],
    subscriptions: () => [],
    recover: () => Promise.resolve([]),
    read: (ticket) => messages.get(ticket)!,
    declare: () => Promise.resolve(),
    async write(postings) {
      for (const { tickets, message } of postings)
        for (const ticket of tickets) messages.set(ticket, message);
    },
    ack(tickets) {
      for (const ticket of tickets) messages.delete(ticket);
    },
    copyTo: () => Promise.reject(new InputError('A scratch bus cannot be copied.')),
    close: () => Promise.resolve(),
  };
}
