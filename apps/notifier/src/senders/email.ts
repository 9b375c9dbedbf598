import { SECOND } from '@batchwatch/clock';
import type { Channel } from '@batchwatch/config';
import { type Notification, cut } from '@batchwatch/contracts';
import { SEND_TIMEOUT, SendError, type Sender } from './sender.ts';
import { factsOf, headline, linksOf, tally } from './wording.ts';

const GAP = 10 * SECOND;
const TIMEOUTS = {
  connectionTimeout: SEND_TIMEOUT,
  greetingTimeout: SEND_TIMEOUT,
  socketTimeout: SEND_TIMEOUT,
};

/** Whatever is waiting goes in one plain-text mail. */
export function email({ smtp, from, to }: NonNullable<Channel['email']>): Sender {
  async function send(notifications: Notification[]): Promise<void> {
    const { createTransport } = await import('nodemailer');
    const { protocol, password, hostname } = new URL(smtp);
    const isLoopback = /^(localhost|127\.[\d.]+|\[::1\])$/.test(hostname);
    const requireTLS = protocol === 'smtp:' && password !== '' && !isLoopback;
    const options = new URL(smtp);
    for (const [key, value] of Object.entries({ ...TIMEOUTS, requireTLS }))
      if (!options.searchParams.has(key)) options.searchParams.set(key, String(value));
    await createTransport(options.href)
      .sendMail({ from, to, ...mailOf(notifications) })
      .catch((error: unknown) => Promise.reject(errorOf(error)));
  }
  return {
    isRead: true,
    compose: (covers) => ({ covers, gap: GAP, send: () => send(covers.map((mail) => mail.notification)) }),
  };
}

function mailOf(notifications: Notification[]): object {
  const [first, ...rest] = notifications as [Notification, ...Notification[]];
  const texts = notifications.map((notification) => {
    const links = linksOf(notification).map(([label, url]) => `${label}: ${url}`);
    return [headline(notification), notification.message, ...factsOf(notification), ...links].join('\n');
  });
  return {
    subject: `[Batchwatch] ${rest.length > 0 ? tally(notifications) : cut(headline(first), 200)}`,
    text: texts.join('\n\n'),
    // Mail programs drop a repeated id, so it may repeat only when the content does.
    messageId: `<${first.id}.${notifications.length}@batchwatch>`,
    references: rest.length > 0 ? undefined : `<${first.incidentId}@batchwatch>`,
    headers: { 'Auto-Submitted': 'auto-generated' },
  };
}

/** The server's own words are left out, as they may quote the login. */
function errorOf(error: unknown): SendError {
  const { code, responseCode } = error as { code?: string; responseCode?: number };
  if (!responseCode) return SendError.ofNetwork(error);
  const fault = responseCode < 500 ? 'passing' : code === 'EMESSAGE' ? 'message' : 'channel';
  return new SendError(`the mail server answered ${responseCode} (${code})`, fault);
}
