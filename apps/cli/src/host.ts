import type { Config } from '@batchwatch/config';
import { InputError, SERVICES, type Service } from '@batchwatch/contracts';
import { type Context, type Running, startAsLeader, startService } from '@batchwatch/runtime';
import type { Type } from '@nestjs/common';

type Worker = Exclude<Service, 'api'>;

const MODULES: Record<Worker, () => Promise<Type>> = {
  poller: async () => (await import('@batchwatch/poller')).PollerModule,
  collector: async () => (await import('@batchwatch/collector')).CollectorModule,
  aggregator: async () => (await import('@batchwatch/aggregator')).AggregatorModule,
  'task-stability': async () => (await import('@batchwatch/task-stability')).TaskStabilityModule,
  'dsp-evaluator': async () => (await import('@batchwatch/dsp-evaluator')).DspEvaluatorModule,
  notifier: async () => (await import('@batchwatch/notifier')).NotifierModule,
  composer: async () => (await import('@batchwatch/composer')).ComposerModule,
  healer: async () => (await import('@batchwatch/healer')).HealerModule,
};

export const isWorker = (service: Service): service is Worker => service !== 'api';

/** Starts the services that work on the bus. They stop in the order that messages flow. */
export async function startWorkers(context: Context, workers = SERVICES.filter(isWorker)): Promise<Running> {
  const running: Running[] = [];
  for (const worker of workers) {
    const start = worker === 'dsp-evaluator' ? startAsLeader : startService;
    running.push(await start(worker, await MODULES[worker](), context));
  }
  return {
    async close() {
      for (const service of running) await service.close();
    },
  };
}

/** The services that `--only` names. A process that runs only some of them needs ports that others can share. */
export function servicesOf(only: string | undefined, config: Config): Service[] {
  if (only === undefined) return [...SERVICES];
  const names = only.split(',').map((name) => name.trim());
  const unknown = names.find((name) => !SERVICES.some((service) => service === name));
  if (unknown !== undefined)
    throw new InputError(`There is no service "${unknown}". The services are ${SERVICES.join(', ')}.`);
  const services = SERVICES.filter((service) => names.includes(service));
  const embedded = (['bus', 'store', 'warehouse'] as const).filter((port) => !config[port]);
  if (services.length < SERVICES.length && embedded.length > 0) {
    throw new InputError(
      `--only needs ports that processes can share, and these are embedded: ${embedded.join(', ')}. Configure Pub/Sub, MongoDB and BigQuery, or leave --only out.`,
    );
  }
  return services;
}
