import { DateTime } from 'luxon';
import type { Limits } from './limits.ts';

/** When a run that has been silent since `start` expires. Our own downtime is not its silence. */
export function expiryAfter(start: number, limits: Limits): number {
  return limits.gaps.reduce(
    (expiry, { from, until }) =>
      from < expiry && until > start ? expiry + until - Math.max(from, start) : expiry,
    outsideQuietHours(start, limits),
  );
}

function outsideQuietHours(start: number, { expireAfter, quietHours, timezone }: Limits): number {
  if (!quietHours) return start + expireAfter;
  const { from, until } = quietHours;
  const at = (day: DateTime, minutes: number): number =>
    day.set({ hour: Math.floor(minutes / 60), minute: minutes % 60 }).toMillis();

  let day = DateTime.fromMillis(start, { zone: quietHours.timezone ?? timezone })
    .startOf('day')
    .minus({ days: 1 });
  for (let time = start, left = expireAfter; ; day = day.plus({ days: 1 })) {
    const awake = Math.max(at(day, from) - time, 0);
    if (left <= awake) return time + left;
    left -= awake;
    time = Math.max(time, at(until > from ? day : day.plus({ days: 1 }), until));
  }
}
