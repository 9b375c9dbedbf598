import { setMaxListeners } from 'node:events';
import type { AwsAccount } from '@batchwatch/config';
import { Aws } from './aws.ts';

/** The accounts of a config that may be reloaded. */
export class Accounts {
  private readonly open = new Map<string, Aws>();
  private readonly stop = new AbortController();

  constructor(private readonly configured: () => AwsAccount[]) {
    // Every call that waits for its turn listens.
    setMaxListeners(0, this.stop.signal);
  }

  find(name: string): Aws | undefined {
    const account = this.configured().find((each) => each.name === name);
    if (!account) return undefined;
    if (this.open.get(name)?.account !== account) this.open.set(name, new Aws(account, this.stop.signal));
    return this.open.get(name);
  }

  close(): void {
    this.stop.abort();
    for (const aws of this.open.values()) aws.close();
  }
}
