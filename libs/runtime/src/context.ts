import type { Bus } from '@batchwatch/bus';
import type { Clock } from '@batchwatch/clock';
import type { Config } from '@batchwatch/config';
import type { Outgoing, Service } from '@batchwatch/contracts';
import type { Store } from '@batchwatch/store';
import type { Warehouse } from '@batchwatch/warehouse';
import type { Logger } from 'pino';
import { DeadLetters } from './dead-letters.ts';
import { Horizon } from './horizon.ts';
import { type PortOptions, type Ports, closePorts, openPorts } from './ports.ts';
import { Presence } from './presence.ts';
import { Publisher } from './publisher.ts';
import { Topology } from './topology.ts';
import { ViewReader } from './views.ts';
import { Vitals } from './vitals.ts';

function servicesFor({ tasks, pipelines, sources }: Config): Service[] {
  const judges: Service[] = ['task-stability', 'dsp-evaluator'];
  if (sources.length > 0) return ['poller', ...judges];
  return tasks.length + pipelines.length > 0 ? judges : [];
}

/** What the services of one process share. */
export class Context implements Ports {
  readonly bus: Bus;
  readonly store: Store;
  readonly warehouse: Warehouse;
  readonly clock: Clock;
  readonly log: Logger;
  readonly folder: string;
  readonly vitals: Vitals;
  readonly unlock: Ports['unlock'];
  readonly topology: Topology;
  readonly horizon: Horizon;
  readonly presence = new Presence(this);
  readonly views: ViewReader;
  readonly deadLetters: DeadLetters;
  readonly publisher: Publisher;
  private readonly reloadListeners: (() => void)[] = [];

  static async open(config: Config, options: PortOptions): Promise<Context> {
    return new Context(config, await openPorts(config, options));
  }

  constructor(
    /** Replaced when the config is reloaded, so read it afresh each time. */
    public config: Config,
    ports: Ports,
    /** Where the config's relative paths start. */
    readonly configFolder = process.cwd(),
  ) {
    ({
      bus: this.bus,
      store: this.store,
      warehouse: this.warehouse,
      clock: this.clock,
      log: this.log,
      folder: this.folder,
      vitals: this.vitals = new Vitals(ports.clock),
      unlock: this.unlock,
    } = ports);
    this.topology = new Topology(config);
    this.publisher = new Publisher(ports.bus, this.topology, ports.clock);
    this.views = new ViewReader(ports.store);
    this.deadLetters = new DeadLetters(ports, this.publisher);
    this.horizon = new Horizon(ports, () => servicesFor(this.config));
    this.horizon.start();
  }

  /** Resolves once the items are durable. `since` is when the oldest fact behind them reached us. */
  publish(items: Outgoing[], since?: number): Promise<void> {
    return this.publisher.publish(items, since);
  }

  onReload(listener: () => void): void {
    this.reloadListeners.push(listener);
  }

  reload(config: Config): void {
    this.config = config;
    for (const listener of this.reloadListeners) listener();
  }

  async close(): Promise<void> {
    await this.presence.close();
    await this.horizon.close();
    await closePorts(this);
  }
}
