import { randomUUID } from 'node:crypto';
import { SECOND } from '@batchwatch/clock';
import type { Stored, Write } from '@batchwatch/store';
import type { Entity, Moment, Unknown, Wake } from './entity.ts';
import { type Sealed, seal } from './sealed.ts';

/** How long a replica may stay silent about work it has claimed before another takes over. */
export const LEASE = 9 * SECOND;

/** Work that was decided on and is not known to be done. The replica that wrote it holds its lease. */
export type Parcel<Effect> = { id: string; leasedUntil: number } & (
  { publish: Sealed[] } | { effect: Effect }
);

export interface EntityRecord<State, Effect> {
  state: State;
  view: unknown;
  wakeAt?: number;
  /** The furthest that any decision has seen. */
  readUpTo: number;
  outbox: Parcel<Effect>[];
}

/** One thing to do to one entity. It may be done again, on a fresh draft, if another replica wrote first. */
export interface Step<State, Message, Effect> {
  key: string;
  take: (draft: Draft<State, Message, Effect>) => void;
  /** When the oldest fact behind it reached us. */
  since?: number;
  /** Filled in by the commit. */
  error?: unknown;
  published?: Promise<void>;
}

/** What has come of a draft. */
export interface Change<State, Effect> {
  write: Write<EntityRecord<State, Effect>>;
  /** What this replica must carry out once the write has succeeded. */
  claimed: Parcel<Effect>[];
  reasons: string[];
  /** The record is kept only for its outbox. */
  isGone: boolean;
}

/** One entity between loading it and writing it back. */
export class Draft<State, Message, Effect> {
  private readonly claimed: Parcel<Effect>[] = [];
  private readonly reasons: string[] = [];
  private state: State | undefined;
  private outbox: Parcel<Effect>[];
  private wakeAt: number | undefined;
  private deadline: number | undefined;
  private readUpTo: number;
  private toPublish: Sealed[] | undefined;

  constructor(
    private readonly entity: Entity<State, Message, Effect>,
    private readonly stored: Stored<EntityRecord<State, Effect>> | undefined,
    private readonly moment: Moment,
  ) {
    this.state = stored?.value.state;
    this.outbox = stored?.value.outbox ?? [];
    this.wakeAt = stored?.value.wakeAt;
    this.deadline = stored?.indexes.deadline;
    this.readUpTo = Math.min(stored?.value.readUpTo ?? 0, moment.now);
  }

  decide(message: Message | Wake | Unknown<Effect>, readUpTo = this.moment.readUpTo): void {
    // A process that has just started, or another replica, may know of less. That must not undo a verdict.
    this.readUpTo = Math.max(this.readUpTo, readUpTo);
    const decision = this.entity.decide(this.state, message, { ...this.moment, readUpTo: this.readUpTo });
    ({ state: this.state, wakeAt: this.wakeAt, deadline: this.deadline } = decision);
    this.reasons.push(decision.reason);
    if (decision.publish?.length) this.publish(seal(decision.publish));
    for (const effect of decision.effects ?? []) this.claim({ effect });
  }

  /** Messages of this very instant may still be in the batch, so absence is judged up to just before it. */
  receive(message: Message): void {
    this.decide(message, this.moment.readUpTo - 1);
  }

  /** Takes over work whose lease has run out by this time, and lets the entity look at its timers. */
  wake(expiredBy = this.moment.now): void {
    for (const parcel of this.outbox.filter(({ leasedUntil }) => leasedUntil <= expiredBy)) {
      if ('publish' in parcel) this.publish(parcel.publish);
      const error = 'its process stopped before the outcome was known';
      this.finish(
        parcel.id,
        'effect' in parcel ? { type: 'unknown', effect: parcel.effect, error } : undefined,
      );
    }
    this.decide({ type: 'wake' });
  }

  /** A result counts only while its parcel is in the outbox: after that the entity has been told `unknown`. */
  finish(id: string, result?: Message | Unknown<Effect>): void {
    if (!this.outbox.some((parcel) => parcel.id === id)) return;
    this.outbox = this.outbox.filter((parcel) => parcel.id !== id);
    if (result) this.decide(result);
  }

  renew(id: string): void {
    const leasedUntil = this.moment.now + LEASE;
    this.outbox = this.outbox.map((parcel) => (parcel.id === id ? { ...parcel, leasedUntil } : parcel));
  }

  /** Keeps an entity whose decision throws from blocking the timers of the rest. */
  postpone(): void {
    this.wakeAt = this.moment.now + LEASE;
    this.deadline = undefined;
  }

  /** Undefined if nothing has changed. */
  toChange(): Change<State, Effect> | undefined {
    const { state, outbox, wakeAt, deadline, stored, claimed, reasons } = this;
    if (state === undefined) return undefined;
    const sameState = state === stored?.value.state && outbox === stored.value.outbox;
    if (sameState && wakeAt === stored.value.wakeAt && deadline === stored.indexes.deadline) return undefined;
    const { view, isGone = false, ...listed } = this.entity.present(state);
    const isRemoved = isGone && outbox.length === 0;
    if (isRemoved && !stored) return undefined;
    const due = Math.min(wakeAt ?? Infinity, ...outbox.map(({ leasedUntil }) => leasedUntil));
    const write = {
      key: this.moment.key,
      ifVersion: stored?.version ?? 0,
      value: isRemoved ? undefined : { state, view, wakeAt, readUpTo: this.readUpTo, outbox },
      indexes: isRemoved ? {} : { ...listed, deadline, wakeAt: due < Infinity ? due : undefined },
    };
    return { write, claimed, reasons, isGone };
  }

  private publish(items: Sealed[]): void {
    if (!this.toPublish) this.claim({ publish: (this.toPublish = []) });
    this.toPublish.push(...items);
  }

  private claim(work: { publish: Sealed[] } | { effect: Effect }): void {
    const parcel = { id: randomUUID(), leasedUntil: this.moment.now + LEASE, ...work };
    this.outbox = [...this.outbox, parcel];
    this.claimed.push(parcel);
  }
}
