import { SECOND, formatDuration, isoTime } from '@batchwatch/clock';
import {
  type Config,
  type Recipients,
  type Window,
  labelsOf,
  recipientsOf,
  silences,
} from '@batchwatch/config';
import { type Finding, type Notification, byWhom } from '@batchwatch/contracts';
import { failingChannel } from '../delivery/channel-trouble.ts';
import type { Mail } from '../senders/sender.ts';
import { labelsOfMiss, recipientsOfMiss, reportsOf } from './missed.ts';
import { type IncidentState, MISSED, type Miss, endingOf } from './state.ts';

const FIRST_RECHECK = 10 * SECOND;
const MAX_UNPOSTED = 5;

/** A job's own message seldom ends in a full stop. */
const withNote = (message: string, note: string | undefined): string =>
  note ? `${message}${/[.!?…]$/.test(message) ? '' : '.'} ${note}` : message;

export type Piece = Pick<Notification, 'kind' | 'reason' | 'message' | 'channels' | 'mergedInto'> &
  Omit<Mail, 'notification'>;

export interface Setting {
  config: Config;
  /** The silences and maintenance windows that are open or to come. */
  windows: Window[];
  now: number;
}

/** Works out what an incident has to tell now, to whom, and when to look again. */
export class News {
  readonly pieces: Piece[] = [];
  readonly state: IncidentState;
  wakeAt: number | undefined;
  private readonly windows: Window[];
  private readonly recipients: Recipients;

  constructor(
    before: IncidentState,
    private readonly finding: Finding,
    private readonly setting: Setting,
  ) {
    this.state = { ...before };
    const labels = labelsOf(setting.config, finding);
    this.windows = setting.windows.filter(({ when }) => silences(when, labels));
    this.recipients = recipientsOf(setting.config, labels, failingChannel(finding));
    const ending = endingOf(before, finding);
    this.state.resolvedAt = ending === null ? null : (before.resolvedAt ?? setting.now);
    if (finding.notice) this.notice();
    else if (ending === null) this.open();
    else this.end(ending);
  }

  private get silence(): Window | undefined {
    const { now } = this.setting;
    return this.windows.filter(({ from }) => from <= now).sort((a, b) => b.until - a.until)[0];
  }

  private notice(): void {
    if (!this.state.isListed && !this.silence) this.tell('notice', this.finding.message);
    this.state.isListed = true;
  }

  private end(ending: string): void {
    const { state, finding } = this;
    const isFirstSeen = !state.isListed && !state.isDropped && !state.isDamped && !finding.cause;
    if (isFirstSeen) state.isListed = true;
    if (isFirstSeen && !this.silence) this.tell('opened', finding.message);
    else if (state.heard && finding.resolution !== null && !finding.cause && !state.closed && !this.silence)
      this.announceChange();
    const { heard } = state;
    // A person may have closed the incident while its cause goes on to cost a deadline.
    const due = finding.cause || this.silence ? [] : this.dueMisses();
    this.tellMissed(
      heard ? 'updated' : 'notice',
      due.filter(({ heardOn }) => !heardOn),
    );
    // What nobody has heard of is left to the next cause.
    state.missed = state.missed.filter(({ message, heardOn }) => message === null || heardOn);
    if (heard) {
      const mergedInto = state.closed ? undefined : finding.cause;
      const { reason } = heard;
      this.pieces.push({ kind: 'resolved', reason, message: ending, channels: state.told, mergedInto });
    }
    Object.assign(state, { heard: null, silenced: null, isAckNew: false });
  }

  private open(): void {
    const { state, finding, silence } = this;
    const { now } = this.setting;
    const { holdUntil = 0 } = finding;
    const misses = this.dueMisses();
    // A deadline that it has cost does not wait for a hold or for flapping to end.
    if (misses.every(({ heardOn }) => heardOn)) {
      if (!state.heard && holdUntil > now) return this.wakeBy(holdUntil);
      if (state.isDamped && !state.isListed) return;
    }
    if (state.isListed && state.view?.status === 'resolved') state.acknowledged = null;
    state.isListed = true;
    this.passOnAck();
    if (silence) return this.keepQuiet(silence);

    const lifted = state.silenced;
    state.silenced = null;
    const message = withNote(finding.message, lifted ? byWhom('It had been silenced', lifted) : undefined);
    const whyNow =
      state.lastCause && `Until now it was counted under the incident of ${state.lastCause.name}.`;
    if (!state.heard) this.tell('opened', withNote(message, whyNow));
    else if (!this.announceChange() && lifted && !state.acknowledged)
      this.tell('reminder', `${this.age()} ${message}`);
    // Each notification is stored until it is posted, so in a flood the rest wait for that.
    if (state.unposted.length < MAX_UNPOSTED) this.tellMissed('updated', misses);
    if (!state.acknowledged) this.pursue();
    for (const { from } of this.windows) this.wakeBy(from);
  }

