import type { Context } from '@batchwatch/runtime';

/** What a remedy would do about the fault as it is now. */
export interface Plan<Detail = unknown> {
  /** For people: `Resume the DMS task orders`. */
  summary: string;
  /** The exact calls or SQL, in order, without secrets. An approval holds for these and no others. */
  calls: string[];
  /** What could be lost. With this it always needs approval. */
  risk?: string;
  /** The target's tags, by which it can be opted in to `auto`. */
  tags?: string[];
  /** What else it changes. For `auto`, each of these must be opted in too. */
  alsoActsOn?: { target: string; tags?: string[] }[];
  /** Whatever `act` and `verify` need besides. It is stored as JSON. */
  detail: Detail;
}

/** `gone`: there is no fault any more. `refused`: this remedy cannot or must not mend it. Each says why. */
export type Inspection<Detail = unknown> = Plan<Detail> | { gone: string } | { refused: string };

/** `isFinal`: another attempt cannot help. */
export interface Failure {
  failed: string;
  isFinal?: boolean;
}

/** `isNews`: it says more than the resolution of an incident will. */
export type Verdict = { healed: string; isNews?: boolean } | { pending: string } | Failure;

export interface Attempt<Params = unknown, Detail = unknown> {
  /** Names this attempt and no other, for calls that take an idempotency key. */
  id: string;
  params: Params;
  plan: Plan<Detail>;
  startedAt: number;
}

/** One kind of remedy. What it returns or throws is shown to people, so it holds no secret. */
export interface Kind<Params = unknown, Detail = unknown> {
  /** Reads the state afresh, and changes nothing. It is called again just before each attempt. */
  inspect(params: Params): Promise<Inspection<Detail>>;
  /**
   * Makes the plan's calls, once. Returns a failure if they were surely refused. If it throws, or the process
   * dies, `verify` finds out what happened, and only a person can allow another attempt.
   */
  act(attempt: Attempt<Params, Detail>): Promise<Failure | void>;
  /** Whether the fault is gone. It is asked again while it says `pending` or throws. */
  verify(attempt: Attempt<Params, Detail>): Promise<Verdict>;
  verifyEvery: number;
  /** An attempt that is still pending after this long has failed. */
  verifyWithin: number;
}

export type KindFactory = (context: Context) => Kind;
