import type { BatchRun, TransactionalCampaign } from '@batchwatch/contracts';
import type { Client } from '../client.ts';
import { campaignText, type Contacts, runLine, runText } from '../commands/status-text.ts';
import { section } from '../layout.ts';
import type { Finder, Report, Subject } from './subject.ts';

const SHOWN = { runs: 20, contacts: 100 };

const isBad = ({ alerts, status, resolved }: BatchRun): boolean =>
  alerts.length > 0 || (status === 'expired' && !resolved);

const contactsAt = async (client: Client, path: string, owed: number): Promise<Contacts> =>
  owed > 0 ? client.json(`${path}?limit=${SHOWN.contacts}`) : { items: [], next: null };

const subjectAt = (client: Client, path: string, name: string, report: Subject['report']): Subject => ({
  path,
  report,
  async resolve(byHand) {
    const { by } = await client.json<{ by: string }>(`${path}/resolve`, byHand);
    return `Recorded that ${by} resolved ${name}.`;
  },
});

/** A batch run is named `campaignId/runId`. Ids may hold slashes, so each split is tried. */
export const findBatchRuns: Finder = async (client, name) => {
  const found: Subject[] = [];
  for (const { index } of name.matchAll(/(?<=.)\/(?=.)/g)) {
    const ids = [name.slice(0, index), name.slice(index + 1)];
    const path = `/api/batch-runs/${ids.map(encodeURIComponent).join('/')}`;
    const run = await client.jsonIfFound<BatchRun>(path);
    if (!run) continue;
    found.push(
      subjectAt(client, path, name, async () => {
        const missing = await contactsAt(client, `${path}/missing`, run.missing);
        return {
          json: { ...run, missingContacts: missing.items },
          lines: runText(run, missing, `${path}/missing`),
          bad: isBad(run),
        };
      }),
    );
  }
  return found;
};

export const findCampaign: Finder = async (client, name) => {
  const path = `/api/campaigns/${encodeURIComponent(name)}`;
  const campaign = await client.jsonIfFound<TransactionalCampaign>(path);
  if (!campaign) return [];
  return [
    subjectAt(client, path, name, async () => {
      const overdue = await contactsAt(client, `${path}/overdue`, campaign.overdue);
      // One record without a runId makes a campaign transactional too, and must not hide its runs.
      const runs = await reportOnRuns(client, name);
      return {
        json: { ...campaign, overdueContacts: overdue.items, ...runs?.json },
        lines: [
          ...campaignText(campaign, overdue, `${path}/overdue`),
          ...section('Batch runs', runs?.lines ?? []),
        ],
        bad: campaign.alerts.length > 0 || campaign.status === 'overdue' || Boolean(runs?.bad),
      };
    }),
  ];
};

/** A campaign that is sent in batches: its runs in trouble, however old, and its newest. */
export async function reportOnRuns(client: Client, campaignId: string): Promise<Report | undefined> {
  const path = `/api/batch-runs?campaignId=${encodeURIComponent(campaignId)}`;
  const pages = await Promise.all(
    ['trouble=true', `limit=${SHOWN.runs}`].map((filter) =>
      client.json<{ items: BatchRun[] }>(`${path}&${filter}`),
    ),
  );
  const batchRuns = [...new Map(pages.flatMap(({ items }) => items).map((run) => [run.runId, run])).values()];
  if (batchRuns.length === 0) return undefined;
  return { json: { batchRuns }, lines: batchRuns.map(runLine), bad: batchRuns.some(isBad) };
}
