import { lastStartedBy } from '@batchwatch/graph';
import { groupBy } from '@batchwatch/runtime';
import { openRun, taintOf } from './judge.ts';
import type { Node } from './node.ts';

/** The input whose run a task did not wait for, while that run is still going. */
export function overtakenBy(node: Node): Node | undefined {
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
    .filter((node) => node.pipelines[0] && overtakenBy(node) === input)
    .sort((a, b) => firstStart(a) - firstStart(b));
}

const audienceOf = ({ pipelines }: Node): string =>
  [...new Set(pipelines.map(({ audience }) => audience))].sort().join('\n');

/** Gives each overtaker of an input those that the same people hear of, and returns these groups. */
export function groupOvertakers(input: Node): Node[][] {
  const groups = [...groupBy(overtakersOf(input), audienceOf).values()];
  for (const group of groups) for (const node of group) node.fellows = group;
  return groups;
}

/** Of the tasks that one slow input has spoilt together, the first speaks for all. */
export const speakerOf = (node: Node): Node => (overtakenBy(node) && node.fellows?.[0]) ?? node;

export const spokenForBy = (node: Node): Node[] =>
  overtakenBy(node) && node.fellows?.[0] === node ? node.fellows : [node];
