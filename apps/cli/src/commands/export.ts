import { pipeline } from 'node:stream/promises';
import { Client } from '../client.ts';

export async function exportEvents(options: {
  from?: string;
  until?: string;
  data: string;
}): Promise<number> {
  const { from = '', until = '', data } = options;
  const client = await Client.find(data);
  const events = await client.stream(`/api/export?${new URLSearchParams({ from, until }).toString()}`);
  try {
    await pipeline(events, process.stdout, { end: false });
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException;
    events.destroy();
    // A reader such as `head` has all it wants.
    if (code === 'EPIPE') return 0;
    throw new Error(`The export broke off and is incomplete: ${message}`, { cause: error });
  }
  if (events.headers['batchwatch-behind'])
    throw new Error('The server is behind, so the export may lack the newest events. Try again shortly.');
  return 0;
}
