import { HOUR, MINUTE, formatDuration, zonedTime } from '@batchwatch/clock';
import type { Schedule, Slot } from '@batchwatch/schedule';

export const sentence = (text: string): string => `${text.charAt(0).toUpperCase()}${text.slice(1)}`;

export function dueAndNothing(slot: Slot, deadline: number, zone: string): string {
  const [due, by] = [zonedTime(slot.due, zone), zonedTime(deadline, zone)];
  const dates = due.date === by.date ? due.date : `${due.date} to ${by.date}`;
  return `due ${due.clock} ${zone}, nothing by ${by.clock} (${dates})`;
}

/** Runs that keep the same distance from their due time point to a schedule in the wrong zone. */
export function zoneHint(signs: number[], schedule: Schedule): string {
  const offsets = signs.slice(-3).map((sign) => {
    const [late, early] = [
      sign - (schedule.atOrBefore(sign)?.due ?? -Infinity),
      sign - (schedule.after(sign)?.due ?? Infinity),
    ];
    return late < -early ? late : early;
  });
  const offset = Math.round((offsets[0] ?? 0) / (15 * MINUTE)) * 15 * MINUTE;
  const isSteady = offsets.length >= 2 && offsets.every((other) => Math.abs(other - offset) <= 7 * MINUTE);
  if (!isSteady || Math.abs(offset) < HOUR / 2) return '';
  return ` Runs come steadily ${formatDuration(Math.abs(offset))} ${offset < 0 ? 'early' : 'late'}, so the schedule's time zone may be wrong.`;
}
