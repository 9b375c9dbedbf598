import { HOUR, MINUTE, SECOND } from '@batchwatch/clock';
import type { Outgoing, TaskRunChange } from '@batchwatch/contracts';
import { type TaskReport, fitMessage, stamped } from '@batchwatch/intake';
import type { News, Report } from '../launchers/driver.ts';
import { endingOf, isGood, reportOf } from './reports.ts';
import { type Effect, type Step, launchOf, taskRunIdOf } from './step.ts';

const LONGEST_WAIT = HOUR;
const REPORT_AGAIN_AFTER = 5 * MINUTE;
/** How often an idempotent launch is repeated unasked. */
const MOST_REPEATS = 3;

const waitAfter = (tries: number, first: number): number =>
  Math.max(first, Math.min(first * 2 ** (tries - 1), LONGEST_WAIT));

/** One decision about a step. It changes the copy that it is given, and gathers what follows. */
export class Move {
  readonly publish: Outgoing[] = [];
  readonly effects: Effect[] = [];

  constructor(
    readonly step: Step,
    private readonly now: number,
  ) {}

  perform(type: Effect['type']): void {
    this.effects.push({ type, launch: launchOf(this.step), follows: this.step.order.follows });
  }

  nextTry(): void {
    if (this.step.tries++ === 0) this.step.startedAt = this.now;
    this.launch();
  }

  /** Under the key of the present try. */
  launch(): void {
    const { step, now } = this;
    this.enter('launching');
    const cleared = { execution: undefined, stop: undefined, early: undefined, report: undefined };
    Object.assign(step, cleared, { launches: step.launches + 1, launchedAt: now });
    if (step.order.follows === 'answer') this.report({ status: 'started', eventTime: now });
    this.perform('launch');
  }

  /** Its time to look has come. */
  look(): void {
    const { step } = this;
    step.lookAt = undefined;
    if (step.phase === 'retrying') this.nextTry();
    else if (step.phase === 'judging') this.awaitVerdict();
    else if (step.phase === 'clearing') this.perform('clear');
    else this.perform(step.stop && step.order.follows !== 'command' ? 'stop' : 'find');
  }

  stop(status: 'CANCELLED' | 'TIMED_OUT', why: string): void {
    const { step } = this;
    if (step.phase === 'ended' || step.phase === 'judging' || step.stop?.status === 'CANCELLED') return;
    step.stop = { status, why };
    if (step.phase === 'clearing') this.end({ status: 'failed', exitStatus: status, message: why });
    else if (step.phase === 'retrying')
      this.finish({ ...step.report!, exitStatus: status }, { isReported: step.isReported });
    else if (step.phase === 'unknown') this.hear({ type: 'stopped', isCertain: false });
    // A launch that is on its way is stopped once it is known what to stop.
    else if (step.phase === 'running' || step.order.follows === 'answer') this.perform('stop');
  }

  hear(news: News): void {
    const { step, now } = this;
    const { order, stop } = step;
    if (news.type === 'later') step.lookAt = now + SECOND;
    if (news.type === 'clear') this.nextTry();
    if (news.type === 'started') this.follow(news.execution);
    if (news.type === 'finished') this.finish(news.report);
    if (news.type === 'unsure' && !stop) this.doubt(news.why);
    else if (stop && (news.type === 'stopped' || news.type === 'unsure')) {
      const { isCertain = false, output = '' } = news.type === 'stopped' ? news : {};
      const message = `${output}\n${stop.why}${isCertain ? '' : ' It may still be running.'}`.trim();
      const report = { status: 'failed', exitStatus: stop.status, message, final: true } as const;
      // A second try must not meet the first.
      const mayRetry = isCertain || order.idempotent;
      if (order.reportsItself) this.report(report);
      this.finish(report, { mayRetry, isReported: order.reportsItself });
    }
  }

  /** task-stability has judged a run that may be this step's. */
  judge({ task, version, run }: Pick<TaskRunChange, 'task' | 'version' | 'run'>): void {
    const { step } = this;
    const { order, phase, execution, report } = step;
    const isOwn = task === order.task && run.runId === taskRunIdOf(step);
    if (isOwn && version <= (step.judged ?? -1)) return;
    if (isOwn) step.judged = version;
    if (phase === 'ended' || phase === 'retrying') return;
    if (!isOwn) {
      if (phase !== 'judging' && task === execution?.task && run.runId === execution.runId)
        this.finish(reportOf(run));
    } else if (phase === 'judging' || order.reportsItself) {
      this.finish({ ...reportOf(run), eventTime: report?.eventTime }, { isReported: true });
    } else step.early = run;
  }

  /** A try is over. */
  finish(given: Report, { mayRetry = true, isReported = false } = {}): void {
    const { step, now } = this;
    const { order, tries, stop } = step;
    const early = step.early && reportOf(step.early);
    const worse = early && !isGood(early) && isGood(given) ? early : given;
    const report = { ...worse, eventTime: given.eventTime ?? now };
    Object.assign(step, { report, isReported });
    if (order.follows === 'command') this.perform('forget');
    if (!isGood(report) && mayRetry && tries <= order.retries && stop?.status !== 'CANCELLED')
      return this.enter('retrying', now + waitAfter(tries, order.retryAfter));
    if (isGood(report) && !isReported && !early) return this.awaitVerdict();
    if (!isReported) this.report(report);
    this.end(report);
  }

  private follow(execution: Step['execution']): void {
    const { step } = this;
    const { order, launchedAt } = step;
    this.enter('running');
    step.execution = execution;
    if (!order.reportsItself) this.report({ status: 'started', eventTime: launchedAt });
    if (order.follows === 'report') this.report({ status: 'launched', eventTime: launchedAt });
    if (execution) {
      const { runId, visit } = order;
      const item = { type: 'await', runId, visit, task: execution.task, execution: execution.runId } as const;
      this.publish.push({ topic: 'launches', item });
    }
    if (order.follows === 'command') this.perform('watch');
    else if (step.stop) this.perform('stop');
  }

  private doubt(why: string): void {
    const { step, now } = this;
    if (step.order.idempotent && step.launches - step.tries < MOST_REPEATS) return this.launch();
    if (step.phase !== 'unknown') {
      this.enter('unknown');
      step.doubts++;
      step.note = why;
    }
    step.lookAt = now + Math.min(Math.max(now - step.since, 2 * SECOND), 10 * MINUTE);
  }

  private awaitVerdict(): void {
    this.enter('judging', this.now + REPORT_AGAIN_AFTER);
    this.report(this.step.report!);
  }

  private end(report: Report): void {
    const { runId, visit } = this.step.order;
    this.enter('ended');
    this.step.report = report;
    this.publish.push({ topic: 'launches', item: { type: 'ended', runId, visit, ending: endingOf(report) } });
  }

  private enter(phase: Step['phase'], lookAt?: number): void {
    Object.assign(this.step, { phase, lookAt, since: this.now, note: undefined });
  }

  private report(report: Omit<TaskReport, 'type' | 'task'> & { eventTime?: number }): void {
    const { step, now } = this;
    const event = { type: 'task', task: step.order.task, runId: taskRunIdOf(step), ...report } as const;
    this.publish.push(stamped({ ...event, message: event.message && fitMessage(event.message) }, now));
  }
}