  /** Those that are untold, and that no silence of their own holds back. */
  private dueMisses(): Miss[] {
    const { config, windows, now } = this.setting;
    return this.state.missed.filter((miss) => {
      if (miss.message === null) return false;
      const [labels] = labelsOfMiss(config, this.finding, miss);
      const silence = windows.find(({ from, when }) => from <= now && silences(when, labels));
      if (silence) this.wakeBy(silence.until);
      return !silence;
    });
  }

  private tellMissed(kind: Piece['kind'], misses: Miss[]): void {
    if (misses.length === 0) return;
    const { state, finding } = this;
    for (const report of reportsOf(misses, finding, this.audience(), this.setting.config))
      this.tell(kind, report.message, { ...report, reason: MISSED, isHarm: true });
    const told = new Set(misses);
    state.missed = state.missed.map((miss) =>
      told.has(miss) ? { ...miss, message: null, heardOn: undefined, toldAt: this.setting.now } : miss,
    );
  }

  /** A late start uncovers the failure before it, and a return to a known reason like that is no news. */
  private announceChange(): boolean {
    const { finding, state } = this;
    if (state.heard?.reasons.includes(finding.reason)) return false;
    this.tell('updated', finding.message);
    return true;
  }

  private passOnAck(): void {
    const { acknowledged, isAckNew, heard, told } = this.state;
    this.state.isAckNew = false;
    if (!isAckNew || !acknowledged || !heard) return;
    const message = byWhom('Acknowledged', acknowledged);
    this.pieces.push({ kind: 'updated', reason: heard.reason, message, channels: told, isAck: true });
  }

  private keepQuiet({ by, reason, until }: Window): void {
    const { now } = this.setting;
    this.state.silenced = { by, reason, until: isoTime(until) };
    this.wakeBy(until);
    // Another replica may have lifted the silence a moment ago, so look again, ever more rarely.
    this.wakeBy(now + Math.max(FIRST_RECHECK, now - this.finding.since));
  }

  /** Escalates and reminds, while nobody has acknowledged. */
  private pursue(): void {
    const { state, finding } = this;
    const { config, now } = this.setting;
    this.escalate(this.recipients, state.heard?.firstAt ?? now, finding);
    for (const miss of state.missed) {
      if (!miss.toldAt) continue;
      const message = `Pipeline ${miss.pipeline} has missed its deadline. ${finding.message}`;
      for (const recipients of recipientsOfMiss(config, finding, miss))
        this.escalate(recipients, miss.toldAt, { reason: MISSED, message });
    }
    const { remindEvery } = config.alerts;
    if (remindEvery === 0 || !this.isDue((state.heard?.lastAt ?? now) + remindEvery)) return;
    this.tell('reminder', `${this.age()} ${finding.message}`);
    this.wakeBy(now + remindEvery);
  }

  private escalate(
    { escalations }: Recipients,
    toldAt: number,
    trouble: Pick<Piece, 'reason' | 'message'>,
  ): void {
    const { state } = this;
    for (const { after, to } of escalations) {
      const channels = to.filter((channel) => !state.told.includes(channel));
      if (channels.length === 0 || !this.isDue(toldAt + after)) continue;
      const message = `Nobody has acknowledged this within ${formatDuration(after)}. ${trouble.message}`;
      this.pieces.push({ kind: 'reminder', reason: trouble.reason, message, channels });
      state.told = [...state.told, ...channels];
    }
  }

  private age(): string {
    return `Still open after ${formatDuration(Math.max(0, this.setting.now - this.finding.since))}.`;
  }

  /** Whoever has been told so far, and whoever the routes name now. */
  private audience(): string[] {
    return [...new Set([...this.state.told, ...this.recipients.channels])];
  }

  private tell(kind: Piece['kind'], message: string, more?: Partial<Piece>): void {
    const { state, finding } = this;
    const { now } = this.setting;
    const piece = { kind, reason: finding.reason, message, channels: this.audience(), ...more };
    state.told = [...new Set([...state.told, ...piece.channels])];
    const reasons = [...new Set(state.heard?.reasons).add(finding.reason)];
    state.heard = { reason: finding.reason, reasons, firstAt: state.heard?.firstAt ?? now, lastAt: now };
    this.pieces.push(piece);
  }

  /** Whether a time has come. If not, the incident wakes then. */
  private isDue(time: number): boolean {
    if (time > this.setting.now) this.wakeBy(time);
    return time <= this.setting.now;
  }

  private wakeBy(time: number): void {
    this.wakeAt = Math.min(this.wakeAt ?? Infinity, time);
  }
}
