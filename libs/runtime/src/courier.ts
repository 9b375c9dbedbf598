import { chunksOf, messageOf } from '@batchwatch/contracts';
import { Chores } from './chores.ts';
import type { Context } from './context.ts';
import { type Change, LEASE, type Step } from './draft.ts';
import type { Entity, Unknown } from './entity.ts';

/** Beyond this, new messages wait on the bus, where they take no memory. */
const EFFECTS_AT_ONCE = 10_000;
/** Published mail stays in its outbox for a while. A virtual clock stands still during work, so there it does not. */
const CLEAR_AFTER = { timesTheWork: 100, atMost: LEASE / 3 };
/** More in one commit would hold up an alert. */
const CLEARED_AT_ONCE = 100;

interface Owner<State, Message, Effect> {
  take(steps: Step<State, Message, Effect>[]): Promise<unknown>;
  inBackground(work: Promise<unknown>): Promise<void>;
}

/** Carries out what entities have put in their outboxes, and strikes it off. */
export class Courier<State, Message, Effect> {
  readonly clearings: Chores<Step<State, Message, Effect>>;
  private readonly effects = new Set<Promise<void>>();

  constructor(
    private readonly entity: Entity<State, Message, Effect>,
    private readonly context: Context,
    private readonly owner: Owner<State, Message, Effect>,
  ) {
    this.clearings = new Chores(context.clock, (steps) => void owner.inBackground(this.clear(steps)));
  }

  async room(): Promise<void> {
    while (this.effects.size >= EFFECTS_AT_ONCE) await this.effects.values().next().value;
  }

  /** Resolves once the messages are published, or left in their outboxes for the next wake. */
  carryOut(written: Change<State, Effect>[], since: number, decidedAt: number): Promise<void> {
    const claims = written.flatMap(({ write: { key }, claimed }) =>
      claimed.map((parcel) => ({ key, ...parcel })),
    );
    for (const claim of claims.filter((claim) => 'effect' in claim)) {
      const done = this.owner.inBackground(this.perform(claim)).then(() => void this.effects.delete(done));
      this.effects.add(done);
    }
    const mail = claims.filter((claim) => 'publish' in claim);
    const published = this.context.publisher.post(
      mail.flatMap(({ publish }) => publish),
      since,
    );
    const clearLater = (): void => {
      const took = this.context.clock.now() - decidedAt;
      const patience = Math.min(CLEAR_AFTER.timesTheWork * took, CLEAR_AFTER.atMost - took);
      this.clearings.add(
        mail.map(({ key, id }) => ({ key, take: (draft) => draft.finish(id) })),
        written.some(({ isGone }) => isGone) ? 0 : patience,
      );
    };
    void this.owner.inBackground(published.then(clearLater));
    return published.catch(() => undefined);
  }

  private async clear(steps: Step<State, Message, Effect>[]): Promise<void> {
    for (const some of chunksOf(steps, CLEARED_AT_ONCE)) await this.owner.take(some);
  }

  private async perform({ key, id, effect }: { key: string; id: string; effect: Effect }): Promise<void> {
    const { owner, entity } = this;
    const { clock, log } = this.context;
    const renewLater = (): (() => void) =>
      clock.at(clock.now() + LEASE / 3, () => {
        cancelRenewal = renewLater();
        void owner.inBackground(owner.take([{ key, take: (draft) => draft.renew(id) }]));
      });
    let cancelRenewal = renewLater();
    const result = await entity.perform?.(effect).catch((error: unknown): Unknown<Effect> => {
      log.warn({ err: error, kind: entity.kind, key }, 'an effect failed');
      return { type: 'unknown', effect, error: messageOf(error) };
    });
    cancelRenewal();
    await owner.take([{ key, take: (draft) => draft.finish(id, result) }]);
  }
}
