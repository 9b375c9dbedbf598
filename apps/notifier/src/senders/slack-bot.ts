import type { Channel } from '@batchwatch/config';
import { type Notification, byWhom } from '@batchwatch/contracts';
import type { Store, Stored } from '@batchwatch/store';
import { request, under } from './http.ts';
import { type Fault, type Mail, SendError, type Sender } from './sender.ts';
import { SLACK_GAP, inFull, slackMessage } from './slack-message.ts';

/** Slack allows about 50 edits a minute. */
const EDIT_GAP = 1200;
/** Up to this many new incidents wait for a thread each. More go together in one message. */
const THREADS_AT_ONCE = 8;
/** The head is gone or too old to edit, or the thread takes no replies. */
const CLOSED_THREAD =
  /\((message_not_found|cant_update_message|edit_window_closed|cannot_reply_to_message|\w*thread\w*)\)/;

/** The head of an incident's thread, and the trouble that it tells of. */
interface Thread {
  channel: string;
  ts: string;
  evidence: string;
}

function faultOf(code: string): Fault {
  if (/^(invalid_blocks|msg_|no_text)/.test(code)) return 'message';
  return /^(internal_error|fatal_error|service_unavailable|request_timeout|rate_?limited)$/.test(code)
    ? 'passing'
    : 'channel';
}

/** An incident is one thread, whose head is edited as it changes. */
export function slackBot(
  name: string,
  { token, channel, apiUrl }: NonNullable<Channel['slackBot']>,
  store: Store,
): Sender {
  const kind = `threads/${name}/${channel}`;

  async function call(method: string, body: object): Promise<Omit<Thread, 'evidence'>> {
    const headers = { authorization: `Bearer ${token}`, 'content-type': 'application/json; charset=utf-8' };
    const response = await request(under(apiUrl, method), JSON.stringify(body), headers);
    const answer = (await response.json().catch(() => ({}))) as Thread & { ok?: boolean; error?: string };
    if (answer.ok) return { channel: answer.channel, ts: answer.ts };
    const code = /^[a-z_]{1,40}$/.exec(answer.error ?? '')?.[0];
    throw new SendError(`Slack refused (${code ?? 'no readable answer'})`, code ? faultOf(code) : 'passing');
  }

  async function keep({ incidentId }: Notification, value: Thread | undefined, ifVersion = 0): Promise<void> {
    await store.write(kind, [{ key: incidentId, ifVersion, value }]);
  }

  async function start({ notification }: Mail, replaces?: number): Promise<void> {
    const head = await call('chat.postMessage', { channel, ...inFull([notification]) });
    const isOver = notification.kind === 'resolved' || notification.kind === 'notice';
    await keep(notification, isOver ? undefined : { ...head, evidence: notification.message }, replaces);
  }

  /** The edit goes first, since repeating it is harmless. */
  async function follow(mail: Mail, { value: thread, version }: Stored<Thread>): Promise<void> {
    const { notification, isAck, isHarm } = mail;
    const isOver = notification.kind === 'resolved';
    const { channel, ts } = thread;
    try {
      if (!isHarm) await call('chat.update', { ...inFull([headOf(mail, thread)]), channel, ts });
      if (isAck) return;
      const reply = { channel, thread_ts: ts, reply_broadcast: !isOver };
      await call('chat.postMessage', { ...reply, ...inFull([notification]) });
    } catch (error) {
      if (!(error instanceof SendError && CLOSED_THREAD.test(error.message))) throw error;
      return isAck ? undefined : start(mail, version);
    }
    if (isOver) await keep(notification, undefined, version);
    else if (notification.kind === 'updated' && !isHarm)
      await keep(notification, { ...thread, evidence: notification.message }, version);
  }

  return {
    showsAcks: true,
    isRead: true,
    async compose(waiting) {
      const threads = await store.read<Thread>(
        kind,
        waiting.map(({ notification }) => notification.incidentId),
      );
      // New trouble goes before replies to old.
      const loose = waiting.filter((_, index) => !threads[index]);
      const [first] = loose;
      if (!first)
        return { covers: [waiting[0]!], gap: EDIT_GAP, send: () => follow(waiting[0]!, threads[0]!) };
      if (first.isAck) return { covers: [first], send: () => Promise.resolve() };
      const news = loose.filter(({ isAck }) => !isAck);
      if (news.length <= THREADS_AT_ONCE)
        return { covers: [first], gap: SLACK_GAP, send: () => start(first) };
      const { body, ...message } = slackMessage(news);
      return { ...message, send: () => call('chat.postMessage', { channel, ...body }) };
    },
  };
}

function headOf({ notification, isAck }: Mail, { evidence }: Thread): Notification {
  const { kind, message, acknowledged } = notification;
  if (kind === 'resolved') return { ...notification, message: `${message}\nIt was: ${evidence}` };
  const lines = [kind === 'updated' && !isAck ? message : evidence];
  if (acknowledged) lines.push(byWhom('Acknowledged', acknowledged));
  return { ...notification, kind: 'opened', message: lines.join('\n') };
}
