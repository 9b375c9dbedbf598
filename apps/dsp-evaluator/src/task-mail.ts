import { SECOND } from '@batchwatch/clock';
import { type Finding, type Outgoing, listed } from '@batchwatch/contracts';
import { toNotifier } from '@batchwatch/runtime';
import { type Explanation, awaitsWord, explain } from './causes.ts';
import { taintOf } from './graph/judge.ts';
import type { Node } from './graph/node.ts';
import { impactOf, reachOf } from './impact.ts';
import type { Roles } from './roles.ts';

interface Told extends Explanation {
  version: number;
  affected?: string[];
  /** When a miss began to wait for word from upstream. */
  waitingSince?: number;
}

/** What the graph has to say about single tasks: to them their roles, and to the notifier their findings' causes. */
export class TaskMail {
  private readonly told = new Map<string, Told>();
  private readonly waiting = new Set<Node>();
  private stamp = 0;

  constructor(private readonly roles: Roles) {}

  /** `ended` holds the findings that are no longer open, and notices. */
  compose(touched: Iterable<Node>, ended: [Node, Finding][], now: number): Outgoing[] {
    // It follows the clock, so that a new leader's word outranks the last one's.
    this.stamp = Math.max(this.stamp + 1, now * 1000);
    const nodes = new Set([...touched, ...this.waiting]);
    this.waiting.clear();
    const findings = ended.map(([node, finding]) => this.closing(node, finding));
    for (const node of nodes) {
      for (const finding of node.facts.findings) findings.push(...this.revised(node, finding, now));
    }
    return [...toNotifier(findings), ...this.roles.compose(nodes, this.stamp)];
  }

  private revised(node: Node, finding: Finding, now: number): Finding[] {
    const before = this.told.get(finding.episode);
    const told: Told = { version: finding.version, ...explain(node, finding) };
    const mayWait = finding.reason === 'NOT_STARTED' && !told.cause && !told.holdUntil;
    const waitingSince = before ? before.waitingSince : now;
    const inputs = node.inputs.map((input) => input.node);
    if (mayWait && waitingSince && now < waitingSince + SECOND && awaitsWord(inputs, finding.since)) {
      Object.assign(told, { holdUntil: waitingSince + SECOND, waitingSince });
      this.waiting.add(node);
    }
    const impact = told.cause ? undefined : impactOf(node);
    told.affected = impact?.affected;
    if (JSON.stringify(told) === JSON.stringify(before)) return [];
    this.told.set(finding.episode, told);
    const { cause, holdUntil = finding.holdUntil } = told;
    return [{ ...finding, ...impact, cause, holdUntil, revision: this.stamp }];
  }

  /** An episode ends with the explanation that it last had. */
  private closing(node: Node, finding: Finding): Finding {
    const { cause, holdUntil = finding.holdUntil } = this.told.get(finding.episode) ?? explain(node, finding);
    if (finding.resolution !== null) this.told.delete(finding.episode);
    const closing = { ...finding, cause, holdUntil, revision: this.stamp };
    if (cause || finding.resolution === null) return closing;
    const left = reachOf(node)
      .filter((other) => other !== node && (other.facts.trouble ?? taintOf(other)))
      .map(({ name }) => name);
    const rest = left.length > 0 ? ` Still to run again: ${listed(left, 10)}.` : '';
    return { ...closing, ...impactOf(node), resolution: finding.resolution + rest };
  }
}
