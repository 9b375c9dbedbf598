import { DAY, isoTime, parseDuration, parseTime } from '@batchwatch/clock';
import { name, severity } from '@batchwatch/contracts';
import { zoneNamed } from '@batchwatch/schedule';
import { z } from 'zod';

const DURATION_HINT = 'is not a duration. Write it with units, such as 90s, 10m, 1h30m or 2d';

export const duration = z
  .string(DURATION_HINT)
  .transform((text, context) => {
    const length = parseDuration(text);
    if (length !== undefined && length <= 3650 * DAY) return length;
    context.addIssue(length === undefined ? DURATION_HINT : 'is longer than ten years');
    return z.NEVER;
  })
  .meta({ title: 'duration' });

export const positiveDuration = duration.refine((length) => length > 0, 'must be longer than 0s');

export const time = z
  .string()
  .transform((text, context) => {
    const read = parseTime(text);
    if (typeof read !== 'string' && read.hasZone) return read.time;
    context.addIssue(`${typeof read === 'string' ? read : 'has no zone'}. Write it as 2027-01-04T22:00:00Z`);
    return z.NEVER;
  })
  .meta({ title: 'time' });

export const date = z
  .string()
  .transform((text, context) => {
    const read = parseTime(text);
    if (typeof read !== 'string' && !read.hasClock) return isoTime(read.time).slice(0, 10);
    context.addIssue(`${typeof read === 'string' ? read : 'has a time of day'}. Write it as 2027-12-25`);
    return z.NEVER;
  })
  .meta({ title: 'date' });

export const httpUrl = z.url({ protocol: /^https?$/, error: 'is not an http or https address' });

export const hasNoLogin = (url: string): boolean => !/^[^/]*\/\/[^/]*@/.test(url);

export const shortName = z
  .string()
  .regex(/^[\w.-]{1,40}$/, 'is not a short name of letters, digits, dots and dashes');

export const busName = z
  .string()
  .regex(/^[A-Za-z][\w.~+%-]{2,254}$/, 'is not a Pub/Sub name: 3 to 255 characters, starting with a letter');

export const crons = z
  .union([z.string(), z.array(z.string()).min(1).max(50)])
  .transform((expressions) => [expressions].flat());

/** Whom trouble concerns, and how much. Routes choose by these. */
export const labels = {
  owner: name.optional().describe('The person or team that alerts name, and that routes choose by'),
  tags: z.array(name).max(20).optional().describe('Labels that routes, silences and remedies choose by'),
  severity: severity.optional().describe('How grave its trouble is. Where nothing says, it is `critical`'),
  runbook: httpUrl.max(2000).optional().describe('A page that alerts link to'),
};

const AMOUNT_HINT = 'is not an amount. Write a number of contacts, such as 10, or a share, such as 0.5%';

/** A number of contacts, or a share of a run. */
export type Amount = { count: number } | { percent: number };

export const amount = z
  .union([z.number(), z.string()], AMOUNT_HINT)
  .transform((value, context): Amount => {
    const text = String(value).trim();
    if (/^\d+$/.test(text)) return { count: Number(text) };
    if (/^\d+(\.\d+)?\s?%$/.test(text) && parseFloat(text) <= 100) return { percent: parseFloat(text) };
    context.addIssue(AMOUNT_HINT);
    return z.NEVER;
  })
  .meta({ title: 'number or share' });

function isZone(name: string): boolean {
  try {
    return Boolean(zoneNamed(name));
  } catch {
    return false;
  }
}

export const timezone = z
  .string()
  .refine(isZone, 'is not a time zone. Use a name such as Europe/Berlin or UTC')
  .meta({ title: 'zone' });

/** Minutes after midnight. */
export const timeOfDay = z
  .string()
  .regex(/^([01]?\d|2[0-3]):[0-5]\d(:00)?$/, 'is not a time of day. Write it as 21:00')
  .transform((text) => parseInt(text) * 60 + Number(text.split(':')[1]))
  .meta({ title: 'HH:MM' });

/** Whether a name fits a pattern in which `*` stands for any text. */
export function matches(pattern: string, name: string): boolean {
  const [first = '', ...rest] = pattern.split('*');
  const last = rest.pop();
  if (last === undefined) return pattern === name;
  let position = first.length;
  for (const part of rest) {
    const found = name.indexOf(part, position);
    if (found < 0) return false;
    position = found + part.length;
  }
  return name.startsWith(first) && name.endsWith(last) && position <= name.length - last.length;
}
