import type { DeadLetter } from '@batchwatch/contracts';
import type { ReactNode } from 'react';
import { usePages } from '../api/queries.ts';
import { path, request } from '../api/request.ts';
import { Action } from '../ui/action.tsx';
import { Section } from '../ui/layout.tsx';
import { Empty } from '../ui/loaded.tsx';
import { failed } from '../ui/looks.ts';
import { Snippet } from '../ui/snippet.tsx';
import { Lead } from '../ui/state.tsx';
import { type Column, PagedTable } from '../ui/table.tsx';
import { Time } from '../ui/time.tsx';

const LETTERS = '/api/dead-letters';

const columns: Column<DeadLetter & { truncated?: boolean }>[] = [
  {
    label: 'Subscription and cause',
    cell: ({ subscription, error }) => (
      <Lead look={failed('Could not be read')} name={subscription}>
        {error}
      </Lead>
    ),
  },
  { label: 'Failed', cell: ({ failedAt }) => <Time at={failedAt} /> },
  {
    label: 'Actions',
    kind: 'actions',
    cell({ id, error, data, encoding, truncated }) {
      const address = LETTERS + path`/${id}`;
      const message = (
        <Snippet
          label={`${truncated ? 'The start of the message' : 'The message'}, as ${encoding}`}
          text={data}
        />
      );
      return (
        <div className="actions">
          <Action
            label="Retry"
            title="Try this message again"
            about={error}
            does={() => request('POST', `${address}/retry`)}
          >
            {message}
          </Action>
          <Action
            label="Discard"
            kind="danger"
            title="Throw this message away"
            about="It cannot be brought back."
            does={() => request('DELETE', address)}
          >
            {message}
          </Action>
        </div>
      );
    },
  },
];

export function DeadLetters(): ReactNode {
  const letters = usePages<DeadLetter>(LETTERS, { on: ['dead-letters'] }, 10);
  const retryAll = (
    <Action
      label="Retry all"
      title="Try every dead letter again"
      about="Those that fail again come back here."
      does={() => request('POST', `${LETTERS}/retry`)}
    >
      {null}
    </Action>
  );
  return (
    <Section title="Dead letters" aside={Boolean(letters.data?.length) && retryAll}>
      <PagedTable
        from={letters}
        columns={columns}
        keyOf={({ id }) => id}
        empty={
          <Empty title="No dead letters">A message that cannot be read is kept here, with the cause.</Empty>
        }
      />
    </Section>
  );
}
