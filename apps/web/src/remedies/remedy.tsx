import type { AuditedRemedy } from '@batchwatch/contracts';
import type { ReactNode } from 'react';
import { useAnswer } from '../api/queries.ts';
import { path, request } from '../api/request.ts';
import { toSubject, useName } from '../shell/routing.ts';
import { Action, type Fields, Reason } from '../ui/action.tsx';
import { words } from '../ui/format.ts';
import { Facts, Heading, Section } from '../ui/layout.tsx';
import { Loaded } from '../ui/loaded.tsx';
import { Log } from '../ui/log.tsx';
import { Notice } from '../ui/notice.tsx';
import { inViewersZone } from '../ui/prose.ts';
import { Snippet } from '../ui/snippet.tsx';
import { Time } from '../ui/time.tsx';
import { REMEDY_LOOKS } from './looks.ts';

const APPROVABLE = ['proposed', 'waiting', 'failed', 'rejected'];
const REJECTABLE = ['checking', 'proposed', 'waiting', 'verifying'];

export default function RemedyView(): ReactNode {
  const answer = useAnswer<AuditedRemedy>(path`/api/remedies/${useName('id')}`, { on: ['remedies'] });
  return <Loaded from={answer}>{(remedy) => <RemedyInDetail remedy={remedy} />}</Loaded>;
}

const Calls = ({ calls }: { calls: string[] }): ReactNode => (
  <Snippet label="The exact calls" text={calls.join('\n')} />
);

function RemedyInDetail({ remedy }: { remedy: AuditedRemedy }): ReactNode {
  const { id, target, subject, status, summary, calls, risk, revision, audit } = remedy;
  const look = REMEDY_LOOKS[status];
  // With the revision, the server refuses a decision on a plan that has changed since it was read.
  const decide = (verb: string) => (fields: Fields) =>
    request('POST', path`/api/remedies/${id}/${verb}`, { ...fields, revision });
  return (
    <>
      <Heading title={target} back={['Remedies', '#/remedies']} look={look} about={summary}>
        {APPROVABLE.includes(status) && summary !== null && (
          <Action
            label="Approve"
            kind="primary"
            title="Approve one attempt"
            about={summary}
            does={decide('approve')}
          >
            <Calls calls={calls} />
            {risk && <Notice tone="warn">{risk}</Notice>}
            <Reason />
          </Action>
        )}
        {REJECTABLE.includes(status) && (
          <Action
            label="Reject"
            title="Reject this remedy"
            about={
              status === 'verifying'
                ? 'Batchwatch stops waiting for its outcome. What it has started goes on.'
                : 'Nothing is done, and the fault stays as it is.'
            }
            does={decide('reject')}
          />
        )}
      </Heading>
      <Notice tone={look.tone}>
        {inViewersZone(remedy.message)}
        {risk && !remedy.message.includes(risk) && <small>{risk}</small>}
      </Notice>
      <Facts
        of={{
          [words(subject.type)]: <a href={toSubject(subject)}>{subject.name}</a>,
          Kind: <code>{remedy.kind}</code>,
          Attempts: remedy.attempts,
          Proposed: <Time at={remedy.proposedAt} />,
        }}
      />
      {calls.length > 0 && (
        <Section title="The exact calls">
          <div className="card padded">
            <Calls calls={calls} />
          </div>
        </Section>
      )}
      <Section title="Audit log">
        <Log
          entries={audit.toReversed().map(({ at, event, message, by, calls: made }) => ({
            at,
            look: REMEDY_LOOKS[event],
            text: (
              <>
                {message} {by && !message.includes(by) && `(${by})`}
                {made && <Calls calls={made} />}
              </>
            ),
          }))}
        />
      </Section>
    </>
  );
}
