import { randomUUID } from 'node:crypto';
import type { Consumer, Gap } from '@batchwatch/bus';
import { SECOND } from '@batchwatch/clock';
import { SERVICES, type Service } from '@batchwatch/contracts';
import type { Stored } from '@batchwatch/store';
import type { Ports } from './ports.ts';
import { repeat } from './repeat.ts';

export type Input = Pick<Consumer, 'readUpTo' | 'away'>;

type Hold = Gap & { service: Service };

interface Report {
  at: number;
  readUpTo: Partial<Record<Service, number>>;
  /** These outlive the replica: no other knows that its failed batches are still to return. */
  holds?: Hold[];
}

const KIND = 'replicas';
const READERS = SERVICES.filter((service) => service !== 'api');
const ALWAYS_NEEDED: Service[] = ['collector', 'aggregator', 'notifier'];
const REPORT_EVERY = SECOND;
/** Pub/Sub can take 35 s to bring back what a dead replica held, and until then its last report must bind. */
const PRESUMED_ALIVE = 40 * SECOND;

const inForce = (holds: Hold[] | undefined, now: number): Hold[] =>
  holds?.filter(({ until }) => until > now) ?? [];

/** How far each service has read its inputs, in this process and in any other. Absence is judged against this. */
export class Horizon {
  private readonly replica = randomUUID();
  private readonly inputs = new Map<Service, Set<Input>>();
  /** A service that is down or just starting has no time of its own, so its lag is counted from here. */
  private lastKnown: number;
  private readonly seen = new Set(ALWAYS_NEEDED);
  private others: Stored<Report>[] = [];
  private holds: Hold[] = [];
  /** Those of the services that this process has given up. */
  private leftBehind: Hold[] = [];
  private stopReporting: (() => Promise<void>) | undefined;

  /** `configured` names the services that the config gives work to. The others are missed only once they have run. */
  constructor(
    private readonly ports: Ports,
    private readonly configured: () => Service[] = () => [],
  ) {
    this.lastKnown = ports.clock.now();
  }

  start(): void {
    if (this.ports.bus.shared)
      this.stopReporting = repeat(this.ports.clock, REPORT_EVERY, () => this.exchange());
  }

  /** Returns a function that takes the input away again. */
  watch(service: Service, input: Input): () => void {
    const inputs = this.inputs.get(service) ?? new Set();
    this.inputs.set(service, inputs.add(input));
    return () => inputs.delete(input);
  }

  /** Another process has taken the service over. */
  forget(service: Service): void {
    this.leftBehind.push(...this.holdsOf(service));
    this.inputs.delete(service);
  }

  /** Everything that reached us before this time has passed through these services. */
  readUpTo(services: readonly Service[]): number {
    return Math.min(this.ports.clock.now(), ...services.map((service) => this.ofService(service)));
  }

  /** How far behind the slowest service is. */
  lag(): number {
    return this.ports.clock.now() - (this.readUpTo(this.expected()) || this.lastKnown);
  }

  /** The services that should be running. `remembered` names those that were seen before this process began. */
  expected(remembered: Service[] = []): Service[] {
    for (const service of READERS) if (this.ofService(service) > 0) this.seen.add(service);
    // The poller has work only while the config has a source.
    const seen = [...this.seen, ...remembered].filter((service) => service !== 'poller');
    return [...new Set([...seen, ...this.configured()])];
  }

  async close(): Promise<void> {
    if (!this.stopReporting) return;
    await this.stopReporting();
    for (const service of this.inputs.keys()) this.forget(service);
    await this.exchange();
  }

  private ofService(service: Service): number {
    const times = [this.here(service), ...this.others.map(({ value }) => value.readUpTo[service])];
    const known = times.filter((time) => time !== undefined);
    const held = this.holds.filter((hold) => hold.service === service).map(({ since }) => since);
    return known.length > 0 ? Math.min(...known, ...held) : 0;
  }

  private here(service: Service): number | undefined {
    const times = [...(this.inputs.get(service) ?? [])].map((input) => input.readUpTo());
    return times.length > 0 ? Math.min(...times) : undefined;
  }

  private holdsOf(service: Service): Hold[] {
    const away = [...(this.inputs.get(service) ?? [])].flatMap((input) => input.away?.() ?? []);
    return away.map((each) => ({ ...each, service }));
  }

  /** Undefined once there is nothing left to say. */
  private report(at: number): Report | undefined {
    const services = [...this.inputs.keys()];
    this.leftBehind = inForce(this.leftBehind, at);
    const holds = [...this.leftBehind, ...services.flatMap((service) => this.holdsOf(service))];
    if (services.length + holds.length === 0) return undefined;
    return {
      at,
      readUpTo: Object.fromEntries(services.map((service) => [service, this.here(service)])),
      holds,
    };
  }

  private async exchange(): Promise<void> {
    const { store, clock, log } = this.ports;
    try {
      const reports = await store.scan<Report>(KIND, { limit: 10_000 });
      const at = clock.now();
      const own = reports.find(({ key }) => key === this.replica);
      const dead = reports.filter((report) => report !== own && report.value.at < at - PRESUMED_ALIVE);
      this.others = reports.filter((report) => report !== own && !dead.includes(report));
      this.holds = reports.flatMap(({ value }) => inForce(value.holds, at));
      this.lastKnown = this.readUpTo(this.expected()) || this.lastKnown;
      const spent = dead.filter(({ value }) => inForce(value.holds, at).length === 0);
      await store.write<Report>(KIND, [
        { key: this.replica, ifVersion: own?.version ?? 0, value: this.report(at) },
        ...spent.map(({ key, version }) => ({ key, ifVersion: version, value: undefined })),
      ]);
    } catch (error) {
      log.warn({ err: error }, 'could not exchange read-up-to times with other replicas');
    }
  }
}
