import { setTimeout as sleep } from 'node:timers/promises';
import type { Source } from '@batchwatch/config';
import { type Outgoing, messageOf } from '@batchwatch/contracts';
import { DataFlow } from '@batchwatch/dataflow';
import type { Context } from '@batchwatch/runtime';
import { readCatalogue } from './catalogue.ts';
import type { Cursor } from './executions/cursor.ts';
import { type Database, connect } from './executions/database.ts';
import { type Reading, type Request, readExecutions } from './executions/read.ts';
import { Ledger } from './ledger.ts';
import { type Abandoned, type Poll, type Polled, unreadableSince } from './poll.ts';
import { Roster } from './roster.ts';
import { redactorFor } from './text.ts';

/** A cursor holds for one database, for as long as the source stays in the config. */
interface StoredCursor {
  scope: string;
  cursor: Cursor;
}

type Progress = Pick<Polled, 'at' | 'hasMore' | 'sawNewTask'>;

/** Polls one source with one set of settings. Whatever it finds is published before it is stored as read. */
export class Reader {
  private readonly closing = new AbortController();
  private readonly redact: (text: string) => string;
  private database: Database | undefined;
  private roster: Roster | undefined;

  constructor(
    private readonly context: Context,
    readonly source: Source,
  ) {
    this.redact = redactorFor(source);
  }

  async poll(poll: Poll): Promise<Polled | Abandoned> {
    const { context } = this;
    const at = context.clock.now();
    const roster =
      this.roster?.revision === poll.revision
        ? this.roster
        : await Roster.load(context, poll.name, poll.watchedFrom, poll.revision);
    this.roster = undefined;
    roster.hasChanged = false;
    const outcome: Omit<Polled, 'type' | 'revision'> = await this.readAll(poll, roster).catch(
      (error: unknown) => ({
        at,
        error: this.redact(messageOf(error)),
      }),
    );
    if (this.closing.signal.aborted) return { type: 'abandoned' };
    const failingSince = outcome.error === undefined ? undefined : (poll.failingSince ?? at);
    await roster.setUnreadable(unreadableSince(failingSince, context.clock.now()));
    if (roster.hasChanged) roster.revision++;
    if (outcome.error === undefined || !roster.hasChanged) this.roster = roster;
    if (outcome.error !== undefined && poll.failingSince === undefined)
      context.log.warn({ source: poll.name }, `a source cannot be read: ${outcome.error}`);
    return { type: 'polled', ...outcome, revision: roster.revision };
  }

  close(): void {
    this.closing.abort();
    this.disconnect();
  }

  private async readAll(poll: Poll, roster: Roster): Promise<Progress> {
    const { context, source } = this;
    if (!source.dataflow || !poll.refresh) return this.readRuns(poll, roster);
    const dataflow = new DataFlow({ ...source, url: source.dataflow, signal: this.closing.signal });
    if (poll.readUpTo === undefined) {
      // History is loaded only for the tasks that Data Flow still has, so at first its list comes first.
      await roster.follow(await readCatalogue(dataflow, source, context), poll.unreadableSince);
      return this.readRuns(poll, roster);
    }

    // A slow or failing Data Flow holds up no news of a failed run.
    let progress = await this.readRuns(poll, roster);
    const catalogue = readCatalogue(dataflow, source, context);
    const settled = Promise.allSettled([catalogue]);
    while (!(await Promise.race([settled, sleep(source.pollEvery, false, { ref: false })])))
      progress = await this.readRuns(poll, roster);
    await roster.follow(await catalogue, poll.unreadableSince);
    return progress;
  }

  private async readRuns(poll: Poll, roster: Roster): Promise<Progress> {
    const { context, source, redact } = this;
    const { host, pathname } = new URL(source.database);
    const scope = [poll.watchedFrom, host, pathname, source.tablePrefix, source.taskTablePrefix].join();
    const ledger = await Ledger.load<StoredCursor>(context.store, 'source-cursors', source.name);
    const stored = [...ledger.entries].filter(([, entry]) => entry.scope === scope);
    const before = new Map(stored.map(([table, { cursor }]) => [table, cursor]));
    const now = context.clock.now();
    const zone = source.timezone ?? context.config.timezone;
    const reading = await this.query({
      source,
      cursors: before,
      isNew: poll.isNew,
      knownUntil: poll.readUpTo ?? poll.watchedFrom,
      now,
      zone,
      periodZone: source.dataPeriod?.timezone ?? zone,
      redact,
    });

    const events = reading.events.filter(
      ({ task, history }) => !history || !source.dataflow || roster.has(task),
    );
    const newTasks = [...new Set(events.map(({ task }) => task))].filter((task) => !roster.has(task));
    await roster.add(newTasks, poll.unreadableSince);
    await context.publish(events.map((item): Outgoing => ({ topic: 'taskEvents', item })));
    await ledger.save(
      [...reading.cursors]
        .filter(([table, cursor]) => JSON.stringify(cursor) !== JSON.stringify(before.get(table)))
        .map(([table, cursor]) => [table, { scope, cursor }]),
    );
    return { at: now, hasMore: reading.hasMore, sawNewTask: Boolean(source.dataflow) && newTasks.length > 0 };
  }

  private async query(request: Request): Promise<Reading> {
    try {
      this.database ??= await connect(this.source.database);
      this.closing.signal.throwIfAborted();
      return await readExecutions(this.database, request);
    } catch (error) {
      this.disconnect();
      // A name with several addresses fails with a code and no message.
      const why = messageOf(error) || (error as NodeJS.ErrnoException).code;
      throw new Error(`its database: ${why}`, { cause: error });
    }
  }

  private disconnect(): void {
    this.database?.close();
    this.database = undefined;
  }
}
