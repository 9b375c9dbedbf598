export interface OutgoingMessage {
  data: string | Buffer;
  attributes?: Record<string, string>;
  /** When the oldest fact in this message first reached us. Defaults to the time of publishing. */
  since?: number;
}

export interface Delivery {
  /** The same for every delivery of one published message. */
  id: string;
  data: Buffer;
  attributes: Record<string, string>;
  publishedAt: number;
  since: number;
}

export interface Subscription {
  name: string;
  topic: string;
}

export interface FoundSubscription extends Subscription {
  /** Why pulling from it would fail or do harm: it pushes, exports, is detached or holds dead letters. */
  unusable?: string;
}

/** Resolving acks the whole batch. Rejecting nacks it, and it returns after 10 s, rising to 600 s. */
export type BatchHandler = (batch: Delivery[]) => Promise<void>;

/** Messages as old as `since` may be out of sight up to `until`. */
export interface Gap {
  since: number;
  until: number;
}

export interface Consumer {
  /** Every message whose `since` is before this time has been handled. */
  readUpTo(): number;
  /** The failed messages that a shared bus has yet to bring back, to this consumer or to its successor. */
  away?(): Gap | undefined;
  /** Waits for the batches in hand, and takes no more. */
  close(): Promise<void>;
}

/** Topics with at-least-once, unordered delivery to each subscription. */
export interface Bus {
  /** Whether other processes can use this bus too. If so, `readUpTo` is an estimate. */
  readonly shared: boolean;
  /** Creates whatever of these does not exist yet, the subscriptions' topics included. */
  ensure(topics: string[], subscriptions: Subscription[]): Promise<void>;
  topics(): Promise<string[]>;
  subscriptions(): Promise<FoundSubscription[]>;
  /** Resolves once the messages are durable. */
  publish(topic: string, messages: OutgoingMessage[]): Promise<void>;
  consume(subscription: string, handler: BatchHandler): Consumer;
  /** Bytes that this process is holding for consumers or for the broker: the measure for back-pressure. */
  backlog(): number;
  /** Embedded: delivers the batches that have failed again, without waiting out their backoff. */
  retryNow?(): void;
  /** Embedded: writes a copy of itself into a folder. */
  copyTo?(folder: string): Promise<void>;
  close(): Promise<void>;
}
