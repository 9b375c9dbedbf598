import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { MINUTE, VirtualClock } from '@batchwatch/clock';
import type { Config } from '@batchwatch/config';
import type {
  BatchRun,
  MissingContact,
  Notification,
  Stability,
  Task,
  TransactionalCampaign,
  Views,
} from '@batchwatch/contracts';
import { SERVICES } from '@batchwatch/contracts';
import { stamped } from '@batchwatch/intake';
import { allNotifications } from '@batchwatch/notifier';
import { Context, type Ports, openPorts, stabilityAt, taskAt } from '@batchwatch/runtime';
import { isWorker, startWorkers } from '../host.ts';
import { createLog } from '../log.ts';

export interface Outcome {
  batchRuns: (BatchRun & { missingContacts: MissingContact[] })[];
  campaigns: TransactionalCampaign[];
  tasks: Task[];
  pipelines: Stability[];
  notifications: Notification[];
}

/** The services that launch and repair. */
const ACTORS = ['composer', 'healer'];
const LISTED_CONTACTS = 100;
/** Nobody watches a replay's progress, so it counts little more than verdicts need. */
const RECOUNT_EVERY = 10 * MINUTE;

/** The real services on a virtual clock and scratch ports. */
export class Simulation {
  context!: Context;
  private stopServices!: () => Promise<void>;

  private constructor(
    readonly clock: VirtualClock,
    private readonly ports: Ports,
    private readonly folder: string,
    private readonly acts: boolean,
  ) {}

  /** No verdict depends on the history tables, so a replay saves the time of writing them. */
  static async start(
    config: Config,
    time: number,
    { history = true, acts = true, inMemory = false } = {},
  ): Promise<Simulation> {
    const folder = mkdtempSync(join(tmpdir(), 'batchwatch-replay-'));
    const clock = new VirtualClock(time);
    const embedded = { ...config, bus: undefined, store: undefined, warehouse: undefined };
    const ports = await openPorts(embedded, {
      folder,
      scratch: true,
      inMemory,
      recountEvery: RECOUNT_EVERY,
      clock,
      log: createLog('warn'),
    });
    if (!history) ports.warehouse.append = () => Promise.resolve();
    const simulation = new Simulation(clock, ports, folder, acts);
    await simulation.startServices(embedded);
    return simulation;
  }

  /** Stops every service, and starts them afresh at a later time. */
  async restart(time: number): Promise<void> {
    await this.stopServices();
    await this.clock.approach(time);
    await this.startServices(this.context.config);
  }

  /** What the services hold at the present time, with every count brought up to date. */
  async outcome(): Promise<Outcome> {
    const { views, store } = this.context;
    await this.clock.settle();
    await this.recount();
    const batchRuns = [];
    for (const view of await views.all('batch-runs')) {
      batchRuns.push({ ...view.run, missingContacts: await this.missingContacts(view) });
    }
    const campaigns = (await views.all('campaigns')).map(({ campaign }) => campaign);
    const tasks = (await views.all('tasks', { index: 'listedAt' })).map((view) =>
      taskAt(view, this.clock.now()),
    );
    const pipelines = (await views.all('pipelines')).map((view) => stabilityAt(view, this.clock.now(), 0));
    return { batchRuns, campaigns, tasks, pipelines, notifications: await allNotifications(store) };
  }

  async close(): Promise<void> {
    await this.stopServices();
    await this.context.close();
    rmSync(this.folder, { recursive: true, force: true });
  }

  private async startServices(config: Config): Promise<void> {
    this.context = new Context(config, this.ports);
    const leave = await this.context.presence.attend({ beating: false });
    const services = SERVICES.filter(isWorker).filter((service) => this.acts || !ACTORS.includes(service));
    const workers = await startWorkers(this.context, services);
    // What nobody reads would pile up.
    const unread = this.context.topology.subscriptions.filter(
      ({ service }) => isWorker(service) && !services.includes(service),
    );
    for (const { name } of unread) this.context.bus.consume(name, () => Promise.resolve());
    this.stopServices = async () => {
      await leave();
      await workers.close();
    };
    await this.clock.drain();
  }

  private async recount(): Promise<void> {
    const { views } = this.context;
    const runs = await views.all('batch-runs');
    const campaigns = await views.all('campaigns');
    const targets = [
      ...runs.map(({ run: { campaignId, runId } }) => ({ campaignId, runId })),
      ...campaigns.map(({ campaign: { campaignId } }) => ({ campaignId })),
    ];
    const recount = { type: 'batch-action', action: 'recount', by: 'replay' } as const;
    await this.context.publish(targets.map((target) => stamped({ ...recount, ...target }, this.clock.now())));
    await this.clock.settle();
  }

  private async missingContacts({ run, scope }: Views['batch-runs']): Promise<MissingContact[]> {
    if (run.missing === 0) return [];
    const { campaignId, runId } = run;
    const contacts: MissingContact[] = [];
    for await (const chunk of this.context.warehouse.missingContacts(
      { campaignId, runId, ...scope },
      { limit: LISTED_CONTACTS },
    )) {
      contacts.push(...chunk);
    }
    return contacts;
  }
}
