import { text } from 'node:stream/consumers';
import { startReceiver } from '@batchwatch/testing';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { barriers, go, hasChromium, run, sees, serve, signIn, soon, useChromium } from './browser.fixture.ts';

const MARKUP = '<img src=x onerror=alert(1)>';
/** Each of these characters means something in an address. */
const ODD = `${MARKUP} a/b?c#d%2F`;
const odd = encodeURIComponent(ODD);

describe.skipIf(!hasChromium)('the views', () => {
  useChromium();
  let server, webhook, incident;

  beforeAll(async () => {
    webhook = await startReceiver();
    server = await serve(
      JSON.stringify({
        timezone: 'America/New_York',
        pipelines: [
          { name: 'APN', composed: '<advertisers || orders> && stats' },
          { name: ODD, needs: { constructor: [ODD] } },
        ],
        tasks: [{ name: 'orders', schedule: '0 7 1 1 *' }],
        batches: { expireAfter: '1s', campaigns: [{ match: 'reset', outcomeWithin: '1s' }] },
        channels: [{ name: 'audit', webhook: webhook.url }],
      }),
    );
    const record = { type: 'record', campaignId: ODD, runId: 'eu/1', source: MARKUP };
    await server.send(
      ...[600, 60].flatMap((ago) => [
        ...run('advertisers', ago),
        ...run('orders', ago),
        ...run('stats', ago - 20),
      ]),
      ...run(ODD, 5, { message: MARKUP, jobs: [{ name: MARKUP, status: 'FAILED' }] }),
      { type: 'batch', campaignId: ODD, runId: 'eu/1', expected: 2 },
      { ...record, contactId: 'one', status: 'sent' },
      { ...record, contactId: `lost ${MARKUP}` },
      { type: 'record', campaignId: 'reset', contactId: 'waits', source: 'api' },
    );
    const open = async () => (await server.json('/api/incidents?status=open')).items;
    for (let found = []; found.length < 3; await new Promise((resolve) => setTimeout(resolve, 100)))
      found = await open();
    incident = (await open()).find(({ subject }) => subject.type === 'task');
    await server.fetch(`/api/pipelines/${odd}/note`, {
      method: 'PUT',
      body: JSON.stringify({ text: `Known ${MARKUP}` }),
    });
  });
  afterAll(() => Promise.all([server?.kill(), webhook?.close()]));

  const views = () => ({
    '/': [`${ODD} needs attention`, `Known ${MARKUP}`, 'The data is right and current.'],
    '/pipelines/APN': ['Critical path', 'Took 1 s'],
    [`/pipelines/${odd}`]: ['Cause', 'Blocked', `job ${MARKUP} failed`],
    [`/pipelines/${odd}/edit`]: ['comes from the config file', '2 tasks'],
    '/tasks': [ODD, 'usually 1 s'],
    '/tasks/orders': ['Coming due times', /1 Jan( \d{4})? 17:30|(Today|Tomorrow) 17:30/, 'Usually 1 s'],
    [`/tasks/${odd}`]: ['Job failed', 'Last result', 'Incident opened'],
    '/batch-runs': ['50% of 2', 'reset'],
    [`/batch-runs/${odd}/eu%2F1`]: ['Expired', `lost ${MARKUP}`, 'Funnel'],
    '/campaigns/reset': ['Overdue contacts', 'waits'],
    '/incidents': ['Job failure', 'None so far'],
    [`/incidents/${encodeURIComponent(incident.id)}`]: ['Sent to audit', 'What it affects'],
    '/remedies': ['No remedies so far'],
    '/system': ['Working', 'No dead letters'],
    '/tasks/order': ['Not found', 'Did you mean'],
    '/nowhere': ['There is no view at this address.'],
  });

  test.for([
    ['on a desktop, in the light', { viewport: { width: 1280, height: 800 }, colorScheme: 'light' }],
    ['on a phone, in the dark', { viewport: { width: 360, height: 740 }, colorScheme: 'dark' }],
  ])(
    'show what they should, keep markup as text and pass axe, %s',
    { timeout: 180_000 },
    async ([, options]) => {
      const page = await signIn(server, options);
      for (const [view, texts] of Object.entries(views())) {
        await go(page, view);
        for (const shown of texts) await sees(page.locator('main'), shown);
        await soon(() => page.getByRole('status', { name: 'Loading' }).count()).toBe(0);
        expect.soft(await page.locator('main img').count(), view).toBe(0);
        expect
          .soft(await page.evaluate('document.documentElement.scrollWidth - innerWidth'), view)
          .toBeLessThanOrEqual(0);
        for (const graph of await page.getByRole('group', { name: 'Graph of tasks' }).all())
          await soon(() => graph.evaluate((frame) => frame.scrollWidth - frame.clientWidth)).toBe(0);
        expect.soft(await barriers(page), view).toEqual([]);
      }
    },
  );

  test('put trouble first, count it in the tab, and lead to its cause by keyboard', async () => {
    const page = await signIn(server);
    await soon(() => page.getByRole('heading', { level: 2 }).allTextContents()).toEqual([ODD, 'APN']);
    expect(await page.title()).toBe('(3) Data health · Batchwatch');
    await page.getByRole('link', { name: ODD }).press('Enter');
    await page.getByRole('link', { name: /Cause/ }).press('Enter');
    await sees(page, 'Last result');
    expect(await page.getByRole('group', { name: 'Output' }).textContent()).toBe(MARKUP);
  });

  test('show times in the zone of the viewer, in messages too', async () => {
    const page = await signIn(server);
    const { items } = await server.json(`/api/tasks/${odd}/runs`);
    const clock = (timeZone) =>
      new Date(items[0].endedAt).toLocaleTimeString('en-GB', { timeZone, timeStyle: 'short' });
    await go(page, `/tasks/${odd}`);
    await sees(page, `At ${clock('Asia/Kolkata')} on`);
    await page.getByRole('button', { name: 'Use UTC' }).click();
    await page.reload();
    await sees(page, `At ${clock('UTC')} on`);
  });

  test('keep a search in the address', async () => {
    const page = await signIn(server);
    await go(page, '/tasks');
    await sees(page, 'Other tasks');
    await page.keyboard.press('/');
    await page.keyboard.type('ERS');
    const names = () => page.locator('tbody a').allTextContents();
    await soon(names).toEqual(['advertisers', 'orders']);
    await page.reload();
    await soon(names).toEqual(['advertisers', 'orders']);
    await page.getByLabel('Show').selectOption('trouble');
    await sees(page, 'No task matches');
  });

  test('export missing contacts, and give a badge that needs no sign-in', async () => {
    const page = await signIn(server);
    await go(page, `/batch-runs/${odd}/eu%2F1`);
    const [file] = await Promise.all([page.waitForEvent('download'), page.getByText('Export CSV').click()]);
    expect(await text(await file.createReadStream())).toContain(`lost ${MARKUP},${MARKUP},`);

    await go(page, '/pipelines/APN');
    await page.getByRole('button', { name: 'Embed' }).click();
    const [, badge] = /src="(.*?)"/.exec(await page.getByRole('group', { name: 'The badge' }).textContent());
    expect(await (await fetch(badge)).text()).toContain('APN');
    expect(await barriers(page)).toEqual([]);
  });
});
