import { describe, expect, it } from 'vitest';
import { failed, succeeded } from '../timelines/task-events.fixture.ts';
import { iso, time, timeline } from '../timelines/timeline.fixture.ts';
import { apiOf } from './api.fixture.ts';
import { ended, finding, found } from './findings.fixture.ts';
import { BOT_TOKEN, startSlack } from './slack.fixture.ts';

async function onSlack(config = {}, { isBot = false, start = '09:00' } = {}) {
  const slack = await startSlack(() => t.clock.now());
  const channel = { name: 'oncall', ...(isBot ? { slackBot: slack.bot } : { slack: slack.webhook }) };
  const t = await timeline(JSON.stringify({ channels: [channel], ...config }), start);
  return { slack, t, shown: () => slack.messages.map((message) => message.shown) };
}

const namesFrom = (prefix, length) => Array.from({ length }, (_, index) => `${prefix}-${index}`);

describe('Slack', () => {
  it('hears of a root with 30 dependants once, and once of its recovery', async () => {
    const dependants = namesFrom('report', 30);
    const config = {
      publicUrl: 'https://watch.example.org/',
      tasks: [
        {
          name: 'source',
          schedule: '0 2 * * *',
          owner: 'data-eng',
          runbook: 'https://example.org/run?a=1&b=2',
        },
        { match: 'report-*', schedule: '30 2 * * *' },
      ],
      pipelines: [{ name: 'Sales', needs: Object.fromEntries(dependants.map((name) => [name, 'source'])) }],
    };
    const { t, shown } = await onSlack(config, { start: '01:00' });
    await t.at('02:00', succeeded('source'));
    await t.at(
      '02:30',
      dependants.map((name) => succeeded(name)),
    );
    await t.at('2027-01-05T02:00:00Z', failed('source', { message: 'disk full' }));
    await t.at('2027-01-05T04:00:00Z', succeeded('source'));
    await t.at(
      '2027-01-05T04:10:00Z',
      dependants.map((name) => succeeded(name)),
    );
    await t.at('2027-01-05T09:00:00Z');
    const [{ incidentId, affected }] = (await t.outcome()).notifications;
    expect(affected).toEqual(expect.arrayContaining(dependants));
    expect(shown()).toEqual([
      expect.stringMatching(/^🔴 TASK_FAILURE: task source/),
      expect.stringMatching(/^✅ Resolved/),
    ]);
    for (const part of [
      'disk full',
      'Since 2027-01-05 02:00 UTC. Owner: data-eng.',
      'Pipeline Sales is good until 2027-01-04 02:00 UTC.',
      'report-29',
      `<https://example.org/run?a=1&amp;b=2|Runbook> · <https://watch.example.org/#/incidents/${incidentId}|Incident>`,
    ])
      expect(shown()[0]).toContain(part);
  });

  it('names each of 500 failures in a second, in at most 10 messages', async () => {
    const { slack, t, shown } = await onSlack();
    const names = namesFrom('an-unrelated-nightly-export', 500);
    for (let tenth = 0; tenth < 10; tenth++)
      await t.at(
        `09:00:00.${tenth}`,
        names.slice(tenth * 50, tenth * 50 + 50).map((name) => failed(name)),
      );
    await t.at('09:01');
    expect(slack.refusals).toEqual([]);
    expect(shown().length).toBeLessThanOrEqual(10);
    expect(
      shown()
        .join()
        .match(/an-unrelated-nightly-export-\d+/g)
        .sort(),
    ).toEqual(names.sort());
    expect(shown().reduce((sum, text) => sum + parseInt(text), 0)).toBe(500);
  });

  it.each([false, true])('hears ever more rarely of a dead scheduler (as a bot: %s)', async (isBot) => {
    const names = namesFrom('job', 90);
    const tasks = names.map((name, at) => ({
      name,
      schedule: `${at % 60} ${9 + Math.floor(at / 60)} * * *`,
    }));
    const { slack, t, shown } = await onSlack({ tasks }, { isBot });
    await t.at('10:00:30', failed('unrelated', { message: 'disk full' }));
    expect(shown().at(-1)).toMatch(/^🔴 TASK_FAILURE: task unrelated\n.*disk full/);
    await t.at('14:00');
    expect(slack.messages[0].at).toBe(time('09:10'));
    expect(shown().length).toBeLessThan(isBot ? 32 : 22);
    expect(
      new Set(
        shown()
          .join()
          .match(/job-\d+/g),
      ),
    ).toEqual(new Set(names));

    await found(t, '14:01', finding('later', { reason: 'NOT_STARTED' }));
    await found(t, '14:02', finding('last', { reason: 'NOT_STARTED' }));
    expect(slack.messages.slice(-2).map(({ at }) => at)).toEqual([time('14:01'), time('14:02')]);
    expect(slack.refusals).toEqual([]);
  });

  it('hears at once of each miss in a short burst', async () => {
    const { slack, t } = await onSlack({});
    const times = Array.from({ length: 25 }, (_, index) => `09:01:${10 + 2 * index}`);
    for (const at of times) await found(t, at, finding(at, { reason: 'NOT_STARTED' }));
    expect(slack.messages.map(({ at }) => at)).toEqual(times.map((at) => time(at)));
  });

  it('stays within the limits of size, and counts what it has no room to name', async () => {
    const { slack, t, shown } = await onSlack({ publicUrl: 'https://watch.example.org' });
    const huge = (name) =>
      finding(name + '&'.repeat(240), { message: '<'.repeat(9000), affected: namesFrom('t', 9000) });
    await found(t, '09:00', namesFrom('a', 8).map(huge));
    await found(
      t,
      '09:01',
      namesFrom('b', 30).map((name) => ({ ...huge(name), affected: [] })),
    );
    expect(slack.refusals).toEqual([]);
    expect(shown()).toEqual([
      expect.stringContaining('a-7'),
      expect.stringMatching(/^30 alerts.*22 not named here$/s),
    ]);
    const [{ affected, moreAffected }] = (await t.outcome()).notifications;
    expect(affected.length + moreAffected).toBe(9000);
  });

  it('is sent nothing until Retry-After has passed, and then everything', async () => {
    const { slack, t, shown } = await onSlack();
    slack.next = { status: 429, headers: { 'retry-after': '30' } };
    for (const second of [0, 1, 2, 3, 4]) await t.at(`09:00:0${second}`, failed(`t${second}`));
    await t.at('09:00:29');
    expect(slack.attempts).toHaveLength(1);
    expect(await t.context.views.read('channels', 'oncall')).toMatchObject({
      nextAttemptAt: iso('09:00:30'),
    });
    await t.at('10:00');
    expect(slack.messages).toMatchObject([{ at: time('09:00:30') }]);
    expect(shown()[0].match(/(?<=task )t\d/g)).toEqual(['t0', 't1', 't2', 't3', 't4']);
  });

  it("keeps users' text from mentioning anyone or forging a link, and its address out of errors", async () => {
    const { slack, t } = await onSlack();
    slack.next = { status: 404, body: 'no_service' };
    await t.at('09:00', failed('<!channel> @here <https://example.org|click>'));
    expect((await t.context.views.read('channels', 'oncall')).error).toBe(
      'the receiver answered 404 (no_service)',
    );
    await t.at('09:00:01');
    const [{ text, blocks }] = slack.messages;
    expect(text).not.toMatch(/[<>]|@here/);
    expect(blocks.map((block) => block.text.type)).toEqual(['plain_text']);
  });

  it('keeps its alerts for as long as a webhook is dead, also one that says so with a 400', async () => {
    const { slack, t, shown } = await onSlack();
    slack.next = { status: 400, body: 'user_not_found' };
    await found(t, '09:00', finding('a'));
    // A message that was itself at fault would be set aside for a minute, and given up after a day.
    await t.at('09:00:02');
    expect(shown()).toHaveLength(1);
  });

  it('posts in the channel when a thread is locked', async () => {
    const { slack, t } = await onSlack({}, { isBot: true });
    await found(t, '09:00', finding('a'));
    slack.isLocked = true;
    await found(t, '09:01', ended('a'));
    expect(slack.messages.map(({ thread_ts }) => thread_ts)).toEqual([undefined, undefined]);
    expect((await t.context.views.read('channels', 'oncall')).error).toBeNull();
  });

  it('names every pipeline that is harmed, the stalest first', async () => {
    const { t, shown } = await onSlack();
    const pipelines = namesFrom('P', 12).map((name, at) => ({
      name,
      updatedTill: iso(`0${Math.max(1, 8 - at)}:00`),
    }));
    await found(t, '09:00', finding('a', { pipelines }));
    expect(shown()[0]).toContain(
      'Pipelines P-7, P-8, P-9, P-10, P-11 are good until 2027-01-04 01:00 UTC.\nPipeline P-6 is',
    );
    expect(shown()[0]).toContain('Good until later: P-2, P-1, P-0.');
  });

  it("keeps the fault in a thread's head when it costs deadlines", async () => {
    const { t, shown } = await onSlack({}, { isBot: true });
    const missed = { reason: 'DEADLINE_MISSED', message: 'Late.', cause: { name: 'a', episode: 'a' } };
    await found(t, '09:00', finding('a'));
    await found(t, '09:01', finding('P', missed), finding('Q', missed));
    await t.at('09:02');
    expect(shown()).toEqual([
      expect.stringMatching(/^🔴 TASK_FAILURE: task a\nIt failed./),
      expect.stringContaining('2 deadlines were missed:\nPipeline P: Late.\nPipeline Q: Late.'),
    ]);
  });

  it('does not show many recoveries as a storm', async () => {
    const { t, shown } = await onSlack();
    await found(
      t,
      '09:00',
      namesFrom('a', 12).map((name) => finding(name)),
    );
    await found(
      t,
      '09:01',
      namesFrom('a', 12).map((name) => ended(name)),
    );
    expect(shown().map((text) => text.split('.')[0])).toEqual(['12 alerts at once', '12 alerts resolved']);
  });

  it('does not show a merge as a recovery', async () => {
    const { t, shown } = await onSlack();
    await found(t, '09:00', finding('leaf'));
    await found(t, '09:01', finding('leaf', { revision: 1, cause: { name: 'root' } }));
    expect(shown()[1]).toBe(
      '↪️ Merged (TASK_FAILURE): task leaf\nMerged into the incident of root, which is its cause.',
    );
  });

  it('keeps an incident in one thread with a bot token, and edits its head', async () => {
    const { slack, t, shown } = await onSlack({}, { isBot: true });
    await found(t, '09:00', finding('a'));
    await t.at('09:01');
    await (
      await apiOf(t)
    )('incidents/a/ack', { by: 'oncall' });
    expect(shown()).toEqual([expect.stringContaining('It failed.\nAcknowledged by oncall.')]);
    await found(t, '09:02', finding('a', { version: 2, reason: 'STUCK' }));
    await found(t, '09:03', ended('a', { reason: 'STUCK' }));
    const [head, ...replies] = slack.messages;
    expect(head.shown).toMatch(/^✅ Resolved \(STUCK\): task a\nIt is over./);
    expect(replies.map((reply) => reply.thread_ts)).toEqual([head.ts, head.ts]);
    expect(slack.attempts[0].headers.authorization).toBe(`Bearer ${BOT_TOKEN}`);

    await found(
      t,
      '09:04',
      namesFrom('b', 20).map((name) => finding(name)),
    );
    await t.at('09:05');
    expect(shown().slice(3)).toEqual([expect.stringMatching(/^20 alerts/)]);
    expect(slack.refusals).toEqual([]);
  });
});
