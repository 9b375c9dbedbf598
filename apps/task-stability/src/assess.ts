import { SECOND, formatDuration, isoTime } from '@batchwatch/clock';
import { type Finding, type Task, type TaskView, byWhom } from '@batchwatch/contracts';
import { type Problem, notice, reconcile } from '@batchwatch/runtime';
import { type Anomaly, anomaliesOf, slowAfter, usualDuration } from './anomalies.ts';
import { type Attempt, at, durationOf } from './attempts.ts';
import { runView } from './history.ts';
import { ENDED_KEPT, type Setting, type Standing } from './standing.ts';
import { type ByHand, type TaskState, openBlockOf } from './task-state.ts';
import { type Trouble, type Verdict, blindnessOf, hasLasted, pauseOf, verdictOf } from './verdict.ts';

const OPEN_RUNS_SHOWN = 100;
/** A run that is long stuck when we first hear of it may be history, with its end close behind. */
const END_AWAITED = 3 * SECOND;

/** A task stays retired until it runs again or is resumed. */
function retirementOf(
  { retired, resumedAt }: TaskState,
  { tally, lastSignAt }: Standing,
): ByHand | undefined {
  return retired && Math.max(lastSignAt, tally.lastEndAt, ...resumedAt) <= retired.at ? retired : undefined;
}

/** Brings the task's alerts and view up to date, in place, and returns what the notifier should know. */
export function assess(
  state: TaskState,
  standing: Standing,
  trouble: Trouble | undefined,
  setting: Setting,
): Finding[] {
  const verdict = verdictOf(state, standing, trouble, setting);
  const retired = retirementOf(state, standing);
  const isMuted = Boolean(retired) || verdict.status === 'PAUSED';
  const subject = { type: 'task' as const, name: state.names[0] ?? '' };
  const problemOf = ({ status, message, since }: Trouble): Problem => ({
    subject,
    reason: status,
    message,
    since,
    affected: [],
    ...(status === 'STUCK' && since < setting.now - END_AWAITED && { holdUntil: setting.now + END_AWAITED }),
  });

  const isAlarming =
    trouble &&
    trouble.status !== 'BLOCKED' &&
    (state.episodes.open.runs ?? (trouble.since > state.quietUntil && hasLasted(standing, setting)));
  const blindness = state.sighting?.blind?.fault === 'task' ? blindnessOf(state) : undefined;
  const problems = isMuted
    ? {}
    : { runs: isAlarming ? problemOf(trouble) : undefined, sight: blindness && problemOf(blindness) };
  const { episodes, findings } = reconcile(
    state.episodes,
    problems,
    retired ? byWhom('Retired', retired) : resolutionOf(state, standing, verdict),
  );
  state.episodes = episodes;

  const good = standing.ended
    .filter(({ run, result }) => result === 'SUCCEEDED' && !run.dismissed)
    .map(({ run }) => run);
  const last = standing.ended.at(-1)?.run;
  const anomalies =
    setting.settings.anomalies && last && last === good.at(-1) ? anomaliesOf(last, good.slice(0, -1)) : [];
  if (last && anomalies[0] && at(last.end) > Math.max(state.noticedAt, state.quietUntil) && !isMuted) {
    state.noticedAt = at(last.end);
    // Whoever was told that it was stuck knows that it was slow.
    const wasStuck = findings.some(({ reason }) => reason === 'STUCK');
    const news = anomalies.filter(({ reason }) => !wasStuck || reason !== 'TOO_SLOW');
    const message = news.map((anomaly) => anomaly.message).join(' ');
    if (news[0])
      findings.push(
        notice({ subject, reason: news[0].reason, message, affected: [], since: state.noticedAt }),
      );
  }

  state.view = viewOf(state, standing, setting, { verdict, retired, anomalies, good });
  return findings;
}

function resolutionOf(
  { resolved, episodes }: TaskState,
  { open, tally, lastSignAt }: Standing,
  { status, message }: Verdict,
): string {
  const since = (episodes.open.runs ?? episodes.open.sight)?.since ?? Infinity;
  if (status === 'PAUSED' || status === 'BLOCKED') return message;
  if (resolved && resolved.at >= since) return byWhom('Resolved', resolved);
  if (open.some(({ status }) => status === 'RUNNING') && lastSignAt > tally.lastEndAt)
    return 'A run has started.';
  return tally.lastEndAt >= since ? message : 'It no longer holds.';
}

interface Assessment {
  verdict: Verdict;
  retired: ByHand | undefined;
  anomalies: Anomaly[];
  good: Attempt[];
}

const byHandView = ({ by, reason, at }: ByHand): NonNullable<Task['retired']> => ({
  by,
  reason: reason ?? null,
  at: isoTime(at),
});

function viewOf(
  state: TaskState,
  { open, ended, due, tally }: Standing,
  setting: Setting,
  { verdict, retired, anomalies, good }: Assessment,
): TaskView {
  const { settings, spec, now, readUpTo } = setting;
  const live = open.filter(
    ({ status }) => status === 'RUNNING' || status === 'STUCK' || status === 'LAUNCHED',
  );
  const usual = settings.anomalies && live.length > 0 ? usualDuration(good) : undefined;
  const slowAt = usual
    ? Math.min(...live.map(({ attempt }) => at(attempt.start ?? attempt.first) + slowAfter(usual)))
    : Infinity;
  const slow =
    usual && slowAt <= readUpTo
      ? [
          `A run has been going for over ${formatDuration(slowAfter(usual))}; it usually takes ${formatDuration(usual.median)}.`,
        ]
      : [];
  const deadlines = [
    due?.next ? due.slots.deadlineOf(due.next) : Infinity,
    slowAt,
    ...live.flatMap(({ limit, alertAt }) => [limit, alertAt]),
  ];
  const deadline = Math.min(...deadlines.filter((time) => time > readUpTo));
  const pause = pauseOf(state, now);
  const shown = (runs: typeof open): TaskView['open'] =>
    runs
      .slice(-OPEN_RUNS_SHOWN)
      .reverse()
      .map(({ attempt, status }) => runView(attempt, status));
  return {
    task: {
      taskName: state.names[0] ?? '',
      taskStatus: verdict.status,
      message: verdict.message,
      taskTriggerType: due ? 'SCHEDULER' : setting.isStep ? 'COMPOSED' : 'MANUAL',
      lastSuccessAt: isoTime(tally.lastSuccessAt),
      running: shown(live).map(({ runId, startedAt }) => ({ runId, startedAt })),
      since: isoTime(verdict.since),
      warnings: [...anomalies.map(({ message }) => message), ...slow],
      schedule: settings.every
        ? [`every ${formatDuration(settings.every)}`]
        : (spec?.crons.map(({ expression, timezone }) => `${expression} (${timezone})`) ?? []),
      owner: settings.owner ?? null,
      source: state.sighting?.source ?? null,
      pipelines: state.role?.pipelines ?? [],
      blockedBy: openBlockOf(state)?.by ?? [],
      paused: pause ? { ...byHandView(pause), until: isoTime(pause.until) } : null,
      retired: retired ? byHandView(retired) : null,
    },
    slots:
      due && !retired ? { ...due.timing, owedAfter: Math.max(due.owedAfter, (pause?.until ?? 0) - 1) } : null,
    deadline: retired || deadline === Infinity ? null : deadline,
    open: shown(open),
    ended: ended
      .slice(-ENDED_KEPT)
      .map(({ run, result }) => [run.dismissed ?? result, at(run.end), durationOf(run) ?? null]),
    names: state.names,
  };
}
