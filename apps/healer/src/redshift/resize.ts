import { HOUR, SECOND } from '@batchwatch/clock';
import type { RedshiftDatabase } from '@batchwatch/config';
import {
  alterStatements,
  callsForRebuild,
  type Catalogue,
  meansDone,
  readCatalogue,
  type Session,
  Stages,
  stateOf,
  withSession,
} from '@batchwatch/redshift';
import { type Context, groupBy } from '@batchwatch/runtime';
import type { Attempt, Failure, Kind, KindFactory, Verdict } from '../kind.ts';
import { databaseOf, reading, shown } from './connection.ts';
import { type Detail, described, outstanding, planFor } from './plan.ts';
import { type Change, changesOf, columnIn, type Params, proposalOf } from './proposals.ts';
import { survey } from './survey.ts';

/** A lock, a timeout, a clash of transactions or a lack of resources. */
const PASSING = /^(40|53|55|57)/;

/** By database. Two plans may resize one column, and the second must see what the first did. */
const turns = new Map<string, Promise<unknown>>();

function inTurn<Result>(key: string, work: () => Promise<Result>): Promise<Result> {
  const result = (turns.get(key) ?? Promise.resolve()).then(work, work);
  turns.set(key, result);
  return result;
}

class Resize implements Kind<Params, Detail> {
  readonly verifyEvery = 10 * SECOND;
  readonly verifyWithin = HOUR;

  constructor(
    private readonly context: Context,
    private readonly mayRebuild: boolean,
  ) {}

  async inspect(params: Params): ReturnType<Kind<Params, Detail>['inspect']> {
    const { context } = this;
    const database = databaseOf(context.config, params.database);
    return reading(database, (session) => planFor({ context, database, session }, params, this.mayRebuild));
  }

  async act(attempt: Attempt<Params, Detail>): Promise<Failure | void> {
    const database = databaseOf(this.context.config, attempt.params.database);
    let hasBegun = false;
    const run = (session: Session): Promise<Failure | void> =>
      this.run(session, database, attempt, () => (hasBegun = true));
    return inTurn(database.url, () => withSession(database.url, database.timeout, run)).catch(
      (error: unknown) => {
        if (hasBegun) throw new Error(shown(error));
        return { failed: `Nothing was changed: ${shown(error)}` };
      },
    );
  }

  async verify({ params, plan }: Attempt<Params, Detail>): Promise<Verdict> {
    const database = databaseOf(this.context.config, params.database);
    const catalogue = await reading(database, readCatalogue);
    const { changes } = plan.detail;
    const left = outstanding(changes, catalogue);
    if (left.size > 0)
      return { failed: `The catalogue does not show ${described(changesOf(left, catalogue))}.` };

    const { types, notes } = await survey(this.context, database, catalogue, changes);
    const stages = new Stages(catalogue, database.stages);
    for (const some of groupBy(
      [...types],
      ([column]) => stages.headOf(catalogue.tableOf(column)).id!,
    ).values())
      await this.propose(database, catalogue, {
        database: database.name,
        subject: params.subject,
        isDerived: true,
        changes: changesOf(new Map(some), catalogue),
      });
    const further =
      types.size > 0 ? [`Further remedies widen ${described(changesOf(types, catalogue))}.`] : [];
    const said = ['The catalogue shows the new types, so the load can run again.', ...further, ...notes];
    return { healed: said.join(' '), isNews: true };
  }

  private async run(
    session: Session,
    database: RedshiftDatabase,
    { params, plan }: Attempt<Params, Detail>,
    begin: () => void,
  ): Promise<Failure | void> {
    const catalogue = await readCatalogue(session);
    const left = outstanding(plan.detail.changes, catalogue);
    if (left.size === 0) return;
    if (plan.calls[0] === 'BEGIN' && left.size < plan.detail.changes.length)
      return { failed: 'The tables changed just before the rebuild.' };
    const callsOf = (change: Change): string[] => {
      const column = columnIn(catalogue, change);
      return column ? alterStatements(column, change.to, catalogue) : [];
    };
    // A column that has grown meanwhile must not shrink again.
    const spent = plan.detail.changes
      .filter((change) => outstanding([change], catalogue).size === 0)
      .flatMap(callsOf);
    begin();
    for (const sql of plan.calls.filter((call) => !spent.includes(call))) {
      try {
        await session.query(sql);
      } catch (error) {
        const [state, message] = [stateOf(error), shown(error)];
        if (state === undefined) throw error;
        if (meansDone(message)) continue;
        const failed = `${message}. The statement was: ${sql}`;
        const changes = plan.detail.changes.filter((change) => callsOf(change).includes(sql));
        if (this.mayRebuild || !callsForRebuild(message)) return { failed, isFinal: !PASSING.test(state) };
        await this.propose(database, catalogue, { ...params, changes, wasRefused: true });
        return { failed: `${failed}. A rebuild is proposed.`, isFinal: true };
      }
    }
  }

  private async propose(database: RedshiftDatabase, catalogue: Catalogue, params: Params): Promise<void> {
    const item = await proposalOf(this.context, database, catalogue, params);
    await this.context.publish([{ topic: 'remedies', item }]);
  }
}

export const widen: KindFactory = (context) => new Resize(context, false);
export const rebuild: KindFactory = (context) => new Resize(context, true);
