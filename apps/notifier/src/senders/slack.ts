import { loadFetch } from './http.ts';
import { SEND_TIMEOUT, SendError, type Sender } from './sender.ts';
import { type SlackBody, slackMessage } from './slack-message.ts';

export const slack = (url: string): Sender => ({
  isRead: true,
  prepare: () => Promise.all([import('@slack/webhook'), loadFetch()]),
  compose(waiting) {
    const { body, ...message } = slackMessage(waiting);
    return { ...message, send: () => post(url, body) };
  },
});

async function post(url: string, body: SlackBody): Promise<void> {
  const { IncomingWebhook, IncomingWebhookHTTPError } = await import('@slack/webhook');
  // The client's errors drop the headers, and `Retry-After` with them.
  let response: Response | undefined;
  const client = new IncomingWebhook(url, {
    timeout: SEND_TIMEOUT,
    fetch: async (input, init) => (response = await fetch(input, init)),
  });
  try {
    await client.send(body);
  } catch (error) {
    const refused = error instanceof IncomingWebhookHTTPError;
    throw refused && response ? SendError.ofResponse(response, error.body) : SendError.ofNetwork(error);
  }
}
