import type { Client } from '../client.ts';

export interface Report {
  json: object;
  lines: string[];
  bad: boolean;
}

export interface ByHand {
  by?: string;
  reason?: string;
}

/** Something that `status` shows and `resolve` acts on. */
export interface Subject {
  path: string;
  report(): Promise<Report>;
  /** Resolves to what to tell the person. */
  resolve(byHand: ByHand): Promise<string>;
}

/** Finds every subject of one kind that a name stands for. */
export type Finder = (client: Client, name: string) => Promise<Subject[]>;

/** How a subject stands after an action, which may not have been applied yet. */
export const standing = (applied: boolean, line: string): string =>
  `${applied ? 'Now' : 'That does not show yet. So far'}: ${line}`;
