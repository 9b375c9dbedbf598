import { SECOND } from '@batchwatch/clock';
import { InputError, messageOf, chunksOf } from '@batchwatch/contracts';
import type { Provider, Type } from '@nestjs/common';
import { Batcher } from './batcher.ts';
import { Context } from './context.ts';
import { Courier } from './courier.ts';
import { type Change, Draft, type EntityRecord, LEASE, type Step } from './draft.ts';
import type { Entity } from './entity.ts';
import { Errand } from './errand.ts';
import { groupBy } from './group.ts';
import { Timer } from './timer.ts';
import { pagesOf } from './views.ts';

const REVISED_AT_ONCE = 500;

/** Runs all entities of one kind: load, decide, compare-and-set, then publish and perform. */
export class Entities<State, Message, Effect = never> {
  private readonly commits = new Batcher<Step<State, Message, Effect>[], void>((steps) =>
    this.commit(steps.flat()).catch((error: unknown) => {
      // The write may have happened or not, so only the store knows what is due.
      for (const timer of Object.values(this.timers)) timer.expect(this.context.clock.now() + SECOND);
      throw error;
    }),
  );
  private readonly inProgress = new Set<Promise<void>>();
  private readonly timers: Record<'wakeAt' | 'deadline', Timer>;
  private readonly courier: Courier<State, Message, Effect>;
  private readonly succession: Errand;
  private readonly revision: Errand;
  private stopping = false;

  /** Provides the entities under their factory, as in `@Inject(batchRuns)`. */
  static provider<State, Message, Effect, Needs extends unknown[]>(
    define: (context: Context, ...needs: Needs) => Entity<State, Message, Effect>,
    needs: Type[] = [],
  ): Provider {
    return {
      provide: define,
      inject: [Context, ...needs],
      useFactory: (context: Context, ...injected: Needs) =>
        new Entities(define(context, ...injected), context),
    };
  }

  constructor(
    private readonly entity: Entity<State, Message, Effect>,
    private readonly context: Context,
  ) {
    this.courier = new Courier(entity, context, {
      take: (steps) => this.take(steps),
      inBackground: (work) => this.inBackground(work),
    });
    const leasedBefore = context.clock.now() + LEASE - 1;
    this.succession = new Errand(context, `take over ${entity.kind}`, () => this.takeOver(leasedBefore));
    this.revision = new Errand(context, `apply the config to ${entity.kind}`, () => this.revise());
    const timer = (index: 'wakeAt' | 'deadline', reached: () => number): Timer =>
      new Timer(context, { kind: entity.kind, index, reached, wake: (keys) => this.wake(keys) });
    this.timers = {
      wakeAt: timer('wakeAt', () => context.clock.now()),
      deadline: timer('deadline', () => this.readUpTo()),
    };
  }

  /** Resolves once the decisions are durable and their messages published. Those inherit `since`. */
  async apply(messages: { key: string; message: Message }[], since?: number): Promise<void> {
    await this.context.clock.hold(this.courier.room());
    const steps = await this.take(
      messages.map(({ key, message }) => ({ key, since, take: (draft) => draft.receive(message) })),
    );
    const failed = steps.find((step) => 'error' in step);
    if (failed) throw new InputError(`No decision could be made: ${messageOf(failed.error)}`);
  }

  /** Until this resolves, the service counts as having read nothing. */
  async onApplicationBootstrap(): Promise<void> {
    if (!this.context.store.shared) await this.succession.run();
    for (const timer of Object.values(this.timers)) timer.start();
    void this.revision.run();
    this.context.onReload(() => void this.revision.run());
  }

  async onApplicationShutdown(): Promise<void> {
    this.stopping = true;
    await Promise.all(
      [...Object.values(this.timers), this.succession, this.revision].map((each) => each.stop()),
    );
    do {
      await Promise.all(this.inProgress);
      this.courier.clearings.flush();
    } while (this.inProgress.size > 0);
  }

