import type { ComposedRunInFull, ComposedStep } from '@batchwatch/contracts';
import type { ReactNode } from 'react';
import type { PipelineGraph, Shape } from '../api/answers.ts';
import { useAnswer } from '../api/queries.ts';
import { path } from '../api/request.ts';
import { Graph } from '../pipelines/graph.tsx';
import { trace } from '../pipelines/lanes.ts';
import { type Lane, Timeline } from '../pipelines/timeline.tsx';
import { useNow } from '../shell/live.ts';
import { to, useName } from '../shell/routing.ts';
import { Action } from '../ui/action.tsx';
import { duration, msOf } from '../ui/format.ts';
import { Facts, Heading, Section } from '../ui/layout.tsx';
import { Loaded } from '../ui/loaded.tsx';
import { Notice } from '../ui/notice.tsx';
import { Time } from '../ui/time.tsx';
import { LAUNCH_LOOKS } from './looks.ts';
import { needsPerson, Steps } from './steps.tsx';

export default function RunView(): ReactNode {
  const address = path`/api/composed-runs/${useName('runId')}`;
  const answer = useAnswer<ComposedRunInFull>(address, { on: ['runs'] });
  return <Loaded from={answer}>{(run) => <RunInDetail run={run} address={address} />}</Loaded>;
}

function RunInDetail({ run, address }: { run: ComposedRunInFull; address: string }): ReactNode {
  const { runId, pipeline, status, startedAt, endedAt, counts } = run;
  const [look, now] = [LAUNCH_LOOKS[status], useNow()];
  return (
    <>
      <Heading
        title={pipeline === null ? 'Rerun of tasks' : `Run of ${pipeline}`}
        back={pipeline === null ? ['Remedies', '#/remedies'] : [pipeline, to.pipeline(pipeline)]}
        look={look}
        about={runId}
      >
        {(status === 'queued' || status === 'running') && (
          <Action
            label="Cancel run"
            kind="danger"
            title="Cancel this run"
            about="Its running steps are stopped, and no more are launched."
            does={`${address}/cancel`}
          />
        )}
        {(status === 'failed' || status === 'cancelled') && pipeline !== null && (
          <Action
            label="Resume"
            kind="primary"
            title="Resume this run"
            about="It goes on from the steps that did not succeed."
            does={`${address}/resume`}
          />
        )}
      </Heading>
      {status !== 'succeeded' && status !== 'running' && <Notice tone={look.tone}>{run.message}</Notice>}
      {run.steps.some((step) => step.status === 'unknown') && (
        <Notice tone="warn">
          A step is in doubt, and what follows it waits. Find out what became of it, and answer under Steps.
        </Notice>
      )}
      <Facts
        of={{
          'Steps done': `${counts.succeeded} of ${counts.steps}`,
          Started: <Time at={startedAt} />,
          [endedAt ? 'Took' : 'Running for']:
            startedAt && duration(Math.max(0, msOf(endedAt ?? now) - msOf(startedAt))),
          By: run.by,
          Reason: run.reason ?? false,
        }}
      />
      {run.steps.length > 0 && (
        <>
          {pipeline === null ? (
            <Course run={run} links={inSequence(run.steps)} transitions={[]} />
          ) : (
            <PipelineCourse run={run} pipeline={pipeline} />
          )}
          <Section title="Steps">
            <Steps runId={runId} steps={run.steps} />
          </Section>
        </>
      )}
    </>
  );
}

const inSequence = (steps: ComposedStep[]): Shape['links'] =>
  steps.slice(1).map(({ task }, place) => ({ from: steps[place]!.task, to: task }));

function PipelineCourse({ run, pipeline }: { run: ComposedRunInFull; pipeline: string }): ReactNode {
  const graph = useAnswer<PipelineGraph>(path`/api/pipelines/${pipeline}/graph`, {});
  // The definition may have changed since this run.
  const known = new Set([...run.steps.map(({ task }) => task), '$END', '$FAIL']);
  const fits = ({ from, to }: { from: string; to: string }): boolean => known.has(from) && known.has(to);
  return (
    <Loaded from={graph}>
      {({ links, transitions }) => (
        <Course run={run} links={links.filter(fits)} transitions={transitions.filter(fits)} />
      )}
    </Loaded>
  );
}

function Course({
  run: { steps, earlier },
  links,
  transitions,
}: { run: ComposedRunInFull } & Omit<Shape, 'tasks'>): ReactNode {
  const now = useNow();
  const lanes = new Map(steps.map(({ task }): [string, Lane] => [task, { task, spans: [] }]));
  for (const { task, status, startedAt, endedAt } of [...earlier, ...steps]) {
    if (!startedAt) continue;
    const start = msOf(startedAt);
    lanes
      .get(task)
      ?.spans.unshift({ start, end: Math.max(start, msOf(endedAt ?? now)), look: LAUNCH_LOOKS[status] });
  }
  trace([...lanes.values()], [...links, ...transitions]);
  const nodes = new Map(
    steps.map(({ task, status, message }) => [
      task,
      { look: LAUNCH_LOOKS[status], href: to.task(task), title: message ?? undefined },
    ]),
  );
  const centres = [...steps.filter(needsPerson), ...steps.filter(({ status }) => status === 'running')].map(
    ({ task }) => task,
  );
  return (
    <>
      <Section title="Graph">
        <Graph
          shape={{ tasks: [...nodes.keys()], links, transitions }}
          nodeOf={(task) => nodes.get(task)}
          centres={centres}
        />
      </Section>
      <Section title="Timeline">
        <Timeline lanes={[...lanes.values()]} />
      </Section>
    </>
  );
}
