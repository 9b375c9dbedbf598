import { DAY, HOUR, SECOND } from '@batchwatch/clock';
import { type Calendar, isBusinessDay } from './calendar.ts';
import type { Pattern, Repeat } from './parse.ts';
import type { Slot } from './schedule.ts';

// cron-parser's own search gets clock changes and Spring's day fields wrong, and is too slow for every ping.

/** Forwards or backwards in time. */
export type Direction = 1 | -1;

/** A 29 February on a given weekday can be 40 years from the last. Named years can be further off. */
const REACH = 41 * 366 * DAY;
const REACH_WITH_YEARS = 230 * 366 * DAY;
const LONGEST_CLOCK_CHANGE = 4 * HOUR;
const END_OF_TIME = Date.UTC(9999, 11, 31);

/** The nearest second of the day that fits, starting with `from` itself. */
function nearestSecond(
  { hours, minutes, seconds }: Pattern,
  from: number,
  direction: Direction,
): number | undefined {
  const at = (values: number[], index: number): number =>
    values[direction > 0 ? index : values.length - 1 - index] ?? 0;
  const lastMinute = at(minutes, minutes.length - 1) * 60;
  const lastSecond = at(seconds, seconds.length - 1);
  /** Where the first unit begins whose last firing is not behind `from`. */
  const pick = (values: number[], unit: number, base: number, last: number): number => {
    for (let index = 0; index < values.length; index++) {
      const start = base + at(values, index) * unit;
      if ((start + last - from) * direction >= 0) return start;
    }
    return NaN;
  };
  const hour = pick(hours, 3600, 0, lastMinute + lastSecond);
  return Number.isNaN(hour) ? undefined : pick(seconds, 1, pick(minutes, 60, hour, lastSecond), 0);
}

/** The nearest wall time that fits, starting with `from` itself, which is a whole second. */
function nearestWall(
  pattern: Pattern,
  calendar: Calendar | undefined,
  from: number,
  direction: Direction,
  limit: number,
): number | undefined {
  for (let wall = from; (limit - wall) * direction > 0;) {
    const date = new Date(wall);
    const [year, month] = [date.getUTCFullYear(), date.getUTCMonth()];
    const [start, end] = [Date.UTC(year, month), Date.UTC(year, month + 1)];
    if (pattern.months.includes(month + 1) && (pattern.years?.includes(year) ?? true)) {
      while (wall >= start && wall < end) {
        const day = Math.floor(wall / DAY);
        const weekday = ((day % 7) + 11) % 7;
        if (
          pattern.firesOn(day - start / DAY + 1, weekday, (end - start) / DAY) &&
          (!calendar || isBusinessDay(calendar, day, weekday))
        ) {
          const second = nearestSecond(pattern, (wall - day * DAY) / SECOND, direction);
          if (second !== undefined) return day * DAY + second * SECOND;
        }
        wall = direction > 0 ? (day + 1) * DAY : day * DAY - SECOND;
      }
    }
    wall = direction > 0 ? end : start - SECOND;
  }
  return undefined;
}

/** What becomes of a wall time that occurs twice: the scheduler's own firings, or one slot that spans both. */
type RepeatRule = Repeat | 'either';

function slotsAt([first, second]: number[], repeat: RepeatRule): Slot[] {
  if (first === undefined) return [];
  if (second === undefined || repeat === 'first') return [{ due: first, latest: first }];
  if (repeat === 'either') return [{ due: first, latest: second }];
  return (repeat === 'both' ? [first, second] : [second]).map((due) => ({ due, latest: due }));
}

/** The nearer of two slots. Of two that are due together, the stricter. */
export function nearer(a: Slot | undefined, b: Slot | undefined, direction: Direction): Slot | undefined {
  if (!a || !b) return a ?? b;
  return ((a.due - b.due) * direction || a.latest - b.latest) <= 0 ? a : b;
}

/** Forwards, the first slot after `time`; backwards, the last one at or before it. */
export function nearestSlot(
  pattern: Pattern,
  calendar: Calendar | undefined,
  repeat: RepeatRule,
  time: number,
  direction: Direction,
): Slot | undefined {
  const { zone, years } = pattern;
  const bounded = Math.min(Math.max(time, -DAY), END_OF_TIME);
  const from = (Math.floor(bounded / SECOND) + (direction > 0 ? 1 : 0)) * SECOND;
  const limit = Math.min(
    Math.max(from + direction * (years ? REACH_WITH_YEARS : REACH), -2 * DAY),
    END_OF_TIME,
  );

  const searchFrom = (start: number): Slot | undefined => {
    let wall = nearestWall(pattern, calendar, start, direction, limit);
    while (wall !== undefined) {
      const ahead = slotsAt(zone.instantsOf(wall), repeat).filter(({ due }) => (due - from) * direction >= 0);
      if (ahead.length > 0) return ahead.at(direction > 0 ? 0 : -1);
      wall = nearestWall(pattern, calendar, wall + direction * SECOND, direction, limit);
    }
    return undefined;
  };

  // Where clocks go back, a wall time that is behind us can still lie ahead, so both offsets are tried.
  const offset = zone.offsetAt(from);
  const coming = zone.offsetAt(from + direction * LONGEST_CLOCK_CHANGE);
  return nearer(
    searchFrom(from + offset),
    coming === offset ? undefined : searchFrom(from + coming),
    direction,
  );
}
