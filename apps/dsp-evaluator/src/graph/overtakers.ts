import { lastStartedBy } from '@batchwatch/graph';
import { groupBy } from '@batchwatch/runtime';
import { openRun, taintOf } from './judge.ts';
import type { Node } from './node.ts';

/** The input whose run a task did not wait for, while that run is still going. */
function overtakenBy(node: Node): Node | undefined {
  const taint = taintOf(node);
  if (taint?.fault.why !== 'running') return undefined;
  const input = node.inputs.find(({ link }) => link.from === taint.fault.input)?.node;
  return input && (openRun(input)?.start ?? Infinity) <= taint.start ? input : undefined;
}

/** The tasks that did not wait for this one's open run, in the order in which they first started. */
function overtakersOf(input: Node): Node[] {
  const from = openRun(input)?.start ?? 0;
  const firstStart = ({ runs }: Node): number => runs[lastStartedBy(runs, from - 1) + 1]!.start;
  return input.consumers
    .filter((node) => node.pipelines[0] && !node.facts.retired && overtakenBy(node) === input)
    .sort((a, b) => firstStart(a) - firstStart(b));
}

const audienceOf = ({ pipelines }: Node): string =>
  [...new Set(pipelines.map(({ audience }) => audience))].sort().join('\n');

/**
 * Groups the overtakers of each input around these tasks by who hears of them. Returns those whose alerts may have
 * changed: the first of a group speaks for it, and the second may have done so until now.
 */
export function regroup(judged: Node[]): Node[] {
  const inputs = new Set([...judged.filter(openRun), ...judged.flatMap((node) => overtakenBy(node) ?? [])]);
  const groups = [...inputs].flatMap((input) => [...groupBy(overtakersOf(input), audienceOf).values()]);
  for (const group of groups) for (const node of group) node.fellows = group;
  return groups.flatMap((group) => group.slice(0, 2));
}

/** Of the tasks that one slow input has spoilt together, the first speaks for all. */
export const speakerOf = (node: Node): Node => (overtakenBy(node) && node.fellows?.[0]) ?? node;

export const spokenForBy = (node: Node): Node[] =>
  overtakenBy(node) && node.fellows?.[0] === node ? node.fellows : [node];