  /** An embedded store has one process, so the leases of the last one are void. */
  private async takeOver(until: number): Promise<void> {
    const { store } = this.context;
    for await (const page of pagesOf<EntityRecord<State, Effect>>(store, this.entity.kind, {
      index: 'wakeAt',
      until,
    })) {
      const leased = page.filter(({ value }) => value.outbox.length > 0);
      await this.wake(
        leased.map(({ key }) => key),
        until,
      );
    }
  }

  /** Verdicts and deadlines follow from the config, which may have changed. */
  private async revise(): Promise<void> {
    const { entity, context } = this;
    const keys = new Set(entity.declared?.());
    for await (const page of pagesOf(
      context.store,
      entity.kind,
      entity.declared ? {} : { index: 'deadline' },
    )) {
      for (const { key } of page) keys.add(key);
    }
    for (const some of chunksOf(keys, REVISED_AT_ONCE)) if (!this.stopping) await this.wake(some);
  }

  private async wake(keys: string[], expiredBy?: number): Promise<void> {
    const steps = await this.take(keys.map((key) => ({ key, take: (draft) => draft.wake(expiredBy) })));
    const failed = steps.filter((step) => 'error' in step);
    await this.take(failed.map(({ key }) => ({ key, take: (draft) => draft.postpone() })));
  }

  private async take(steps: Step<State, Message, Effect>[]): Promise<Step<State, Message, Effect>[]> {
    if (steps.length > 0) await this.context.clock.hold(this.commits.add(steps));
    await Promise.all(new Set(steps.map(({ published }) => published ?? Promise.resolve())));
    return steps;
  }

  private readUpTo(): number {
    return this.context.horizon.readUpTo(this.entity.evidenceFrom ?? []);
  }

  private async commit(steps: Step<State, Message, Effect>[]): Promise<void> {
    const { store, clock, log } = this.context;
    const { kind } = this.entity;
    const stepsOf = groupBy(steps, ({ key }) => key);
    for (const [key, own] of stepsOf) own.unshift(...this.courier.clearings.takeFor(key));
    // Taken before the records are read, so that they hold everything up to it.
    const readUpTo = this.readUpTo();
    const records = await store.read<EntityRecord<State, Effect>>(kind, [...stepsOf.keys()]);
    const now = clock.now();
    const changes: Change<State, Effect>[] = [];
    for (const [key, own] of stepsOf) {
      // Letting go of each record at once spares the garbage collector most of its work.
      const draft = new Draft(this.entity, records.shift(), { key, now, readUpTo });
      for (const step of own) this.attempt(step, draft);
      const change = draft.toChange();
      if (change) changes.push(change);
    }
    if (changes.length === 0) return;

    const written = await store.write(
      kind,
      changes.map(({ write }) => write),
    );
    const won = changes.filter((_, index) => written[index]);
    for (const { write, reasons } of won) {
      if (reasons.length > 0) log.debug({ kind, key: write.key }, reasons.join('; '));
      this.timers.wakeAt.expect(write.value?.wakeAt);
      this.timers.deadline.expect(write.indexes?.deadline);
    }
    const since = steps.reduce((oldest, step) => Math.min(oldest, step.since ?? now), now);
    const published = this.courier.carryOut(won, since, now);
    for (const step of steps) step.published = published;

    const lost = changes.filter((_, index) => !written[index]);
    if (lost.length > 0) await this.commit(lost.flatMap(({ write }) => stepsOf.get(write.key) ?? []));
  }

  private attempt(step: Step<State, Message, Effect>, draft: Draft<State, Message, Effect>): void {
    try {
      step.take(draft);
    } catch (error) {
      step.error = error;
      this.context.log.error({ err: error, kind: this.entity.kind, key: step.key }, 'a decision failed');
    }
  }

  /** Whatever fails here is still in an outbox, and is taken up when its lease runs out. */
  private inBackground(work: Promise<unknown>): Promise<void> {
    const done: Promise<void> = work
      .catch((error: unknown) => {
        this.context.log.warn({ err: error, kind: this.entity.kind }, 'work was put off');
        this.timers.wakeAt.expect(this.context.clock.now() + LEASE);
      })
      .then(() => void this.inProgress.delete(done));
    this.inProgress.add(this.context.clock.hold(done));
    return done;
  }
}
