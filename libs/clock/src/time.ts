export const SECOND = 1000;
export const MINUTE = 60 * SECOND;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;

const UNITS = { w: 7 * DAY, d: DAY, h: HOUR, m: MINUTE, s: SECOND, ms: 1 };
const PART =
  /(\d+(?:\.\d+)?)\s*(ms|w(?:eeks?)?|d(?:ays?)?|h(?:ours?|rs?)?|m(?:in(?:ute)?s?)?|s(?:ec(?:ond)?s?)?)\s*/gy;

const lengthOf = (unit = ''): number => UNITS[(unit === 'ms' ? unit : unit[0]) as keyof typeof UNITS];

/** Reads `90s`, `10m`, `1h30m` or `2 days`; undefined if the text is anything else. */
export function parseDuration(text: string): number | undefined {
  const trimmed = text.trim().toLowerCase();
  const parts = [...trimmed.matchAll(PART)];
  if (parts.length === 0 || parts.map(([part]) => part).join('') !== trimmed) return undefined;
  return Math.round(parts.reduce((sum, [, count, unit]) => sum + Number(count) * lengthOf(unit), 0));
}

/** Writes a duration for people, to its two largest units: `1h30m`. */
export function formatDuration(duration: number): string {
  if (duration < SECOND) return `${Math.round(duration)}ms`;
  const parts = Object.entries({
    d: Math.floor(duration / DAY),
    h: Math.floor((duration % DAY) / HOUR),
    m: Math.floor((duration % HOUR) / MINUTE),
    s: Math.floor((duration % MINUTE) / SECOND),
  });
  const largest = parts.findIndex(([, count]) => count > 0);
  return parts
    .slice(largest, largest + 2)
    .map(([unit, count]) => (count > 0 ? `${count}${unit}` : ''))
    .join('');
}

/** A time as results show it: ISO 8601 in UTC, and null when unknown. */
export function isoTime(time: number): string;
export function isoTime(time: number | null | undefined): string | null;
export function isoTime(time: number | null | undefined): string | null {
  return time == null ? null : new Date(time).toISOString();
}

const formats = new Map<string, Intl.DateTimeFormat>();

/** A time as a wall clock in a zone shows it: `2027-01-04` and `07:00`, with seconds if there are any. */
export function zonedTime(time: number, timeZone: string): { date: string; clock: string } {
  // Swedish writes dates and times the ISO way.
  const format =
    formats.get(timeZone) ??
    new Intl.DateTimeFormat('sv', { timeZone, dateStyle: 'short', timeStyle: 'medium' });
  formats.set(timeZone, format);
  const [date = '', clock = ''] = format.format(time).split(' ');
  return { date, clock: clock.replace(/:00$/, '') };
}

/** Such as `2027-01-04 07:00 Europe/Berlin`. */
export function moment(time: number, zone: string): string {
  const { date, clock } = zonedTime(time, zone);
  return `${date} ${clock} ${zone}`;
}
