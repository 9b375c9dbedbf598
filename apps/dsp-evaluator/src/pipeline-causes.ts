import { MINUTE, SECOND } from '@batchwatch/clock';
import type { Finding } from '@batchwatch/contracts';
import { type Explanation, GRACE, announced, awaitsWord } from './causes.ts';
import { lastFinished, openRun, taintOf } from './graph/judge.ts';
import type { Node, Root } from './graph/node.ts';
import { speakerOf } from './graph/overtakers.ts';
import type { Pipeline } from './graph/pipeline.ts';
import { episodeOf } from './graph/roots.ts';
import type { Assessment } from './verdict/assess.ts';

/** An input's end may be reported a moment after its consumer's start. */
const BENEFIT_OF_DOUBT = 30 * SECOND;
const HISTORY_AWAITED = 3 * SECOND;
/** Time for a cause to be announced before what it explains. */
const HEAD_START = SECOND;

export const isQuiet = ({ cause, holdUntil = 0 }: Explanation, now: number): boolean =>
  Boolean(cause) || holdUntil > now;

/** The first announced trouble, upstream or of these tasks themselves, that had begun by some time. */
function causeAmong(roots: Root[], tasks: Node[], begunBy: number): Finding['cause'] {
  const own = tasks.flatMap((node) =>
    node.facts.trouble
      ? { node, from: node.facts.trouble.from ?? node.facts.trouble.since, episode: episodeOf(node) }
      : [],
  );
  return announced([...roots, ...own].filter(({ from }) => from <= begunBy));
}

function ofIncorrect(pipeline: Pipeline, [first]: Node[], begunBy: number, now: number): Explanation {
  if (!first) return {};
  const cause = causeAmong(first.roots, [first], begunBy);
  if (cause) return { cause };
  // Of all the pipelines that one run has spoilt, the first of its own speaks.
  const speaker = (first.roots.find(({ isTainted }) => isTainted)?.node ?? first).pipelines[0];
  if (speaker && speaker !== pipeline) return { cause: { name: speaker.name } };
  // So does the first that one slow input has spoilt, for those that have not alerted by themselves.
  const earliest = speakerOf(first).pipelines[0] ?? pipeline;
  if (earliest !== pipeline && begunBy === Infinity) return { cause: { name: earliest.name } };
  const { fault, start, end } = taintOf(first)!;
  const input = first.inputs.find(({ link }) => link.from === fault.input)?.node;
  if (fault.why === 'overdue' && (input?.deadline ?? Infinity) <= now) return { holdUntil: start + SECOND };
  const isUnreported = fault.why === 'missing' || (fault.why === 'running' && input && openRun(input));
  if (isUnreported && end === undefined && start + BENEFIT_OF_DOUBT > now)
    return { holdUntil: start + BENEFIT_OF_DOUBT };
  // The run is history, and its input's may be close behind.
  const isHistory = (end ?? start) < now - HISTORY_AWAITED;
  return isHistory && (isUnreported || fault.why === 'overdue') ? { holdUntil: now + HISTORY_AWAITED } : {};
}

function ofLateness(
  { members }: Pipeline,
  { failing }: Assessment,
  { reason }: Finding,
  graver: Finding | undefined,
  begunBy: number,
): Explanation {
  const roots = members.flatMap((node) => node.roots);
  // What began at the very deadline did not cost it.
  const task = causeAmong(roots, failing, reason === 'DEADLINE_MISSED' ? begunBy - 1 : begunBy);
  // A miss is told on the incident of its cause, so that must have one.
  const isFit = task && (task.episode !== undefined || reason !== 'DEADLINE_MISSED');
  return { cause: isFit ? task : graver && { name: graver.subject.name, episode: graver.episode } };
}

/** The tasks that have not had a good run on good input since some time. */
const laggingSince = ({ nodes }: Pipeline, time: number): Node[] =>
  nodes.filter((node) => {
    const run = lastFinished(node);
    return run?.result !== 'good' || Boolean(run.fault) || run.end! < time;
  });

/** Trouble that began after a concern did not cause it, and only keeps quiet what has not alerted by itself. */
function sinceBefore(
  explain: (begunBy: number) => Explanation,
  since: number,
  before: Explanation | undefined,
  now: number,
): Explanation {
  if (!before) return explain(Infinity);
  const early = explain(since);
  const later = !early.cause && isQuiet(before, now) && explain(Infinity).cause;
  return later ? { cause: later } : early;
}

/** What was explained until now gets time to be mended, and more while that is under way. */
function withGrace(
  fresh: Explanation,
  before: Explanation | undefined,
  mending: Node[],
  now: number,
): Explanation {
  if (fresh.cause || !before) return fresh;
  if (before.cause) return { holdUntil: now + GRACE };
  const { holdUntil = 0 } = before;
  const isEnding = holdUntil <= now + BENEFIT_OF_DOUBT;
  if (holdUntil <= now || (isEnding && fresh.holdUntil)) return before;
  const stuckAt = mending
    .map(openRun)
    .reduce((latest, run) => (run?.fault ? latest : Math.max(latest, run?.overdueAt ?? 0)), 0);
  if (isEnding && stuckAt < now) return fresh;
  return { holdUntil: Math.max(Math.min(holdUntil, now + GRACE), stuckAt + HEAD_START) };
}

/** What would be told just before a graver concern, or with it, waits to become part of that. */
function behind(graverAt: number, own: Explanation, now: number): Explanation {
  const waits = !own.cause && graverAt > now && (isQuiet(own, now) || graverAt <= now + BENEFIT_OF_DOUBT);
  return waits ? { holdUntil: Math.max(own.holdUntil ?? 0, graverAt + HEAD_START) } : own;
}

/** What a pipeline's graver concerns mean for the next. */
export interface Graver {
  /** The first that alerts by itself. */
  finding?: Finding;
  /** Until when any of them is held. */
  heldUntil: number;
}

/** Why a pipeline's finding is not its own, or should wait. `since` is when its concern began. */
export function explainConcern(
  { pipeline, assessment }: { pipeline: Pipeline; assessment: Assessment },
  { finding, since, last }: { finding: Finding; since: number; last: Explanation | undefined },
  graver: Graver,
  now: number,
): Explanation {
  const isIncorrect = finding.reason === 'INCORRECT';
  const explain = (begunBy: number): Explanation =>
    isIncorrect
      ? ofIncorrect(pipeline, assessment.tainted, begunBy, now)
      : ofLateness(pipeline, assessment, finding, graver.finding, begunBy);
  // A short hold is for word to arrive, and no run prolongs it.
  const isInGrace = (last?.holdUntil ?? 0) > now + MINUTE;
  const mending = isIncorrect ? assessment.tainted : isInGrace ? laggingSince(pipeline, finding.since) : [];
  const own = withGrace(sinceBefore(explain, since, last, now), last, mending, now);
  const explanation = behind(graver.heldUntil, own, now);
  if (isIncorrect || isQuiet(explanation, now)) return explanation;
  // A task whose own time is up too may be about to say that it is the cause.
  const holdUntil = last ? Math.min(last.holdUntil ?? 0, now + HEAD_START) : now + HEAD_START;
  return holdUntil > now && awaitsWord(pipeline.members, now) ? { holdUntil } : explanation;
}
