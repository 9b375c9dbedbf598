import { HOUR } from '@batchwatch/clock';
import type { TaskFacts } from '@batchwatch/contracts';
import { scheduleFor } from '@batchwatch/schedule';
import { openRun, taintOf } from '../graph/judge.ts';
import type { Node } from '../graph/node.ts';

/** When a task will next have new, good data. */
export interface Forecast {
  node: Node;
  landsAt: number;
  /** The scheduled start, still to come, that leads to it. */
  ledBy?: number;
  /** The work that has not begun, which takes this long whenever it does. */
  left: number;
  /** How long the task itself is expected to take, or to have taken. */
  takes: number;
  /** Some task on the way has never succeeded, so its duration is a guess. */
  isGuess: boolean;
  /** The input that it waits for last. */
  after?: Forecast;
}

/** A task without a schedule that has had all its input for this long is not started by it. */
const PATIENCE = HOUR;

const lastBy = <T>(values: T[], measure: (value: T) => number): T | undefined =>
  values.reduce<T | undefined>(
    (best, value) => (best && measure(best) >= measure(value) ? best : value),
    undefined,
  );

export const latest = (forecasts: Forecast[]): Forecast | undefined =>
  lastBy(forecasts, ({ landsAt }) => landsAt);

/** Forecasts for the tasks of one pipeline, which come inputs first. A task that nothing will start has none. */
export class Forecasts {
  private readonly known = new Map<Node, Forecast | undefined>();

  constructor(
    nodes: Node[],
    private readonly runner: Node | undefined,
    private readonly wholeSlots: TaskFacts['slots'],
    private readonly now: number,
  ) {
    for (const node of nodes) this.known.set(node, this.forecast(node, node.inputs));
  }

  /** A task of another pipeline is taken by its own schedule alone. */
  of(node: Node): Forecast | undefined {
    if (!this.known.has(node)) this.known.set(node, this.forecast(node, []));
    return this.known.get(node);
  }

  private forecast(node: Node, allInputs: Node['inputs']): Forecast | undefined {
    const { now, runner } = this;
    const { usualDuration: usual, open } = node.digest();
    const [takes, isGuess] = [usual ?? 0, usual === undefined];
    if (open && !open.fault && now < (open.overdueAt ?? Infinity)) {
      const landsAt = Math.max(now, open.start + takes);
      return { node, landsAt, left: 0, takes: landsAt - open.start, isGuess };
    }
    const inputs = allInputs.filter(({ link }) => !link.lookup && !link.conditional);
    const slots = node.facts.slots ?? (inputs.length === 0 ? this.wholeSlots : undefined);
    const waits = this.waitsOf(node, inputs, Boolean(slots));
    const isUnderWay = runner && (openRun(runner)?.start ?? 0) > (node.runs.at(-1)?.start ?? 0);
    if (!waits || (!slots && inputs.length === 0 && !isUnderWay)) return undefined;

    const after = latest(waits);
    const ready = after?.landsAt ?? now;
    let due: number | undefined;
    if (slots && !isUnderWay) {
      due = scheduleFor(slots.timing).after(Math.max(slots.owedAfter, ready - slots.startWithin - 1))?.due;
      if (due === undefined) return undefined;
    }
    const startsAt = Math.max(ready, due ?? 0);
    // An input's next start leads to nothing if it lands too late, or is run again before this task reads it.
    const leads = inputs
      .flatMap((input) => (input.node.runsMoreOftenThan(node) ? [] : (this.of(input.node) ?? [])))
      .filter(({ node, landsAt }) => landsAt <= startsAt && landsAt + (node.period ?? Infinity) > startsAt)
      .map(({ ledBy }) => ledBy);
    const ledBy = Math.min(
      ...[...leads, due].filter((time): time is number => time !== undefined && time > now),
    );
    return {
      node,
      landsAt: startsAt + takes,
      ledBy: ledBy < Infinity ? ledBy : undefined,
      left: takes + (after?.left ?? 0),
      takes,
      isGuess: isGuess || waits.some((wait) => wait.isGuess),
      after,
    };
  }

  /** An input that landed early is not left lying while another is still to come, or has only just landed. */
  private leavesLying(inputs: Node['inputs'], readAt: number): boolean {
    return inputs.every(({ node, link }) => {
      const { advancedAt } = node.digest();
      return link.mayBeRunning || (advancedAt > readAt ? advancedAt <= this.now - PATIENCE : !this.of(node));
    });
  }

  /** The landings that a task needs before it can bring anything new. Undefined if one will never come. */
  private waitsOf(node: Node, inputs: Node['inputs'], isScheduled: boolean): Forecast[] | undefined {
    const lastRead = node.runs.findLast(
      ({ result, fault, backfill }) => result === 'good' && !fault && !backfill,
    );
    const readAt = lastRead?.start ?? 0;
    const since =
      isScheduled || !this.leavesLying(inputs, readAt) ? readAt : Math.max(readAt, this.now - PATIENCE);
    const [needed, coming]: [Forecast[], Forecast[]] = [[], []];
    let hasNew = false;
    for (const input of inputs) {
      const forecast = this.of(input.node);
      const isBad = input.node.facts.trouble?.from !== undefined || taintOf(input.node);
      if (isBad && !forecast) return undefined;
      if (forecast && (isBad || (openRun(input.node) && !node.linkFrom(input).mayBeRunning)))
        needed.push(forecast);
      else if (input.node.digest().advancedAt > since) hasNew = true;
      else if (forecast) coming.push(forecast);
    }
    // Without a schedule it waits for every input. With one, any new input makes its next slot count.
    if (!isScheduled)
      return inputs.length === 0 || hasNew || needed.length + coming.length > 0
        ? [...needed, ...coming]
        : undefined;
    const first = lastBy(coming, ({ landsAt }) => -landsAt);
    return needed.length > 0 || hasNew || !first ? needed : [first];
  }
}

/** The tasks that set a forecast, the first to run first. */
export function pathTo(forecast: Forecast | undefined): Forecast[] {
  const path: Forecast[] = [];
  for (let step = forecast; step; step = step.after) path.push(step);
  return path.reverse();
}

export const bottleneckOf = (forecast: Forecast): Forecast =>
  lastBy(pathTo(forecast), ({ node, takes }) =>
    node.facts.trouble?.from === undefined ? takes : Infinity,
  ) ?? forecast;
