import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { freePort, scratchFolder, startReceiver } from '@batchwatch/testing';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import {
  act,
  barriers,
  go,
  hasChromium,
  run,
  sees,
  serve,
  signIn,
  soon,
  useChromium,
  visit,
} from './browser.fixture.ts';

describe.skipIf(!hasChromium)('the page', () => {
  useChromium();

  test('leads an empty install to a pipeline, and is never green without its server', async () => {
    const place = { data: scratchFolder(), port: await freePort() };
    let server = await serve(undefined, place);
    onTestFinished(() => server.kill());

    const page = await visit(server.url);
    await page.getByLabel('Token').fill('wrong');
    await page.keyboard.press('Enter');
    await page.getByRole('alert').waitFor();
    expect(await barriers(page)).toEqual([]);
    await page.getByLabel('Token').fill(server.token);
    await page.keyboard.press('Enter');

    const snippet = await page.getByRole('group', { name: 'Send an event' }).textContent();
    expect(await barriers(page)).toEqual([]);
    await server.json('/api/events', /-d '(.*)'/.exec(snippet)[1]);
    await sees(page, 'Batchwatch has something to watch');

    await page.getByRole('link', { name: 'New pipeline' }).click();
    const [editor, save] = [page.getByRole('textbox'), page.getByRole('button', { name: 'Save' })];
    for (const [draft, mistake] of [
      ['name: Sales\nneeds: [a', /Line 2\./],
      ['name: Sales\n\nneeds: { a: b, b: a }', /Line 3\. needs: .*cycle/],
      ['name: Sales\nneeds: { a: b }\nowner: x\ndedline: 1', /Line 4\. dedline: .*mean deadline/],
    ]) {
      await editor.fill(draft);
      await sees(page, mistake);
      expect(await save.isDisabled()).toBe(true);
    }
    await editor.fill('name: Sales\nneeds: { report: nightly-load }');
    await sees(page.getByRole('region', { name: 'Preview' }), 'nightly-load');
    await save.click();
    await sees(page, 'We cannot tell at present');
    expect(await server.json('/api/pipelines/Sales')).toMatchObject({ needs: { report: 'nightly-load' } });

    await go(page, '/');
    await server.send({ type: 'task', task: 'report', status: 'succeeded' });
    await sees(page, 'All data is up to date');
    const colour = () =>
      page.getByText('Up to date', { exact: true }).evaluate((pill) => getComputedStyle(pill).color);
    const green = await colour();

    await server.kill();
    await sees(page, 'The connection to Batchwatch is lost.');
    await sees(page, 'The present state is not known');
    expect(await colour()).not.toBe(green);
    expect(await page.title()).toContain('offline');

    server = await serve(undefined, place);
    await sees(page, 'All data is up to date');
    expect(await colour()).toBe(green);

    await page.getByRole('button', { name: 'Settings' }).click();
    await page.getByRole('button', { name: 'Sign out' }).click();
    await sees(page, 'Sign in to Batchwatch');
    await page.reload();
    await sees(page, 'Sign in to Batchwatch');
  });

  describe('for whoever is on call', () => {
    let server;
    const folder = scratchFolder();
    /** It fails until there is a file of its name. */
    const needsFile = (name) => ({
      name,
      launch: { command: ['sh', '-c', 'test -e "$0" && touch "$0.done"', join(folder, name)] },
    });

    beforeAll(async () => {
      server = await serve(
        JSON.stringify({
          pipelines: [
            { name: 'TTD', needs: { report: 'stats' } },
            { name: 'Nightly', composed: 'extract && load', run: true },
          ],
          tasks: [
            needsFile('extract'),
            { name: 'load', launch: { command: ['sleep', '600'] } },
            needsFile('flaky'),
          ],
          healing: {},
        }),
      );
      await server.send(...run('stats', 60), ...run('report', 30));
    });
    afterAll(() => server?.stop());

    test('shows a failure and its note to a read-only link, as they happen', async () => {
      const admin = await signIn(server);
      expect(admin.url()).toBe(`${server.url}/#/`);
      await admin.getByRole('button', { name: 'Share' }).click();
      await admin.getByLabel('Whom it is for').fill('Traders');
      await admin.keyboard.press('Enter');
      const trader = await visit(await admin.getByRole('group', { name: 'Read-only link' }).textContent());
      await admin.keyboard.press('Escape');
      const card = trader.getByRole('listitem').filter({ hasText: 'TTD' });
      await sees(card, 'Up to date');

      await server.send(...run('stats', 0, { status: 'failed' }));
      await sees(card, 'Update failed');
      await go(admin, '/pipelines/TTD');
      await act(admin, 'Add a note', { text: 'Known issue, fixed by 11:00' });
      await sees(card, 'Known issue, fixed by 11:00');

      for (const [view, text] of [
        ['/pipelines/TTD', 'Cause'],
        ['/tasks/stats', 'Last result'],
        ['/incidents', 'Task failure'],
        ['/system', 'Lag'],
      ]) {
        await go(trader, view);
        await sees(trader, text);
        expect(
          await trader
            .getByRole('button', { name: /note|Embed|Pause|Resolve|Acknowledge|silence|Revoke/ })
            .count(),
        ).toBe(0);
      }

      await go(admin, '/incidents');
      await admin.getByRole('link', { name: 'stats' }).click();
      await sees(admin, 'Deliveries');
      await act(admin, 'Acknowledge', { reason: 'on it' });
      await sees(admin, /by .*: on it/);
      await act(admin, 'Silence');
      await sees(admin, 'Silenced until');
      await act(admin, 'Pause', { reason: 'the source is down' });
      await soon(() => server.json('/api/tasks/stats')).toMatchObject({
        paused: { reason: 'the source is down' },
      });

      await go(admin, '/system');
      await act(admin, 'Revoke');
      await go(trader, '/tasks');
      await sees(trader, 'Sign in to Batchwatch');
    });

    test('refuses to save over a definition that has changed', async () => {
      const define = (input) =>
        server.fetch('/api/pipelines/Ads', {
          method: 'PUT',
          body: JSON.stringify({ needs: { ads: input } }),
        });
      await define('clicks');
      const page = await signIn(server);
      await go(page, '/pipelines/Ads/edit');
      await page.getByRole('textbox').fill('name: Ads\nneeds: { ads: mine }');
      await define('theirs');
      await page.getByRole('button', { name: 'Save' }).click();
      await sees(page.getByRole('alert'), 'Read it again');
      await act(page, 'Delete');
      expect((await server.fetch('/api/pipelines/Ads')).status).toBe(404);
    });

    test('approves a remedy, which waits for the global stop to be lifted', async () => {
      const page = await signIn(server);
      await go(page, '/remedies');
      await act(page, 'Stop all healing', { reason: 'migration' });
      await sees(page, /All healing is stopped.*migration/);
      await server.send(...run('flaky', 0, { status: 'failed' }));
      await page.getByRole('region', { name: 'Needs approval' }).getByRole('link', { name: 'flaky' }).click();
      const { calls } = (await server.json('/api/remedies')).items.find(({ target }) => target === 'flaky');
      expect(await page.getByRole('group', { name: 'The exact calls' }).textContent()).toBe(calls.join('\n'));
      expect(await barriers(page)).toEqual([]);

      await act(page, 'Reject', { reason: 'not yet' });
      await sees(page, 'Rejected');
      writeFileSync(join(folder, 'flaky'), '');
      const approval = page.waitForRequest(/approve$/);
      await act(page, 'Approve');
      expect((await approval).postDataJSON().revision).toBeGreaterThan(0);
      await sees(page, 'Waiting');
      expect(existsSync(join(folder, 'flaky.done'))).toBe(false);
      await go(page, '/remedies');
      await act(page, 'Allow healing');
      await soon(() => existsSync(join(folder, 'flaky.done'))).toBe(true);
    });

    test('launches, resumes and cancels a run', async () => {
      const page = await signIn(server);
      const step = (name) =>
        page
          .getByRole('group', { name: 'Graph of tasks' })
          .getByRole('link', { name: new RegExp(`^${name}`) });
      await go(page, '/pipelines/Nightly');
      await act(page, 'Launch');
      await sees(page, 'Run of Nightly');
      await sees(step('extract'), 'Failed');
      await sees(step('load'), 'Not reached');
      expect(await barriers(page)).toEqual([]);

      writeFileSync(join(folder, 'extract'), '');
      await act(page, 'Resume');
      await sees(step('load'), 'Running');
      await page
        .getByRole('region', { name: 'Timeline' })
        .getByRole('img', { name: /^Running/ })
        .waitFor();
      await act(page, 'Cancel run');
      await sees(step('load'), 'Cancelled');
    });
  });

  test('answers for a step in doubt, and stops waiting for a rerun that does not end', async () => {
    const gateway = await startReceiver();
    gateway.respond(() => ({ status: 502 }));
    const server = await serve(
      JSON.stringify({
        tasks: [{ name: 'load', launch: { http: { url: gateway.url } } }],
        pipelines: [{ name: 'Nightly', run: true, composed: 'load' }],
      }),
    );
    onTestFinished(async () => void (await Promise.all([server.kill(), gateway.close()])));
    const page = await signIn(server);
    await go(page, '/pipelines/Nightly');
    await act(page, 'Launch');
    await sees(page, 'A step is in doubt');
    await page.getByRole('button', { name: 'Answer' }).click();
    await page.getByRole('combobox', { name: 'What you found' }).selectOption('It failed');
    await page.getByRole('dialog').getByRole('button', { name: 'Answer' }).click();
    await sees(page, 'load failed.');

    await go(page, '/remedies');
    await page.getByRole('region', { name: 'Needs approval' }).getByRole('link', { name: 'load' }).click();
    await act(page, 'Approve');
    await sees(page, 'The rerun is under way.');
    await act(page, 'Reject');
    await sees(page, 'Rejected');
  });
});
