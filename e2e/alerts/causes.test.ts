import { describe, expect, it, vi } from 'vitest';
import { time, timeline } from '../timelines/timeline.fixture.ts';
import { ended, finding, found } from './findings.fixture.ts';

const cause = { name: 'root', episode: 'root' };
const listed = async (t) =>
  (await t.context.views.all('incidents', { index: 'listedAt' })).map(({ id }) => id);

describe('a finding with a cause', () => {
  it('sends nothing, is no incident, and is listed under its cause', async () => {
    const t = await timeline();
    await found(t, '09:00', finding('leaf', { cause }));
    await found(t, '09:01', finding('root'));
    await found(t, '09:02', ended('leaf', { cause }));
    expect(await t.told()).toEqual(['09:01 opened root TASK_FAILURE']);
    expect(await listed(t)).toEqual(['root']);
    expect((await t.context.views.read('incidents', 'root')).explains).toMatchObject([{ id: 'leaf' }]);
  });

  it('is merged if it was announced, and opens again if it outlasts its cause', async () => {
    const t = await timeline();
    await found(t, '09:00', finding('leaf'));
    await found(t, '09:01', finding('leaf', { cause, revision: 1 }));
    await found(t, '09:02', finding('leaf'));
    await found(t, '09:03', finding('leaf', { revision: 2 }));
    expect(await t.told()).toEqual([
      '09:00 opened leaf TASK_FAILURE',
      '09:01 resolved leaf TASK_FAILURE',
      '09:03 opened leaf TASK_FAILURE',
    ]);
    expect((await t.outcome()).notifications[1].message).toContain('Merged into the incident of root');
  });

  it("tells a missed deadline once, on the cause's incident", async () => {
    const t = await timeline();
    const missed = finding('report', { cause, reason: 'DEADLINE_MISSED' });
    await found(t, '09:00', finding('root'));
    await found(t, '09:01', missed);
    await found(
      t,
      '09:02',
      { ...missed, version: 2 },
      finding('root', { revision: 1, affected: ['report'] }),
    );
    expect(await t.told()).toEqual(['09:00 opened root TASK_FAILURE', '09:01 updated root DEADLINE_MISSED']);
  });

  it('tells hundreds of missed deadlines in one notification, and keeps its record small', async () => {
    const t = await timeline();
    const names = Array.from({ length: 300 }, (_, index) => `report-${index}`);
    const missed = names.map((name) => finding(name, { cause, reason: 'DEADLINE_MISSED' }));
    await found(t, '09:00', finding('root', { affected: names }));
    const write = vi.spyOn(t.context.store, 'write');
    await found(t, '09:01', missed);
    await found(t, '09:02', missed);
    const { notifications } = await t.outcome();
    expect(notifications).toHaveLength(2);
    expect(notifications[1].message).toMatch(/^300 deadlines were missed.*\nPipeline report-0:/);
    const sizes = write.mock.calls.flatMap(([, writes]) => writes.map((one) => JSON.stringify(one).length));
    expect(Math.max(...sizes)).toBeLessThan(256 * 1024);
  });
});

describe('a held finding', () => {
  it('is announced at its time, unless it has ended or found a cause', async () => {
    const t = await timeline();
    const holdUntil = time('09:05');
    await found(
      t,
      '09:00',
      ['ends', 'caused', 'stays'].map((name) => finding(name, { holdUntil })),
    );
    await found(
      t,
      '09:04',
      ended('ends', { holdUntil }),
      finding('caused', { holdUntil, cause, revision: 1 }),
    );
    await t.at('09:10');
    expect(await t.told()).toEqual(['09:05 opened stays TASK_FAILURE']);
    expect(await listed(t)).toEqual(['stays']);
  });
});
