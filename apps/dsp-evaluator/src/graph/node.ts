import type {
  Block,
  DataTimes,
  JudgedRun,
  Link,
  NodeView,
  RunFact,
  TaskRole,
  TaskSnapshot,
} from '@batchwatch/contracts';
import { runFact } from '@batchwatch/contracts';
import { lastStartedBy } from '@batchwatch/graph';
import { type Digest, digestOf } from './digest.ts';
import { periodOf } from './period.ts';
import type { Pipeline } from './pipeline.ts';

/** A task whose trouble others downstream suffer from. */
export interface Root {
  node: Node;
  from: number;
  /** Its open finding, if it has one. */
  episode?: string;
  /** It has not failed: it ran on bad input. */
  isTainted?: true;
}

/** Enough to judge a daily run that is reported late, against an input that runs each minute. */
const RUNS_IN_MEMORY = 1500;
const RUNS_STORED = 25;
const MORE_OFTEN = 0.9;

const FACTS = Object.keys(runFact.shape) as (keyof RunFact)[];

const keyOf = ({ id, start }: RunFact): string => `${id}@${start}`;

/** At one instant, a run that is not good counts as the later. */
const byStart = (a: RunFact, b: RunFact): number =>
  a.start - b.start ||
  Number(a.result !== 'good') - Number(b.result !== 'good') ||
  (a.end ?? Infinity) - (b.end ?? Infinity) ||
  (a.id < b.id ? -1 : 1);

/** One task in the graph. */
export class Node {
  version = 0;
  status: NodeView['status'] = 'PENDING';
  deadline: number | null = null;
  facts: NodeView['facts'] = { forgottenUntil: 0, findings: [], quietUntil: 0, excused: [] };
  runs: JudgedRun[] = [];
  reachedBefore: DataTimes | undefined;
  acceptedUntil = 0;
  period: number | undefined;

  /** Inputs have a lower rank than their consumers. */
  rank = 0;
  inputs: { link: Link; node: Node }[] = [];
  consumers: Node[] = [];
  pipelines: Pipeline[] = [];

  /** Runs that started from this time on must be judged again. */
  staleFrom = Infinity;
  /** The trouble upstream, the oldest first. */
  roots: Root[] = [];
  block: Block | undefined;
  /** The tasks that the same slow input has spoilt, itself included. Stale once that input has ended. */
  fellows: Node[] | undefined;
  /** What the task was last told. */
  role: TaskRole | undefined;
  private digested: Digest | undefined;

  constructor(readonly name: string) {}

  static restore({ task, inputs, consumers, pipelines, knownFrom, ...stored }: NodeView): Node {
    const { role, slots } = stored.facts;
    return Object.assign(new Node(task), stored, {
      role,
      block: role?.block,
      period: periodOf(slots?.timing),
    });
  }

  get knownFrom(): number {
    return this.knownFromIn(this.runs);
  }

  digest(): Digest {
    return (this.digested ??= digestOf(this.runs));
  }

  /** Call after any change to the runs. */
  forgetDigest(): void {
    this.digested = undefined;
  }

  runsMoreOftenThan(other: Node): boolean {
    return (this.period ?? Infinity) < MORE_OFTEN * (other.period ?? 0);
  }

  /** The link as it applies now: an input that is scheduled more often may be mid-run. */
  linkFrom({ link, node }: Node['inputs'][number]): Link {
    return node.runsMoreOftenThan(this) ? { ...link, mayBeRunning: true } : link;
  }

  /** Takes snapshots in any order. Returns the time from which anything about the runs may have changed. */
  absorb({ version, status, deadline, facts, released = [] }: TaskSnapshot): number {
    const isNewer = facts !== undefined && version > this.version;
    const { runs: current = [], ...rest } = isNewer
      ? facts
      : (this.facts as Partial<NonNullable<typeof facts>>);
    const terms = this.terms();
    if (isNewer)
      Object.assign(this, { version, status, deadline, facts: rest, period: periodOf(facts.slots?.timing) });
    this.role ??= this.facts.role;
    this.block ??= this.facts.role?.block;

    const given = new Map(
      [...released.filter((run) => this.isNews(run)), ...current].map((run) => [keyOf(run), run]),
    );
    let changedFrom = Number.MAX_VALUE;
    const runs = this.runs.filter((run) => {
      const fact = given.get(keyOf(run));
      const stays = Boolean(fact) || !isNewer || (run.end ?? Infinity) <= this.facts.forgottenUntil;
      given.delete(keyOf(run));
      if (stays && (!fact || FACTS.every((key) => run[key] === fact[key]))) return true;
      changedFrom = Math.min(changedFrom, run.start);
      if (fact) for (const key of FACTS) Object.assign(run, { [key]: fact[key] });
      return stays;
    });
    for (const run of given.values())
      changedFrom = Math.min(changedFrom, runs[runs.push({ ...run }) - 1]!.start);
    this.runs = runs.sort(byStart);
    this.forgetDigest();
    return terms === this.terms() ? changedFrom : 0;
  }

  /** Keeps what a consumer's next run may have read. Call only once the runs are judged. */
  trim(): void {
    if (this.runs.length <= RUNS_STORED) return;
    const needed = this.consumers.reduce(
      (oldest, { runs }) => Math.min(oldest, runs.at(-2)?.start ?? 0),
      Infinity,
    );
    const count = Math.min(this.runs.length - lastStartedBy(this.runs, needed) + RUNS_STORED, RUNS_IN_MEMORY);
    ({ runs: this.runs, reachedBefore: this.reachedBefore } = this.latest(count));
    this.forgetDigest();
  }

  view(): NodeView {
    const { name, version, status, deadline, facts, acceptedUntil } = this;
    const { runs, reachedBefore } = this.latest(RUNS_STORED);
    return {
      task: name,
      version,
      status,
      deadline,
      facts,
      runs,
      reachedBefore,
      knownFrom: this.knownFromIn(runs),
      acceptedUntil,
      inputs: this.inputs.map((input) => this.linkFrom(input)),
      consumers: this.consumers.map(({ name }) => name),
      pipelines: this.pipelines.map(({ name }) => name),
    };
  }

  /** A straggler must neither replace its own fuller record, nor stand in for the runs that we have let go of. */
  private isNews({ straggler, id, start, end }: RunFact): boolean {
    if (!straggler) return true;
    const isTooOld = this.reachedBefore && start < this.knownFrom;
    return !isTooOld && !this.runs.some((run) => run.id === id && run.end === end);
  }

  /** What, besides the runs themselves, a verdict on them depends on. */
  private terms(): string {
    const { excused, trouble, retired } = this.facts;
    return JSON.stringify([this.period, excused, trouble?.since, retired]);
  }

  private knownFromIn(runs: JudgedRun[]): number {
    const { forgottenUntil } = this.facts;
    return forgottenUntil && (runs.find(({ end }) => end !== undefined)?.end ?? forgottenUntil);
  }

  /** Only runs that the task has released can be let go of. */
  private latest(count: number): Pick<NodeView, 'runs' | 'reachedBefore'> {
    const { runs, reachedBefore, facts } = this;
    if (runs.length <= count) return { runs, reachedBefore };
    const gone = new Set(runs.slice(0, -count).filter(({ end }) => (end ?? Infinity) < facts.forgottenUntil));
    return {
      runs: runs.filter((run) => !gone.has(run)),
      reachedBefore: [...gone].at(-1)?.reached ?? reachedBefore,
    };
  }
}
