import type { ReactNode } from 'react';
import type { Look } from './looks.ts';
import { Mark } from './state.tsx';
import { More, useFirst } from './table.tsx';
import { Time } from './time.tsx';

export interface Entry {
  at: string;
  look: Look;
  text?: ReactNode;
}

/** What happened, in the order given. */
export function Log({ entries }: { entries: Entry[] }): ReactNode {
  const [shown, more] = useFirst(entries, 8);
  return (
    <div className="card">
      <ol className="log">
        {shown.map(({ at, look, text }, place) => (
          <li key={place}>
            <Mark look={look} />
            <span className="name">{look.label}</span>
            <Time at={at} />
            {text && <div className="quiet">{text}</div>}
          </li>
        ))}
      </ol>
      <More onClick={more} />
    </div>
  );
}
