import type { ComposedStep, ComposerMessage } from '@batchwatch/contracts';
import type { ReactNode } from 'react';
import { path } from '../api/request.ts';
import { to } from '../shell/routing.ts';
import { Action, Reason } from '../ui/action.tsx';
import { duration, msOf } from '../ui/format.ts';
import { Lead } from '../ui/state.tsx';
import { type Column, Table, useFirst } from '../ui/table.tsx';
import { None, Time } from '../ui/time.tsx';
import { LAUNCH_LOOKS } from './looks.ts';

const ANSWERS: Record<Extract<ComposerMessage, { type: 'answer' }>['answer'], string> = {
  'not-started': 'It did not start. Launch it again',
  succeeded: 'It succeeded',
  failed: 'It failed',
};

const Answer = ({ runId, step: { task, visit } }: { runId: string; step: ComposedStep }): ReactNode => (
  <Action
    label="Answer"
    title={`What became of ${task}?`}
    about="Batchwatch cannot tell, and will not risk a second launch by itself. If it is still running, answer once it has ended."
    does={path`/api/composed-runs/${runId}/steps/${visit ?? ''}/answer`}
  >
    <label className="field">
      What you found
      <select name="answer" required>
        <option value="">Choose one</option>
        {Object.entries(ANSWERS).map(([value, text]) => (
          <option key={value} value={value}>
            {text}
          </option>
        ))}
      </select>
    </label>
    <Reason />
  </Action>
);

const columnsFor = (runId: string): Column<ComposedStep>[] => [
  {
    label: 'Step',
    cell: ({ task, status, message }) => (
      <Lead look={LAUNCH_LOOKS[status]} name={task} href={to.task(task)}>
        {message ?? LAUNCH_LOOKS[status].label}
      </Lead>
    ),
  },
  { label: 'Started', cell: ({ startedAt }) => <Time at={startedAt} /> },
  {
    label: 'Took',
    kind: 'number',
    cell: ({ startedAt, endedAt }) =>
      startedAt && endedAt ? duration(msOf(endedAt) - msOf(startedAt)) : <None />,
  },
  { label: 'Tries', kind: 'number', cell: ({ tries }) => tries || <None /> },
  {
    label: 'Actions',
    kind: 'actions',
    cell: (step) => (
      <div className="actions">{step.status === 'unknown' && <Answer runId={runId} step={step} />}</div>
    ),
  },
];

export const needsPerson = ({ status }: ComposedStep): boolean => status === 'unknown' || status === 'failed';

export function Steps({ runId, steps }: { runId: string; steps: ComposedStep[] }): ReactNode {
  const [shown, more] = useFirst(
    steps.toSorted((a, b) => Number(needsPerson(b)) - Number(needsPerson(a))),
    20,
  );
  return <Table items={shown} more={more} columns={columnsFor(runId)} keyOf={({ task }) => task} />;
}
