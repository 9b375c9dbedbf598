import { formatDuration, moment } from '@batchwatch/clock';
import { type Config, deadlineOf } from '@batchwatch/config';
import { type PipelineState, type TaskFacts, type TaskStatus, listed } from '@batchwatch/contracts';
import { describeFault } from '@batchwatch/graph';
import { scheduleFor } from '@batchwatch/schedule';
import { lastFinished, taintOf } from '../graph/judge.ts';
import type { Node } from '../graph/node.ts';
import { spokenForBy } from '../graph/overtakers.ts';
import type { Pipeline } from '../graph/pipeline.ts';
import { isBlocked, ownTrouble } from '../graph/roots.ts';
import { type Deadline, Deadlines } from './deadlines.ts';
import { type Forecast, Forecasts, bottleneckOf, latest, pathTo } from './forecast.ts';

export interface Circumstances {
  config: Config;
  now: number;
  readUpTo: number;
  /** The deadlines that are on record, and the time after which more are owed. */
  deadlines: Deadline[];
  deadlinesFrom: number;
  acceptedUntil: number;
}

/** Trouble that is the pipeline's own, and no single task's. */
export interface Concern {
  reason: 'INCORRECT' | 'DEADLINE_MISSED' | 'DEADLINE_AT_RISK' | 'TOO_OLD';
  message: string;
  since: number;
}

export interface Assessment {
  state: PipelineState;
  reasons: string[];
  failing: Node[];
  tainted: Node[];
  updatedTill?: number;
  nextUpdate?: number;
  forecast?: Forecast;
  deadlines: Deadline[];
  nextDeadline?: number;
  /** How far the forecast is ahead of the next deadline. Negative if it is past it. */
  slack?: number;
  concerns: Partial<Record<'incorrect' | 'deadline' | 'age', Concern>>;
}

const REASONS_OF_A_KIND = 10;
const LATE = new Set<TaskStatus | undefined>(['NOT_STARTED', 'STUCK']);

/** A failure stands although the next run is overdue or stuck. */
function hasFailed(node: Node): boolean {
  const { status, from = Infinity } = node.facts.trouble ?? {};
  const last = lastFinished(node);
  return !LATE.has(status) || (last?.result === 'bad' && last.start >= from);
}

const tillOf = ({ runs, reachedBefore }: Node): number =>
  runs.reduce((till, { reached }) => Math.max(till, reached?.till ?? 0), reachedBefore?.till ?? 0);

export function updatedTillOf(outputs: Node[]): number | undefined {
  const till = outputs.reduce((oldest, node) => Math.min(oldest, tillOf(node)), Infinity);
  return till > 0 && till < Infinity ? till : undefined;
}

const namesOf = (nodes: Node[]): string =>
  listed(
    nodes.map(({ name }) => name),
    10,
  );

/** One line for each of the first few. */
function linesOf(nodes: Node[], line: (node: Node) => string): string[] {
  const rest = nodes.slice(REASONS_OF_A_KIND).map(({ name }) => name);
  return [
    ...nodes.slice(0, REASONS_OF_A_KIND).map(line),
    ...(rest.length > 0 ? [`Likewise ${listed(rest, 3)}.`] : []),
  ];
}

function taintLine(node: Node, zone: string): string {
  const { start, fault } = taintOf(node)!;
  return `${node.name} started at ${moment(start, zone)}, when its input ${describeFault(fault, 'past')}.`;
}

/** The next update is the first to begin, and it has landed when the outputs that move together have. */
function nextOf(outputs: Node[], forecasts: Forecasts): Forecast | undefined {
  const all = outputs.flatMap((node) => forecasts.of(node) ?? []);
  const [first] = all.sort((a, b) => (a.ledBy ?? 0) - (b.ledBy ?? 0) || a.landsAt - b.landsAt);
  if (!first) return undefined;
  // An output that lands a whole period later belongs to a later update.
  const period = pathTo(first).reduce((longest, { node }) => Math.max(longest, node.period ?? 0), 0);
  const until = first.landsAt + (period || Infinity);
  return latest(all.filter(({ node, landsAt }) => tillOf(node) === tillOf(first.node) && landsAt < until));
}

/** While an update is under way, the next is the one that the first tasks' schedules begin. */
function nextStartOf(
  { members }: Pipeline,
  whole: TaskFacts['slots'],
  leads: (number | undefined)[],
  now: number,
): number | undefined {
  const earliest = (times: (number | undefined)[]): number | undefined =>
    times.filter((time) => time !== undefined).sort((a, b) => a - b)[0];
  const dueOf = (slots: TaskFacts['slots']): number | undefined =>
    slots && scheduleFor(slots.timing).after(Math.max(now, slots.owedAfter))?.due;
  const firstOf = (nodes: Node[]): number | undefined =>
    earliest(nodes.map(({ facts }) => dueOf(facts.slots)));
  return (
    earliest(leads) ??
    dueOf(whole) ??
    firstOf(members.filter(({ inputs }) => inputs.every(({ link }) => link.lookup))) ??
    firstOf(members)
  );
}

/** What can be said of a pipeline without judging it. */
export function unassessed({ members }: Pipeline, reason: string, deadlines: Deadline[]): Assessment {
  const failing = members.filter(ownTrouble);
  return { state: 'unknown', reasons: [reason], failing, tainted: [], deadlines, concerns: {} };
}

