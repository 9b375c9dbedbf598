import type { Config } from '@batchwatch/config';
import { STORED_PIPELINES } from '@batchwatch/contracts';
import { type Context, pagesOf } from '@batchwatch/runtime';
import { ofConfig, ofStored } from './graph/blueprints.ts';
import type { Blueprint } from './graph/pipeline.ts';

/** The pipelines that people have written: those of the config, and then those that were posted. */
export class Definitions {
  private config: Config | undefined;
  private configured: Blueprint[] = [];
  private readonly stored = new Map<string, { text: string; blueprint: Blueprint }>();

  constructor(private readonly context: Context) {}

  all(): Blueprint[] {
    return [...this.configured, ...[...this.stored.values()].map(({ blueprint }) => blueprint)];
  }

  /** Reads the config again, and these posted ones or all. Says whether anything has changed. */
  async read(names?: string[]): Promise<boolean> {
    const { store } = this.context;
    const found = new Map<string, unknown>(
      (names ?? [...this.stored.keys()]).map((name) => [name, undefined]),
    );
    for await (const page of names
      ? [store.read(STORED_PIPELINES, names)]
      : pagesOf(store, STORED_PIPELINES)) {
      for (const record of page) if (record) found.set(record.key, record.value);
    }
    const changed = [...found].filter(
      ([name, posted]) => JSON.stringify(posted) !== this.stored.get(name)?.text,
    );
    const { config } = this.context;
    for (const [name, posted] of changed) {
      if (posted === undefined) this.stored.delete(name);
      else this.stored.set(name, { text: JSON.stringify(posted), blueprint: ofStored(name, posted, config) });
    }
    if (config === this.config) return changed.length > 0;
    [this.config, this.configured] = [config, config.pipelines.map(ofConfig)];
    return true;
  }
}
