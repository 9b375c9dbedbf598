import { DAY, MINUTE, isoTime } from '@batchwatch/clock';
import { type Delivery, letterKey, mailboxOf } from '@batchwatch/contracts';
import type { Store, Stored } from '@batchwatch/store';
import type { Mail } from '../senders/sender.ts';

const RETRY_REFUSED_AFTER = MINUTE;
const GIVE_UP_AFTER = DAY;

export interface Letter {
  view: Delivery;
  /** Until it has been sent. */
  mail?: Mail;
  /** The receiver turned down this very message. */
  refused?: { since: number; retryAt: number };
}

export type Unsent = Stored<Letter & { mail: Mail }>;

/** What one channel has been asked to send. Sent letters stay, so that a repeated notification is known. */
export class Mailbox {
  private readonly kind: string;

  constructor(
    private readonly store: Store,
    private readonly channel: string,
  ) {
    this.kind = mailboxOf(channel);
  }

  async add(letters: Mail[]): Promise<void> {
    const waiting = { channel: this.channel, status: 'waiting', sentAt: null, error: null } as const;
    await this.store.write<Letter>(
      this.kind,
      letters.map((mail) => {
        const { id, kind, at, since } = mail.notification;
        return {
          key: letterKey(since, id),
          ifVersion: 0,
          value: { view: { ...waiting, notificationId: id, kind, at }, mail },
          indexes: { troubleAt: Date.parse(at) },
        };
      }),
    );
  }

  /** Oldest first. */
  unsent(limit: number): Promise<Unsent[]> {
    return this.store.scan(this.kind, { index: 'troubleAt', limit });
  }

  markSent(letters: Unsent[], now: number): Promise<void> {
    return this.rewrite(letters, ({ view }) => ({
      view: { ...view, status: 'sent', sentAt: isoTime(now), error: null },
    }));
  }

  /** Sets them aside for a while, so that they block no other incident's letters. */
  markRefused(letters: Unsent[], error: string, now: number): Promise<void> {
    return this.rewrite(letters, ({ view, mail, refused }) => {
      const since = refused?.since ?? now;
      return now - since >= GIVE_UP_AFTER
        ? { view: { ...view, status: 'refused', error } }
        : { view: { ...view, error }, mail, refused: { since, retryAt: now + RETRY_REFUSED_AFTER } };
    });
  }

  private async rewrite(letters: Unsent[], change: (letter: Letter) => Letter): Promise<void> {
    await this.store.write<Letter>(
      this.kind,
      letters.map(({ key, version, value: before, indexes }) => {
        const value = change(before);
        return { key, ifVersion: version, value, indexes: value.mail ? indexes : {} };
      }),
    );
  }
}