/** A pipeline's verdict, from its tasks' runs as they have been judged. */
export function assess(pipeline: Pipeline, circumstances: Circumstances): Assessment {
  const { config, now, readUpTo, acceptedUntil } = circumstances;
  const { members, runner, blueprint } = pipeline;
  const { settings, mistake } = blueprint;
  const { owed, outputs } = pipeline.owed();
  const spec = deadlineOf(settings, config);
  const zone = spec?.crons[0]?.timezone ?? settings.timezone ?? config.timezone;

  const failing = members.filter(ownTrouble);
  const blocked = members.filter(isBlocked);
  const faulty = owed.filter(taintOf);
  const tainted = faulty.filter((node) => taintOf(node)?.fault.why !== 'unseen');
  const updatedTill = updatedTillOf(outputs);
  const slots = pipeline.slots(config);
  const forecasts = new Forecasts(owed, runner, slots, now);
  const { passed = [], next } = spec
    ? new Deadlines(scheduleFor({ spec }), owed, outputs, slots).asOf(
        circumstances.deadlines,
        circumstances.deadlinesFrom,
        readUpTo,
      )
    : {};
  const awaited = latest(next?.lacks.flatMap((node) => forecasts.of(node) ?? []) ?? []);
  const slack = next && awaited && !awaited.isGuess ? next.due - awaited.landsAt : undefined;

  const concerns: Assessment['concerns'] = {};
  if (tainted[0]) {
    const again = namesOf(tainted);
    const others = spokenForBy(tainted[0]).slice(1);
    const likewise = others[0] ? ` ${namesOf(others)} did not wait for it either.` : '';
    const message = `${taintLine(tainted[0], zone)}${likewise} The data is incorrect until ${again} ${tainted.length > 1 ? 'run' : 'runs'} again on good input.`;
    concerns.incorrect = { reason: 'INCORRECT', message, since: taintOf(tainted[0])!.start };
  }
  const [last] = passed;
  if (last?.landedAt === null && last.due > acceptedUntil) {
    const message = `New data was due by ${moment(last.due, zone)}, and has not landed.`;
    concerns.deadline = { reason: 'DEADLINE_MISSED', message, since: last.due };
  } else if (next && awaited && slack !== undefined && slack < 0) {
    const { node, takes } = bottleneckOf(awaited);
    const why = node.facts.trouble?.from === undefined ? `takes ${formatDuration(takes)}` : 'is in trouble';
    const message = `New data is due by ${moment(next.due, zone)}, and is not expected before ${moment(awaited.landsAt, zone)}. The bottleneck is ${node.name}, which ${why}.`;
    concerns.deadline = { reason: 'DEADLINE_AT_RISK', message, since: now };
  }
  const { maxAge = Infinity } = settings;
  const oldAt = (updatedTill ?? Infinity) + maxAge;
  if (updatedTill && oldAt <= readUpTo) {
    const message = `The data reaches only to ${moment(updatedTill, zone)}, and may be at most ${formatDuration(maxAge)} old.`;
    concerns.age = { reason: 'TOO_OLD', message, since: oldAt };
  }

  const unseen = members.filter(({ status }) => status === 'UNKNOWN');
  const unjudged = faulty.filter((node) => taintOf(node)?.fault.why === 'unseen');
  const unbuilt = outputs.filter(
    ({ runs, reachedBefore }) => !reachedBefore && !runs.some(({ result }) => result === 'good'),
  );
  const applies: [PipelineState, unknown][] = [
    ['failed', failing.some(hasFailed)],
    ['incorrect', concerns.incorrect],
    [
      'late',
      failing[0] ??
        blocked.find(({ facts }) => facts.trouble?.missed) ??
        concerns.age ??
        concerns.deadline?.reason === 'DEADLINE_MISSED',
    ],
    ['unknown', mistake ?? unseen[0] ?? unjudged[0] ?? unbuilt[0] ?? outputs.length === 0],
    ['updating', members.some((node) => !node.facts.retired && node.digest().isRunning)],
  ];
  const reasons = [
    ...linesOf(failing, ({ name, facts }) => `${name}: ${facts.trouble?.message}`),
    ...(blocked[0] ? [`Blocked by trouble upstream: ${namesOf(blocked)}.`] : []),
    ...linesOf(faulty, (node) => taintLine(node, zone)),
    ...[concerns.deadline, concerns.age].flatMap((concern) => concern?.message ?? []),
    ...(mistake ? [`The definition cannot be used: ${mistake}.`] : []),
    ...linesOf(unseen, ({ name }) => `Batchwatch cannot see how ${name} is doing.`),
    ...linesOf(unbuilt, ({ name }) => `${name} has not had a good run yet.`),
    ...linesOf(
      owed.filter(({ facts }) => facts.hole),
      ({ name, facts: { hole } }) =>
        `${name} has no data from ${moment(hole!.from, zone)} to ${moment(hole!.until, zone)}. Backfill that, or waive it by resolving the task.`,
    ),
  ];
  return {
    state: applies.find(([, holds]) => holds)?.[0] ?? 'fresh',
    reasons,
    failing,
    tainted,
    updatedTill,
    nextUpdate: nextStartOf(
      pipeline,
      slots,
      outputs.map((node) => forecasts.of(node)?.ledBy),
      now,
    ),
    forecast: nextOf(outputs, forecasts),
    deadlines: passed,
    nextDeadline: next?.due,
    slack,
    concerns,
  };
}
