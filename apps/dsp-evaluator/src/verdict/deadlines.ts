import { DAY, MINUTE } from '@batchwatch/clock';
import type { TaskFacts } from '@batchwatch/contracts';
import { type Schedule, scheduleFor } from '@batchwatch/schedule';
import type { Node } from '../graph/node.ts';

export interface Deadline {
  due: number;
  landedAt: number | null;
}

const DEADLINES_KEPT = 100;
const EARLY = 2 * MINUTE;

/** Which outputs have landed for which deadline. */
export class Deadlines {
  constructor(
    private readonly schedule: Schedule,
    private readonly owed: Node[],
    private readonly outputs: Node[],
    private readonly wholeSlots: TaskFacts['slots'],
  ) {}

  /** The deadlines after `from` that have passed, newest first, and the next with the outputs that it still lacks. */
  asOf(
    known: Deadline[],
    from: number,
    readUpTo: number,
  ): { passed: Deadline[]; next?: Deadline & { lacks: Node[] } } {
    const passed = [...known];
    if (passed[0]) {
      // Late evidence can take a landing away, but runs that were let go of cannot make it later.
      const { due, landedAt } = this.judged(passed[0].due, passed[1]);
      const isForgotten = this.outputs.some(
        ({ knownFrom }) => knownFrom >= (passed[0]?.landedAt ?? Infinity),
      );
      if (!isForgotten) passed[0] = { due, landedAt };
    }
    const dues: number[] = [];
    const after = Math.max(from, passed[0]?.due ?? 0);
    for (
      let slot = this.schedule.atOrBefore(readUpTo);
      slot && slot.due > after && dues.length < DEADLINES_KEPT;
    ) {
      dues.unshift(slot.due);
      slot = this.schedule.atOrBefore(slot.due - 1);
    }
    for (const due of dues) passed.unshift({ due, landedAt: this.judged(due, passed[0]).landedAt });
    const next = this.schedule.after(Math.max(after, readUpTo));
    return { passed: passed.slice(0, DEADLINES_KEPT), next: next && this.judged(next.due, passed[0]) };
  }

  /** An output has landed with its first good run that started in time to be this deadline's, and brought newer data. */
  private judged(due: number, before: Deadline | undefined): Deadline & { lacks: Node[] } {
    const previous = this.schedule.atOrBefore(due - 1)?.due ?? 0;
    const opensAt = this.openings(previous, due);
    // Without a schedule to go by, a landing that was late for the last deadline is not early for this one.
    const unscheduled = Math.min(
      (previous + due) / 2,
      Math.max(previous, before ? (before.landedAt ?? Infinity) + 1 : 0),
    );
    const landings = this.outputs.map((node) => {
      const from = opensAt.get(node) ?? unscheduled;
      const had =
        (node.runs.findLast(({ start }) => start < from)?.reached ?? node.reachedBefore)?.newest ?? 0;
      return node.runs.find(({ start, reached }) => start >= from && (reached?.newest ?? 0) > had)?.end;
    });
    const lacks = this.outputs.filter((_, index) => landings[index] === undefined);
    const last = landings.reduce<number>((latest, end = 0) => Math.max(latest, end), 0);
    return { due, landedAt: lacks.length > 0 || last === 0 ? null : last, lacks };
  }

  /** When the update that a deadline is for begins, as the schedules furthest upstream have it. */
  private openings(previous: number, due: number): Map<Node, number> {
    const openings = new Map<Node, number>();
    for (const node of this.owed) {
      const inherited = node.inputs.reduce(
        (latest, input) => (input.link.lookup ? latest : Math.max(latest, openings.get(input.node) ?? 0)),
        0,
      );
      const timing = (node.facts.slots ?? this.wholeSlots)?.timing;
      const own =
        !inherited && timing && 'spec' in timing
          ? [Math.max(previous, due - DAY), previous]
              .map((after) => scheduleFor(timing).after(after)?.due ?? Infinity)
              .find((slot) => slot < due)
          : undefined;
      if (inherited || own) openings.set(node, own ? own - EARLY : inherited);
    }
    return openings;
  }
}

export const isMet = ({ due, landedAt }: Deadline): boolean => landedAt !== null && landedAt <= due;
