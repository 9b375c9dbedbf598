import type { Delivery, Incident } from '@batchwatch/contracts';
import { incidentLine, incidentText } from '../alerts/text.ts';
import type { Client } from '../client.ts';
import { type ByHand, type Finder, standing } from './subject.ts';

const pathOf = (id: string): string => `/api/incidents/${encodeURIComponent(id)}`;

export const incidentOf = (client: Client, id: string): Promise<Incident | undefined> =>
  id ? client.jsonIfFound(pathOf(id)) : Promise.resolve(undefined);

/** Resolves to what to tell the person. */
export async function actOnIncident(
  client: Client,
  id: string,
  action: string,
  body: ByHand,
): Promise<string> {
  const { applied, incident } = await client.json<{ applied: boolean; incident: Incident }>(
    `${pathOf(id)}/${action}`,
    body,
  );
  return `Recorded. ${standing(applied, incidentLine(incident))}`;
}

export const findIncident: Finder = async (client, id) => {
  const incident = await incidentOf(client, id);
  if (!incident) return [];
  return [
    {
      path: pathOf(id),
      async report() {
        const { items: deliveries } = await client.json<{ items: Delivery[] }>(`${pathOf(id)}/deliveries`);
        const lines = incidentText(incident, deliveries);
        return { json: { ...incident, deliveries }, lines, bad: incident.status === 'open' };
      },
      resolve: (body) => actOnIncident(client, id, 'resolve', body),
    },
  ];
};
