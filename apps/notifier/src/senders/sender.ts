import { HOUR, SECOND } from '@batchwatch/clock';
import { type Notification, messageOf } from '@batchwatch/contracts';

export const SEND_TIMEOUT = 10 * SECOND;

export interface Mail {
  notification: Notification;
  /** It only marks an alert as acknowledged, where a channel can show that. */
  isAck?: boolean;
  /** It tells of harm that the trouble has done, and the trouble itself is as it was. */
  isHarm?: boolean;
}

export interface Message {
  /** The mail that it stands for. */
  covers: Mail[];
  /** The least time until the next message. */
  gap?: number;
  /** Throws a SendError unless the receiver has taken it. */
  send(): Promise<unknown>;
}

/** One kind of channel. */
export interface Sender {
  /** It can mark an alert as acknowledged without troubling anyone again. */
  showsAcks?: boolean;
  /** People read each message, so a trickle of missed slots is better gathered. */
  isRead?: boolean;
  /** Loads its client, so that the first alert need not wait for that. */
  prepare?(): Promise<unknown>;
  /** The next message, out of what is waiting, oldest first. */
  compose(waiting: Mail[]): Message | Promise<Message>;
}

/** Whether it may pass by itself, lies in this one message, or lies in the channel's address or key. */
export type Fault = 'passing' | 'message' | 'channel';

/** Slack answers 400 for these too, although no other message would fare better. */
const DEAD_WEBHOOK = /^(user_not_found|invalid_token|no_active_hooks|no_service_id|no_team|team_disabled)$/;

function faultOf(status: number, body: string): Fault {
  if (DEAD_WEBHOOK.test(body)) return 'channel';
  if ([400, 413, 422].includes(status)) return 'message';
  return status < 500 && ![408, 409, 425, 429].includes(status) ? 'channel' : 'passing';
}

/** Its message never holds the receiver's address, which is a secret. */
export class SendError extends Error {
  constructor(
    message: string,
    readonly fault: Fault = 'passing',
    /** The `Retry-After` header, if the receiver sent one. */
    private readonly retryAfter: string | null = null,
  ) {
    super(message);
  }

  static ofResponse({ status, headers }: Response, body = ''): SendError {
    // Receivers name the fault in one word. Anything longer may quote the address.
    const code = /^[a-z_]{1,40}$/.test(body) ? ` (${body})` : '';
    return new SendError(
      `the receiver answered ${status}${code}`,
      faultOf(status, body),
      headers.get('retry-after'),
    );
  }

  static ofNetwork(error: unknown): SendError {
    let cause = error;
    while (cause instanceof Error && cause.cause) cause = cause.cause;
    const { name, code } = cause as NodeJS.ErrnoException;
    if (name === 'TimeoutError') return new SendError(`no answer within ${SEND_TIMEOUT / SECOND} s`);
    return new SendError(
      `the receiver could not be reached (${code ?? messageOf(cause).replace(/\S+:\/\/\S+/g, '…')})`,
    );
  }

  /** The time before which the receiver asked to be left alone. */
  notBefore(now: number): number | undefined {
    if (!this.retryAfter) return undefined;
    const time = /^[\d.]+$/.test(this.retryAfter)
      ? now + Number(this.retryAfter) * SECOND
      : Date.parse(this.retryAfter);
    return Number.isNaN(time) ? undefined : Math.min(Math.ceil(time), now + HOUR);
  }
}
