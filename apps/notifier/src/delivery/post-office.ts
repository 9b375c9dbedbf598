import { type Notification, letterKey } from '@batchwatch/contracts';
import { Batcher, Context, type Entities, pagesOf } from '@batchwatch/runtime';
import type { Store } from '@batchwatch/store';
import { Inject, Injectable } from '@nestjs/common';
import { senderOf } from '../senders/index.ts';
import type { Mail } from '../senders/sender.ts';
import { type ChannelMessage, channels } from './channels.ts';
import { Mailbox } from './mailbox.ts';

/** Every notification is kept here, whichever channels there are. */
const HISTORY = 'notifications';

/** Puts notifications into their channels' mailboxes. Posting one twice changes nothing. */
@Injectable()
export class PostOffice {
  private readonly rounds = new Batcher<Mail[], void>((mail) => this.sort(mail.flat()), 2);

  constructor(
    @Inject(Context) private readonly context: Context,
    @Inject(channels) private readonly channels: Entities<unknown, ChannelMessage>,
  ) {}

  onApplicationBootstrap(): void {
    const senders = this.context.config.channels.flatMap((channel) => senderOf(channel, this.context) ?? []);
    // A client that cannot load fails again at its first send, where that is reported.
    void Promise.allSettled(senders.map(async (sender) => sender.prepare?.()));
  }

  post(mail: Mail[]): Promise<void> {
    return this.rounds.add(mail);
  }

  private async sort(repeated: Mail[]): Promise<void> {
    const { store, config, log } = this.context;
    const mail = [...new Map(repeated.map((one) => [one.notification.id, one])).values()];
    const news = mail.filter(({ isAck }) => !isAck).map(({ notification }) => notification);
    const bags = config.channels.flatMap((channel) => {
      const sender = senderOf(channel, this.context);
      const letters = mail.filter(
        ({ notification, isAck }) =>
          notification.channels.includes(channel.name) && (!isAck || sender?.showsAcks),
      );
      return sender && letters.length > 0 ? { name: channel.name, letters } : [];
    });
    const [isNew] = await Promise.all([
      remember(store, news),
      ...bags.map(({ name, letters }) => new Mailbox(store, name).add(letters)),
    ]);
    await this.channels.apply(bags.map(({ name }) => ({ key: name, message: { type: 'mail' } })));
    for (const { kind, subject, reason, message } of news.filter((_, index) => isNew[index]))
      log.info({ kind, subject: subject.name, reason }, message);
  }
}

const remember = (store: Store, notifications: Notification[]): Promise<boolean[]> =>
  store.write(
    HISTORY,
    notifications.map((value) => ({
      key: letterKey(value.since, value.id),
      ifVersion: 0,
      value,
      indexes: { listedAt: Date.parse(value.at) },
    })),
  );

export async function allNotifications(store: Store): Promise<Notification[]> {
  const all: Notification[] = [];
  for await (const page of pagesOf<Notification>(store, HISTORY, { index: 'listedAt' })) {
    all.push(...page.map(({ value }) => value));
  }
  return all;
}
