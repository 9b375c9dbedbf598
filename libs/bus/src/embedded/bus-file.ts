import { join } from 'node:path';
import { FORMAT_VERSION, refuseNewerFormat, throwCause } from '@batchwatch/contracts';
import { type Database, type RootDatabase, open } from 'lmdb';
import type { Logger } from 'pino';
import type { Delivery, Subscription } from '../bus.ts';

/** What a queue needs to know about a stored message. It is all in the key, so a restart reads no bodies. */
export interface Ticket {
  subscription: string;
  serial: number;
  since: number;
  bytes: number;
}

/** A message, and a ticket for each subscription that is owed it. */
export interface Posting {
  serial: number;
  message: Delivery;
  tickets: Ticket[];
}

/** The serial comes first, so that a commit touches few pages. */
type Key = [serial: number, subscription: string, since: number, bytes: number];

const FILE = 'bus.mdb';
const ACKS_WAIT = 50;

const keyOf = ({ subscription, serial, since, bytes }: Ticket): Key => [serial, subscription, since, bytes];

/** The embedded bus on disk. Writes made close together share one commit, and resolve once it is flushed. */
export class BusFile {
  private readonly topicNames: Database<true, string>;
  private readonly topicBySubscription: Database<string, string>;
  private readonly messages: Database<Delivery, number>;
  private readonly owed: Database<true, Key>;
  /** By serial. A message goes with its last ticket. */
  private readonly ticketCounts = new Map<number, number>();
  private readonly acked: Ticket[][] = [];
  private ackTimer: NodeJS.Timeout | undefined;
  private lastWrite: Promise<unknown> | undefined;

  private constructor(
    private readonly root: RootDatabase,
    private readonly log: Logger,
  ) {
    this.topicNames = root.openDB({ name: 'topics' });
    this.topicBySubscription = root.openDB({ name: 'subscriptions' });
    this.messages = root.openDB({ name: 'messages' });
    this.owed = root.openDB({ name: 'tickets' });
  }

  static async open(folder: string, log: Logger): Promise<BusFile> {
    const path = join(folder, FILE);
    // With overlapping syncs, a write would resolve before it is on the disk.
    const root = open({ path, overlappingSync: false });
    try {
      const meta = root.openDB<number, string>({ name: 'meta' });
      refuseNewerFormat(meta.get('format') ?? FORMAT_VERSION, path);
      await meta.put('format', FORMAT_VERSION).catch(throwCause);
      return new BusFile(root, log);
    } catch (error) {
      await root.close();
      throw error;
    }
  }

  topics(): string[] {
    return [...this.topicNames.getKeys()];
  }

  subscriptions(): Subscription[] {
    return [...this.topicBySubscription.getRange()].map(({ key, value }) => ({ name: key, topic: value }));
  }

  /** The tickets that the last process left. Call it once, before anything is written. */
  async recover(): Promise<Ticket[]> {
    const [owed, stale]: [Ticket[], Ticket[]] = [[], []];
    for (const [serial, subscription, since, bytes] of this.owed.getKeys()) {
      this.ticketCounts.set(serial, (this.ticketCounts.get(serial) ?? 0) + 1);
      // An ack that could not be written leaves its ticket behind.
      (this.messages.doesExist(serial) ? owed : stale).push({ subscription, serial, since, bytes });
    }
    await this.remove(stale);
    return owed;
  }

  read(ticket: Ticket): Delivery {
    const message = this.messages.get(ticket.serial);
    if (!message)
      throw new Error(`A message of ${ticket.subscription} is gone. Does another process use this folder?`);
    return message;
  }

  async declare(topics: string[], subscriptions: Subscription[]): Promise<void> {
    await Promise.all([
      ...topics.map((topic) => this.topicNames.put(topic, true)),
      ...subscriptions.map(({ name, topic }) => this.topicBySubscription.put(name, topic)),
    ]).catch(throwCause);
  }

  /** Resolves in the order of the calls, which LMDB's own promises do not. */
  async write(postings: Posting[]): Promise<void> {
    const written = this.root
      .batch(() => {
        for (const { serial, message, tickets } of postings) {
          void this.messages.put(serial, message);
          for (const ticket of tickets) void this.owed.put(keyOf(ticket), true);
          this.ticketCounts.set(serial, tickets.length);
        }
      })
      .catch(throwCause);
    this.lastWrite = Promise.allSettled([this.lastWrite, written]).then(() => written);
    await this.lastWrite;
  }

  /** Acks wait, as a commit of their own would hold up the next message. One that a crash loses only repeats a delivery. */
  ack(tickets: Ticket[]): void {
    this.acked.push(tickets);
    this.ackTimer ??= setTimeout(() => void this.writeAcks(), ACKS_WAIT).unref();
  }

  private async writeAcks(): Promise<void> {
    clearTimeout(this.ackTimer);
    this.ackTimer = undefined;
    await this.remove(this.acked.splice(0).flat()).catch((err: unknown) =>
      this.log.error({ err }, 'Could not record acks; their messages will be repeated after a restart'),
    );
  }

  private async remove(tickets: Ticket[]): Promise<void> {
    const removal = this.root.batch(() => {
      for (const ticket of tickets) {
        void this.owed.remove(keyOf(ticket));
        const left = (this.ticketCounts.get(ticket.serial) ?? 1) - 1;
        if (left > 0) this.ticketCounts.set(ticket.serial, left);
        else if (this.ticketCounts.delete(ticket.serial)) void this.messages.remove(ticket.serial);
      }
    });
    await removal.catch(throwCause);
  }

  async copyTo(folder: string): Promise<void> {
    await this.writeAcks();
    return this.root.backup(join(folder, FILE), true);
  }

  async close(): Promise<void> {
    await this.writeAcks();
    return this.root.close();
  }
}
