import type { Block, TaskFacts } from '@batchwatch/contracts';
import { taintOf } from './judge.ts';
import type { Node, Root } from './node.ts';

const ROOTS_KEPT = 5;

/** The time in which something upstream is bad, or last was. */
export function blockOf({ roots, block: last }: Node, now: number): Block | undefined {
  const open = last?.until === undefined ? last : undefined;
  if (!roots[0]) return open ? { ...open, until: now } : last;
  return { by: roots.map(({ node }) => node.name), from: Math.min(roots[0].from, open?.from ?? Infinity) };
}

/** It has not run because of its inputs, whether or not it knows yet. */
export function isBlocked({ roots: [root], facts: { trouble, slots }, runs }: Node): boolean {
  if (!root) return false;
  if (trouble?.missed) return trouble.status === 'BLOCKED' || trouble.since >= root.from;
  return (trouble?.status ?? 'BLOCKED') === 'BLOCKED' && !slots && (runs.at(-1)?.start ?? 0) < root.from;
}

export const ownTrouble = (node: Node): TaskFacts['trouble'] =>
  node.facts.trouble?.status === 'BLOCKED' || isBlocked(node) ? undefined : node.facts.trouble;

export const episodeOf = ({ facts }: Node): string | undefined =>
  facts.findings.find(({ reason }) => reason !== 'UNKNOWN')?.episode;

function asRoot(node: Node): Root | undefined {
  const from = ownTrouble(node)?.from;
  if (from !== undefined) return { node, from, episode: episodeOf(node) };
  const taint = taintOf(node);
  return taint && taint.fault.why !== 'unseen' ? { node, from: taint.start, isTainted: true } : undefined;
}

/** The trouble that a task passes on: what it suffers from, and its own unless that followed from it. */
function passedOn(node: Node): Root[] {
  const own = asRoot(node);
  return own && own.from < (node.roots[0]?.from ?? Infinity) ? [own, ...node.roots] : node.roots;
}

export function rootsOf({ inputs }: Node): Root[] {
  const roots = new Map(inputs.flatMap((input) => passedOn(input.node)).map((root) => [root.node, root]));
  return [...roots.values()]
    .sort((a, b) => a.from - b.from || (a.node.name < b.node.name ? -1 : 1))
    .slice(0, ROOTS_KEPT);
}

export const areSame = (a: Root[], b: Root[]): boolean =>
  a.length === b.length &&
  a.every(
    ({ node, from, episode }, at) => node === b[at]?.node && from === b[at].from && episode === b[at].episode,
  );
