import type { Ports } from './ports.ts';
import { Vitals } from './vitals.ts';

/** The same object with some of its methods replaced. */
const overriding = <Port extends object>(port: Port, methods: Partial<Port>): Port =>
  new Proxy(port, {
    get(_, name) {
      const found: unknown = methods[name as keyof Port] ?? port[name as keyof Port];
      return typeof found === 'function' ? (found.bind(port) as unknown) : found;
    },
  });

/** Ports whose writes are counted and can be held. The cost is for each batch, never for each event. */
export function watched(ports: Ports): Ports {
  const { bus, store, warehouse, clock } = ports;
  const vitals = new Vitals(clock);
  const { published, handled, failed, rows } = vitals.totals;
  return {
    ...ports,
    vitals,
    bus: overriding(bus, {
      async publish(topic, messages) {
        await vitals.write('bus', () => bus.publish(topic, messages));
        published.add(topic, messages.length);
      },
      consume: (subscription, handler) =>
        bus.consume(subscription, async (batch) => {
          await handler(batch).catch((error: unknown) => {
            failed.add(subscription, batch.length);
            throw error;
          });
          handled.add(subscription, batch.length);
        }),
    }),
    store: overriding(store, {
      write: async (kind, writes) =>
        writes.length > 0 ? vitals.write('store', () => store.write(kind, writes)) : [],
    }),
    warehouse: overriding(warehouse, {
      async appendRecords(packs) {
        if (packs.length > 0) await vitals.write('warehouse', () => warehouse.appendRecords(packs));
        for (const { contactIds } of packs) rows.add('batch_run_log', contactIds.length);
      },
      async append(table, added) {
        let count = 0;
        function* counted(): typeof added {
          for (const row of added) yield (count++, row);
        }
        await vitals.write('warehouse', () => warehouse.append(table, counted()));
        rows.add(table, count);
      },
    }),
  };
}
