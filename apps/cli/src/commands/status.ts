import type { Status } from '@batchwatch/api';
import { Client } from '../client.ts';
import { printable } from '../printable.ts';
import { reportOnRuns } from '../subjects/batches.ts';
import { findSubject, unknownName } from '../subjects/find.ts';
import type { Report } from '../subjects/subject.ts';
import { monitorText, overviewText } from './status-text.ts';

async function reportOn(client: Client, name: string, kind?: string): Promise<Report> {
  const subject = await findSubject(client, name, kind);
  const report = await (subject?.report() ??
    (kind === 'task' || kind === 'pipeline' ? undefined : reportOnRuns(client, name)));
  if (!report) throw await unknownName(client, name);
  return report;
}

export async function status(
  name: string | undefined,
  options: { json?: boolean; kind?: string; data: string },
): Promise<number> {
  const client = await Client.find(options.data);
  const overview = await client.json<Status>('/api/status?wait=true');
  const { json, lines, bad } =
    name === undefined
      ? { json: overview, lines: overviewText(overview), bad: !overview.ok }
      : await reportOn(client, name, options.kind);
  const warnings = name === undefined ? [] : monitorText(overview);
  console.log(options.json ? JSON.stringify(json, null, 2) : lines.map(printable).join('\n'));
  for (const warning of warnings) console.error(printable(warning));
  return bad || warnings.length > 0 ? 1 : 0;
}
