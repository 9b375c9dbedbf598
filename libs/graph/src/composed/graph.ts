import { InputError } from '@batchwatch/contracts';
import type { Composed, Edge, Sequence, Split, Step, StepGraph, Target } from '../composed.ts';
import { partsOf, stepsOf } from './steps.ts';

const MAX_EDGES = 1_000_000;

/** A step's name, or the index of a secondary sequence, which stands for all the exits of that. */
type Exit = string | number;

/** An edge from each of `from` to each of `to`. */
interface Join<From> {
  from: From[];
  to: string[];
  on?: string;
}

interface Place {
  sequence: number;
  entries: string[];
}

export const entriesOf = (part: Step | Split): string[] =>
  part.type === 'step' ? [part.name] : part.branches.flatMap(([first]) => entriesOf(first!));

function placesOf(composed: Composed): Map<string, Place> {
  const places = new Map<string, Place>();
  composed.forEach((parts, sequence) => {
    for (const part of partsOf([parts])) {
      const name = part.type === 'step' ? part.name : part.label;
      if (name !== undefined) places.set(name, { sequence, entries: entriesOf(part) });
    }
  });
  return places;
}

/** The joins of a definition, and the exits of each of its sequences. */
function outline(composed: Composed): { joins: Join<Exit>[]; exits: Exit[][] } {
  const places = placesOf(composed);
  const joins: Join<Exit>[] = [];

  function reachedBy(target: Target): string[] {
    if (target.type === 'step') return [target.name];
    // A label that is no step's or split's stands on `$END` or `$FAIL`.
    if (target.type === 'jump') return places.get(target.label)?.entries ?? [];
    return [target.type === 'end' ? '$END' : '$FAIL'];
  }

  function walk(sequence: Sequence, home: number): Exit[] {
    const sideExits = new Set<Exit>();
    let exits: Exit[] = [];
    for (const part of sequence) {
      if (exits.length > 0) joins.push({ from: exits, to: entriesOf(part) });
      if (part.type === 'split') {
        exits = part.branches.flatMap((branch) => walk(branch, home));
        continue;
      }
      exits = [part.name];
      for (const { on, target } of part.transitions) {
        joins.push({ from: exits, to: reachedBy(target), on });
        if (target.type === 'step') sideExits.add(target.name);
        const away = target.type === 'jump' && places.get(target.label)?.sequence;
        if (away && away !== home) sideExits.add(away);
      }
    }
    return [...exits, ...sideExits];
  }

  return { exits: composed.map(walk), joins };
}

function stepsBehind(from: Exit[], exits: Exit[][]): string[] {
  // A set's iterator also visits what is added on the way.
  const seen = new Set(from);
  for (const exit of seen) if (typeof exit === 'number') for (const inner of exits[exit]!) seen.add(inner);
  return [...seen].filter((exit) => typeof exit === 'string');
}

/** The steps and edges that Data Flow draws for a definition, without its start, end and sync nodes. */
export function graphOf(composed: Composed): StepGraph {
  const { joins, exits } = outline(composed);
  let count = 0;
  const counted = joins.map((join): Join<string> => {
    const from = stepsBehind(join.from, exits);
    count += from.length * join.to.length;
    if (count <= MAX_EDGES) return { ...join, from };
    throw new InputError(
      'The definition has more than the limit of 1,000,000 edges. Put a step between its widest splits.',
    );
  });
  const edges: Edge[] = [];
  for (const { from, to, on } of counted)
    for (const start of from)
      for (const end of to) edges.push(on === undefined ? [start, end] : [start, end, on]);
  return { steps: stepsOf(composed).map(({ name }) => name), edges };
}
