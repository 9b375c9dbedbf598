import fc from 'fast-check';
import { expect, onTestFinished, test, vi } from 'vitest';
import { daysOf } from './health/days.ts';
import { layOut } from './pipelines/graph-layout.ts';
import { lanesOf } from './pipelines/lanes.ts';
import { neighbourhood } from './pipelines/neighbourhood.ts';
import { zone } from './shell/preferences.ts';
import { timeTicks } from './ui/chart.tsx';
import { inViewersZone } from './ui/prose.ts';

// A viewer who has chosen UTC.
vi.hoisted(() => {
  vi.stubGlobal('localStorage', { getItem: () => 'utc', setItem() {} });
  vi.stubGlobal('document', { documentElement: { setAttribute() {} } });
});

test.for([
  ['At 2027-01-04 07:00:30 America/New_York, it failed', 'At 12:00 on 4 Jan, it failed'],
  ['By 2027-03-14 03:30 America/New_York.', 'By 07:30 on 14 Mar.'],
  ['2027-01-04 01:00 Asia/Kolkata or 2027-01-04 01:00 UTC', '19:30 on 3 Jan or 01:00 on 4 Jan'],
  ['Twice: 2027-11-07 01:30 America/New_York'],
  ['No zone: 2027-01-04 07:00 Reading/orders'],
  ['No time: 2027-13-45 99:00 UTC'],
])('times in "%s"', ([message, shown = message]) => expect(inViewersZone(message)).toBe(shown));

test("the labels of an axis keep their distance at a month's end", () => {
  zone.set('local');
  onTestFinished(() => zone.set('utc'));
  const ticks = timeTicks(Number(new Date(2026, 11, 26, 12)), Number(new Date(2027, 0, 4, 12)), 4);
  expect(ticks.map(({ at }) => new Date(at).getDate())).toEqual([27, 29, 1, 3]);
});

test('a day shows its worst state, and the wait for the first run does not count', () => {
  const states = [
    ['05T01', 'fresh'],
    ['04T23', 'failed'],
    ['03T10', 'fresh'],
    ['02T10', 'unknown'],
  ].map(([at, state]) => ({ at: `2027-01-${at}:00:00.000Z`, state }));
  const deadlines = [{ due: '2027-01-06T09:00:00.000Z', landedAt: null }];
  expect(
    daysOf({ states, deadlines }, Date.parse('2027-01-07T12:00Z'), 30).map(({ title }) => title),
  ).toEqual([
    '3 Jan: No trouble',
    '4 Jan: Update failed for 1 h',
    '5 Jan: Update failed for 1 h',
    '6 Jan: Missed a deadline',
    '7 Jan: No trouble',
  ]);
});

/** `report` needs `a` and `b`. Runs are given newest first, as a start and an end. */
function latestUpdate(runs: Record<string, number[][]>) {
  const iso = (time) => new Date(time).toISOString();
  const tasks = Object.entries(runs).map(([name, times]) => ({
    name,
    runs: times.map(([start, end]) => ({ startedAt: iso(start), endedAt: iso(end), result: 'good' })),
  }));
  const links = ['a', 'b'].map((from) => ({ from, to: 'report' }));
  return Object.fromEntries(lanesOf({ tasks, links }, 5000, true).map(({ task, spans }) => [task, spans]));
}

test('a timeline shows the wait for a start, and the input that ended last as critical', () => {
  const { a, b, report } = latestUpdate({
    a: [
      [1000, 1010],
      [0, 10],
    ],
    b: [[1000, 1030]],
    report: [
      [1900, 1950],
      [40, 50],
    ],
  });
  expect(report).toMatchObject([{ readyAt: 1030, overlaps: false, isCritical: true }]);
  expect([a.map(({ isCritical }) => isCritical), b[0].isCritical]).toEqual([[undefined], true]);
});

test('a timeline shows an overlap', () => {
  expect(latestUpdate({ a: [[0, 10]], b: [[0, 30]], report: [[20, 50]] }).report[0].overlaps).toBe(true);
});

test('a timeline moves on to an update that has not reached the output', () => {
  const lanes = latestUpdate({
    a: [
      [1000, 1010],
      [0, 10],
    ],
    b: [[0, 30]],
    report: [[40, 50]],
  });
  expect(lanes).toMatchObject({ a: [{ start: 1000 }], b: [], report: [] });
});

test('any graph is cut to a part that holds its centre and can be laid out', () => {
  const place = fc.nat(59);
  const tasks = ['__proto__', 'constructor', ...Array.from({ length: 58 }, (_, index) => `t${index}`)];
  fc.assert(
    fc.property(fc.array(fc.tuple(place, place), { maxLength: 50, size: 'max' }), place, (pairs, centre) => {
      const arrows = pairs.map(([from, to]) => ({
        from: tasks[from],
        to: tasks[to],
        on: '*',
        isForward: from < to,
      }));
      const links = arrows.filter(({ isForward }) => isForward);
      const transitions = [
        ...arrows.filter(({ isForward }) => !isForward),
        { from: tasks[centre], to: '$END', on: 'FAILED' },
      ];
      const { boxes, arrows: drawn } = layOut(
        neighbourhood({ tasks, links, transitions }, [tasks[centre]]),
        false,
      );
      expect(boxes.map(({ name }) => name)).toEqual(expect.arrayContaining([tasks[centre], '$END']));
      expect(new Set(boxes.map(({ left, top }) => `${left} ${top}`)).size).toBe(41);
      expect(drawn.filter(({ path }) => path.includes('NaN'))).toEqual([]);
    }),
    { seed: 1, numRuns: 15 },
  );
});
