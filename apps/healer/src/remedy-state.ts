import { isoTime } from '@batchwatch/clock';
import {
  type AuditEntry,
  type AuditedRemedy,
  type Outgoing,
  type RemedyProposal,
  type RemedyStatus,
  hasRemedyEnded,
  cut,
} from '@batchwatch/contracts';
import type { Presentation } from '@batchwatch/runtime';
import type { HeldIncident } from './held-incident.ts';
import type { Plan } from './kind.ts';

const LARGEST_AUDIT = 128 * 1024;
const LONGEST_MESSAGE = 1000;
const LONGEST_CALLS_TOLD = 1500;

export interface RemedyState {
  proposal: RemedyProposal;
  proposedAt: number;
  status: RemedyStatus;
  message: string;
  plan?: Plan;
  /** Rises with every attempt, decision and change of plan, so that a repeated approval is spent. */
  revision: number;
  isApproved?: boolean;
  /** The revision that the latest approval made. */
  approvedAs?: number;
  mustAsk?: string;
  attempts: number;
  attemptedAt?: number;
  /** When the next step is due. */
  dueAt?: number;
  /** A step is under way. Its lease keeps other replicas away. */
  isBusy?: boolean;
  /** Inspections that failed in a row. */
  errors: number;
  audit: AuditEntry[];
  /** How many notices it has sent. */
  told: number;
  /** A failed attempt that another may follow. The next notice tells of it. */
  untold?: string;
  incident?: HeldIncident;
}

/** A copy of a remedy's state that one decision works on, with what that decision has to say. */
export class Course {
  readonly publish: Outgoing[] = [];

  constructor(
    readonly state: RemedyState,
    readonly now: number,
  ) {}

  record(event: AuditEntry['event'], text: string, more?: Pick<AuditEntry, 'by' | 'calls'>): void {
    const audit = [
      ...this.state.audit,
      { at: isoTime(this.now), event, message: cut(text, LONGEST_MESSAGE), ...more },
    ];
    while (JSON.stringify(audit).length > LARGEST_AUDIT) audit.shift();
    this.state.audit = audit;
  }

  /** Returns whether that is a change. */
  become(status: RemedyStatus, text: string, more?: Pick<AuditEntry, 'by' | 'calls'>): boolean {
    const { state } = this;
    const message = cut(text, LONGEST_MESSAGE);
    if (state.status === status && state.message === message) return false;
    Object.assign(state, { status, message });
    if (hasRemedyEnded(status)) Object.assign(state, { dueAt: undefined, isApproved: false });
    this.record(status, message, more);
    return true;
  }

  tell(reason: string, text: string, calls: string[] = []): void {
    const { proposal, plan, untold } = this.state;
    const about = plan?.summary ?? `${proposal.kind} of ${proposal.target}`;
    const lines = [
      `${about}. ${cut(text, LONGEST_MESSAGE)}`,
      cut(untold ?? '', LONGEST_MESSAGE),
      cut(calls.join('\n'), LONGEST_CALLS_TOLD),
    ];
    const message = lines.filter(Boolean).join('\n');
    this.state.untold = undefined;
    const id = `${proposal.id}-${++this.state.told}`;
    const { subject } = proposal;
    this.publish.push({
      topic: 'remedies',
      item: { type: 'news', id, at: this.now, subject, reason, message },
    });
  }
}

export function present(state: RemedyState): Presentation {
  const { proposal, proposedAt, status, message, plan, attempts, revision, audit, told } = state;
  const { id, kind, target, subject } = proposal;
  const view: AuditedRemedy = {
    id,
    kind,
    target,
    subject,
    status,
    summary: plan?.summary ?? null,
    message,
    calls: plan?.calls ?? [],
    risk: plan?.risk ?? null,
    attempts,
    revision,
    proposedAt: isoTime(proposedAt),
    changedAt: audit.at(-1)?.at ?? isoTime(proposedAt),
    audit,
  };
  const wasNeverNeeded = status === 'unneeded' && told === 0;
  return {
    view,
    listedAt: wasNeverNeeded ? undefined : proposedAt,
    troubleAt: hasRemedyEnded(status) ? undefined : proposedAt,
  };
}
