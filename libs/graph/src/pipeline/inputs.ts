import type { InputFault, JudgedRun, Link, NodeView } from '@batchwatch/contracts';

export type Input = Pick<NodeView, 'runs' | 'knownFrom' | 'facts'>;

/** What an input had to offer at some time. */
interface Offer {
  why?: InputFault['why'];
  /** The run that was read. Absent if there is a fault, or if the input was not owed. */
  run?: JudgedRun;
}

/** The place of the last run that started at or before `time`; -1 if there is none. */
export function lastStartedBy(runs: JudgedRun[], time: number): number {
  let [low, high] = [0, runs.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (runs[middle]!.start <= time) low = middle + 1;
    else high = middle;
  }
  return low - 1;
}

const hasEnded = ({ end }: JudgedRun, time: number): boolean => end !== undefined && end <= time;

function isOverdue({ overdueAt, missedAt }: JudgedRun, { facts }: Input, time: number): boolean {
  return (
    time >= (overdueAt ?? Infinity) ||
    (time >= (missedAt ?? Infinity) && facts.excused.some(({ from, until }) => from <= time && time < until))
  );
}

/** When the round began that a run at `time` belongs to. A run with no new input repeats the one before it. */
export function roundOf(task: Input, inputs: Input[], time: number): number {
  const lastStart = ({ runs }: Input, by: number): number => runs[lastStartedBy(runs, by)]?.start ?? 0;
  const fedAt = inputs.reduce((latest, input) => Math.max(latest, lastStart(input, time)), 0);
  return lastStart(task, fedAt - 1);
}

/** What a run that starts at `time` gets from one input. A branch that was not taken in its round is not read. */
export function offerOf(input: Input, link: Link, time: number, roundFrom: number): Offer {
  const { runs, knownFrom } = input;
  if (time >= (input.facts.retired ?? Infinity)) return {};
  if (time < knownFrom) return { why: 'unseen' };
  let place = lastStartedBy(runs, time);
  /** A backfill says nothing of the present, but one that has filled a hole brings the data forward. */
  let backfill: JudgedRun | undefined;
  let isMidRun = false;
  for (let run = runs[place]; run; run = runs[--place]) {
    if (run.backfill) {
      if (hasEnded(run, time)) backfill ??= run;
      continue;
    }
    if (link.conditional && run.start < roundFrom) return {};
    if (!hasEnded(run, time)) {
      if (!isMidRun && run.end === undefined && time >= (run.overdueAt ?? Infinity))
        return { why: 'overdue' };
      if (!link.mayBeRunning) return { why: 'running' };
      isMidRun = true;
      continue;
    }
    if (run.result !== 'good') return { why: 'failed' };
    if (run.fault && !run.accepted) return { why: run.fault.why === 'unseen' ? 'unseen' : 'incorrect' };
    return !isMidRun && isOverdue(run, input, time) ? { why: 'overdue' } : { run: backfill ?? run };
  }
  if (isMidRun) return { why: 'running' };
  if (knownFrom > 0) return { why: 'unseen' };
  const { trouble } = input.facts;
  if (trouble && trouble.since <= time) return { why: 'overdue' };
  return link.conditional || link.observed || link.lookup ? {} : { why: 'missing' };
}

const FAULTS: Record<InputFault['why'], [present: string, past: string]> = {
  running: ['is still running', 'was still running'],
  failed: ['has failed', 'had failed'],
  overdue: ['is overdue', 'was overdue'],
  missing: ['has not run yet', 'had not run yet'],
  incorrect: ['was built from bad input', 'had been built from bad input'],
  unseen: ['has a history that is too short to judge by', 'had runs that are no longer known'],
};

export const describeFault = ({ input, why }: InputFault, tense: 'present' | 'past'): string =>
  `${input} ${FAULTS[why][tense === 'present' ? 0 : 1]}`;
