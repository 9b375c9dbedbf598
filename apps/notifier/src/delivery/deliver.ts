import { SECOND } from '@batchwatch/clock';
import { type Context, groupBy } from '@batchwatch/runtime';
import { senderOf } from '../senders/index.ts';
import { SendError } from '../senders/sender.ts';
import { Mailbox, type Unsent } from './mailbox.ts';
import { NO_TRICKLE, type Trickle, afterDrop, gatheredUntil, isDrop } from './trickle.ts';

const LETTERS_A_TURN = 1000;
/** A turn ends well within its lease, so that a replica which has lost that does not send on. */
const TURN = 2 * SECOND;

/** `count` is how many letters were sent in the turn. */
export type Outcome =
  /** `nextAt` is when there is more to send. */
  | { type: 'sent'; count: number; gap: number; nextAt: number | null; trickle?: Trickle }
  | { type: 'refused'; count: number; error: string; isLasting: boolean; notBefore?: number };

/** Sends first and records afterwards, so a crash between the two repeats a message and never loses one. */
export async function deliver(name: string, trickle: Trickle, context: Context): Promise<Outcome> {
  const { config, store, clock, log } = context;
  const channel = config.channels.find((candidate) => candidate.name === name);
  const sender = channel && senderOf(channel, context);
  const startedAt = clock.now();
  if (!sender) return { type: 'sent', count: 0, gap: 0, nextAt: startedAt + TURN };
  const mailbox = new Mailbox(store, name);
  const unsent = await mailbox.unsent(LETTERS_A_TURN);
  // A full turn may hide other mail behind what is gathered.
  const mayGather = sender.isRead && unsent.length < LETTERS_A_TURN;
  const { due, laterAt } = turnOf(unsent, mayGather ? trickle : NO_TRICKLE, startedAt);
  const waiting = new Map(due.map((letter) => [letter.value.mail, letter]));

  let [count, gap] = [0, 0];
  while (waiting.size > 0 && gap === 0 && clock.now() < startedAt + TURN) {
    const message = await sender.compose([...waiting.keys()]);
    const letters = message.covers.flatMap((mail) => waiting.get(mail) ?? []);
    try {
      await message.send();
    } catch (error) {
      if (!(error instanceof SendError)) throw error;
      log.warn({ channel: name }, `could not deliver: ${error.message}`);
      if (error.fault === 'message') await mailbox.markRefused(letters, error.message, clock.now());
      const isLasting = error.fault === 'channel';
      return {
        type: 'refused',
        count,
        error: error.message,
        isLasting,
        notBefore: error.notBefore(clock.now()),
      };
    }
    await mailbox.markSent(letters, clock.now());
    for (const mail of message.covers) waiting.delete(mail);
    count += letters.length;
    gap = message.gap ?? 0;
  }
  const hasMore = waiting.size > 0 || (count > 0 && unsent.length === LETTERS_A_TURN);
  const hasDripped =
    startedAt >= gatheredUntil(trickle) && due.some(({ value }) => isDrop(value.mail, trickle));
  const nextAt = hasMore ? startedAt : laterAt;
  return { type: 'sent', count, gap, nextAt, trickle: hasDripped ? afterDrop(trickle, startedAt) : trickle };
}

const retryAtOf = ([first]: Unsent[]): number => first?.value.refused?.retryAt ?? 0;

/**
 * The letters for this turn, and when the next of the others is due. An incident whose letter was refused is
 * tried only when no other waits, and then in turn with its like, so that it holds up none.
 */
function turnOf(unsent: Unsent[], trickle: Trickle, now: number): { due: Unsent[]; laterAt: number | null } {
  const incidents = [...groupBy(unsent, ({ value }) => value.mail.notification.incidentId).values()];
  const refused = incidents.filter(retryAtOf).sort((a, b) => retryAtOf(a) - retryAtOf(b));
  const until = gatheredUntil(trickle);
  const gathered =
    until > now
      ? incidents.filter((letters) => letters.every(({ value }) => isDrop(value.mail, trickle)))
      : [];
  const setAside = new Set([...refused, ...gathered].flat());
  const fresh = unsent.filter((letter) => !setAside.has(letter));
  const retried = fresh.length > 0 ? [] : refused.filter((letters) => retryAtOf(letters) <= now);
  const next = refused[retried.length];
  const laterAt = Math.min(next ? retryAtOf(next) : Infinity, gathered[0] ? until : Infinity);
  return { due: [...fresh, ...retried.flat()], laterAt: laterAt < Infinity ? laterAt : null };
}
