import type { Composed, Sequence, Step, Transition } from '../composed.ts';
import { entriesOf } from '../composed/graph.ts';
import { partsOf } from '../composed/steps.ts';

/** How a step ended. Without a status of its own, it is `COMPLETED` or `FAILED`. */
export interface Exit {
  status: string;
  code: number;
}

const count = (text: string, letter: string): number => text.split(letter).length - 1;

/** `*` stands for any text and `?` for one character. Only the last `*` is ever tried again, so this is quick. */
function fits(pattern: string, text: string): boolean {
  let [inPattern, inText, star, afterStar] = [0, 0, -1, 0];
  while (inText < text.length) {
    if (pattern[inPattern] === '*') [star, afterStar] = [inPattern++, inText];
    else if (pattern[inPattern] === '?' || pattern[inPattern] === text[inText])
      [inPattern, inText] = [inPattern + 1, inText + 1];
    else if (star < 0) return false;
    else [inPattern, inText] = [star + 1, ++afterStar];
  }
  return /^\**$/.test(pattern.slice(inPattern));
}

const literalLength = (pattern: string): number => pattern.length - count(pattern, '*') - count(pattern, '?');
const isExact = ({ on }: Transition): boolean => literalLength(on) === on.length;

/** The transition that an exit takes: an exact match, else the pattern that spells out the most. */
export function transitionFor({ transitions }: Step, { status, code }: Exit): Transition | undefined {
  return transitions
    .filter(({ on, isExitCode }) => (isExitCode && Number(on) === code) || fits(on, status))
    .sort((a, b) => Number(isExact(b)) - Number(isExact(a)) || literalLength(b.on) - literalLength(a.on))[0];
}

/** What runs after a jump to a label: the labelled step or split, and the rest of its sequence. */
export function sequenceFrom(sequences: Sequence[], label: string): Sequence | undefined {
  for (const sequence of sequences) {
    for (const [index, part] of sequence.entries()) {
      if ((part.type === 'step' ? part.name : part.label) === label) return sequence.slice(index);
      const inner =
        part.type === 'split'
          ? part.branches
          : part.transitions.flatMap(({ target }) => (target.type === 'step' ? [[target]] : []));
      const found = sequenceFrom(inner, label);
      if (found) return found;
    }
  }
}

/** The steps that a run passes through. `leaves` says whether a step leaves its sequence, and by which transition. */
function walk(composed: Composed, leaves: (step: Step) => Partial<Transition> | undefined): Set<string> {
  const reached = new Set<string>();
  /** False if it meets `$END` or `$FAIL`, so that nothing follows the splits around it. */
  function follow(first: Sequence): boolean {
    const sequences = [first];
    for (const sequence of sequences) {
      for (const part of sequence) {
        if (part.type === 'split') {
          if (part.branches.map(follow).includes(false)) return false;
          continue;
        }
        if (reached.has(part.name)) break;
        reached.add(part.name);
        const way = leaves(part);
        if (way?.target?.type === 'end' || way?.target?.type === 'fail') return false;
        if (way?.target?.type === 'step') sequences.push([way.target]);
        if (way?.target?.type === 'jump') sequences.push(sequenceFrom(composed, way.target.label) ?? []);
        if (way) break;
      }
    }
    return true;
  }
  follow(composed[0] ?? []);
  return reached;
}

/** The steps that are owed, given the status with which each has succeeded. */
export const reachedSteps = (composed: Composed, statusOf: (step: string) => string): Set<string> =>
  walk(composed, (step) =>
    step.transitions.length > 0 ? transitionFor(step, { status: statusOf(step.name), code: 0 }) : undefined,
  );

/** For each step that follows a split, the steps of that split which no transition can lead round. */
export function alwaysBefore(composed: Composed): Map<string, Set<string>> {
  const branches = partsOf(composed).flatMap((part) => (part.type === 'split' ? part.branches : []));
  const before = new Map<string, Set<string>>();
  for (const sequence of [...composed, ...branches]) {
    for (const [index, part] of sequence.entries()) {
      const previous = sequence[index - 1];
      if (previous?.type !== 'split') continue;
      const certain = walk([[previous]], ({ transitions }) => (transitions.length > 0 ? {} : undefined));
      for (const step of entriesOf(part)) before.set(step, certain);
    }
  }
  return before;
}
