import type { DataTimes, InputFault, JudgedRun } from '@batchwatch/contracts';
import { lastStartedBy, offerOf, roundOf } from '@batchwatch/graph';
import type { Digest } from './digest.ts';
import type { Node } from './node.ts';

type Judgement = Pick<JudgedRun, 'fault' | 'read'>;

/** Of several faults, the one nearest to a cause is told. */
const TELLING: InputFault['why'][] = ['failed', 'overdue', 'running', 'missing', 'incorrect', 'unseen'];

/** What a run's inputs gave it when it started. */
function judgementOf(node: Node, run: JudgedRun): Judgement {
  // What was judged while an input's runs were still known stands.
  if ((run.fault ?? run.read) && node.inputs.some((input) => run.start < input.node.knownFrom)) return run;
  const inputs = node.inputs.some(({ link }) => link.conditional) ? node.inputs.map(({ node }) => node) : [];
  const roundFrom = roundOf(node, inputs, run.start);
  let fault: InputFault | undefined;
  const read = { till: Infinity, newest: 0 };
  for (const input of node.inputs) {
    const link = node.linkFrom(input);
    const { why, run: given } = offerOf(input.node, link, run.start, roundFrom);
    if (why && (!fault || TELLING.indexOf(why) < TELLING.indexOf(fault.why)))
      fault = { input: link.from, why };
    if (!given?.reached || link.lookup) continue;
    read.till = Math.min(read.till, given.reached.till);
    read.newest = Math.max(read.newest, given.reached.newest);
  }
  if (fault) return { fault };
  // Inputs that give no time of their own leave the run's own.
  return { read: read.newest > 0 ? read : node.inputs.length > 0 ? { till: 0, newest: 0 } : undefined };
}

function broughtBy({ result, fault, read, covers = 0, bounded }: JudgedRun): DataTimes | undefined {
  if (result !== 'good' || fault) return undefined;
  if (!read?.newest) return { till: covers, newest: covers };
  return bounded ? { till: Math.min(read.till, covers), newest: Math.min(read.newest, covers) } : read;
}

const furthest = (a: DataTimes | undefined, b: DataTimes | undefined): DataTimes | undefined =>
  a && b ? { till: Math.max(a.till, b.till), newest: Math.max(a.newest, b.newest) } : (a ?? b);

/** What the runs before this one had brought when it ended. One that outlasted it may know of later data. */
function reachedBy({ runs, reachedBefore }: Node, place: number): DataTimes | undefined {
  const { end = Infinity } = runs[place]!;
  for (let at = place - 1; at >= 0; at--) if ((runs[at]!.end ?? Infinity) <= end) return runs[at]!.reached;
  return reachedBefore;
}

const essence = ({ fault, accepted, reached }: JudgedRun): string =>
  `${fault?.why} ${fault?.input} ${accepted} ${reached?.till} ${reached?.newest}`;

/** Judges the node's stale runs, in place. Returns the start of the first whose verdict has changed. */
export function judge(node: Node): number {
  const { runs } = node;
  let changedFrom = Infinity;
  for (let place = lastStartedBy(runs, node.staleFrom - 1) + 1; place < runs.length; place++) {
    const run = runs[place]!;
    const { fault, read } = judgementOf(node, run);
    const judged: JudgedRun = {
      ...run,
      fault,
      read,
      accepted: fault && run.start <= node.acceptedUntil ? true : undefined,
    };
    const before = reachedBy(node, place);
    // A backfill brings data forward only by filling a hole.
    const counts =
      !run.backfill ||
      (run.covers ?? 0) > (runs.findLast((other, at) => at < place && other.covers)?.covers ?? 0);
    judged.reached = furthest(before, counts ? broughtBy(judged) : undefined);
    if (essence(judged) !== essence(run)) changedFrom = Math.min(changedFrom, run.start);
    runs[place] = judged;
  }
  node.forgetDigest();
  return changedFrom;
}

export const lastFinished = (node: Node): JudgedRun | undefined => node.digest().finished;

export const openRun = (node: Node): JudgedRun | undefined => node.digest().open;

export const taintOf = (node: Node): Digest['taint'] => node.digest().taint;
