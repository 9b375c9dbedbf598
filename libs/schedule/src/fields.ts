import { createRequire } from 'node:module';
import { type Dialect, InputError } from '@batchwatch/contracts';
import type * as CronParser from 'cron-parser';
import { Memo } from './memo.ts';

/** In the order written, under cron-parser's names. */
const FIELDS = {
  second: { label: 'second', min: 0, max: 59, names: '' },
  minute: { label: 'minute', min: 0, max: 59, names: '' },
  hour: { label: 'hour', min: 0, max: 23, names: '' },
  dayOfMonth: { label: 'day-of-month', min: 1, max: 31, names: '' },
  month: { label: 'month', min: 1, max: 12, names: ' or JAN to DEC' },
  dayOfWeek: { label: 'weekday', min: 0, max: 7, names: ' or SUN to SAT' },
};
type Field = keyof typeof FIELDS;

/** The numbers allowed, where `*` starts, and what `SUN` stands for. */
const WEEKS = {
  crontab: { min: 0, max: 7, first: 0, sunday: 0 },
  kubernetes: { min: 0, max: 6, first: 0, sunday: 0 },
  spring: { min: 0, max: 7, first: 1, sunday: 7 },
  quartz: { min: 1, max: 7, first: 1, sunday: 1 },
};
const WEEKDAYS = ['SUN', 'MON', 'TUE', 'WED', 'THU', 'FRI', 'SAT'];

const LONG_NAMES = `SUNDAY MONDAY TUESDAY WEDNESDAY THURSDAY FRIDAY SATURDAY
  JANUARY FEBRUARY MARCH APRIL JUNE JULY AUGUST SEPTEMBER OCTOBER NOVEMBER DECEMBER`.split(/\s+/);

/** Some schedulers take `MONDAY` or `TUES`. */
export const withShortNames = (text: string): string =>
  text.replace(/[A-Z]{4,}/g, (word) =>
    LONG_NAMES.some((name) => name.startsWith(word)) ? word.slice(0, 3) : word,
  );

const TERM = /^(?:[*?]|(\d+|[A-Z]{3})(?:-(\d+|[A-Z]{3}))?)(?:\/(\d+))?$/;
const YEARS = { min: 1970, max: 2199 };

export function refuse(term: string, label: string, problem: string): never {
  throw new InputError(`${term ? `\`${term}\`` : 'An empty list entry'} in the ${label} field ${problem}`);
}

let cronParser: typeof CronParser | undefined;
const expansions = new Memo<string, number[]>(20_000);

/**
 * What cron-parser makes of one value or range; empty if it refuses. It is slow to load and to call, so it
 * loads on first use and is asked for single terms, which many expressions share.
 */
function expand(field: Field, term: string): number[] {
  return expansions.get(`${field} ${term}`, () => {
    cronParser ??= createRequire(import.meta.url)('cron-parser') as typeof CronParser;
    const expression = Object.keys(FIELDS).map((other) => (other === field ? term : '1'));
    try {
      return cronParser.CronExpressionParser.parse(expression.join(' ')).fields[field].values.map(Number);
    } catch {
      return [];
    }
  });
}

/** The values of one list entry, such as `5`, `MON-FRI` or `10/5`, as the dialect numbers them. */
function termValues(term: string, field: Field, dialect: Dialect): number[] {
  const { label, names } = FIELDS[field];
  const week = field === 'dayOfWeek' ? WEEKS[dialect] : undefined;
  const { min, max } = week ?? FIELDS[field];
  const allowed = `${min} to ${max}${names}${week ? `, where Sunday is ${min}` : ''}`;
  const numberOf = (text: string): number => {
    const value = /^\d/.test(text)
      ? Number(text)
      : week
        ? weekdayNumber(text, dialect)
        : expand(field, text)[0];
    if (value !== undefined && value >= min && value <= max) return value;
    return refuse(text, label, `is out of range. The ${dialect} dialect takes ${allowed}`);
  };

  const [valid, first, last, step] = TERM.exec(dialect === 'quartz' ? term.replace(/^\//, '*/') : term) ?? [];
  if (!valid)
    refuse(term, label, `is not valid. Write \`*\`, or values (${allowed}) as in \`1,3-5\` or \`*/2\``);
  if (Number(step) === 0) refuse(term, label, 'has a step of 0. Use 1 or more');
  let from = first ? numberOf(first) : (week?.first ?? min);
  let to = last ? numberOf(last) : first && !step ? from : max;
  if (week && last && dialect === 'spring' && from === 7) from = 0;
  if (week && last === 'SUN' && dialect === 'crontab' && from > 0) to = 7;
  if (from > to && dialect !== 'quartz')
    refuse(term, label, `runs backwards. Split it, as in \`${from}-${max},${min}-${to}\``);

  // The library folds weekday 7 into 0, so weekdays are counted like minutes.
  const span = (low: number, high: number): number[] => expand(week ? 'minute' : field, `${low}-${high}`);
  const values = from <= to ? span(from, to) : [...span(from, max), ...span(min, to)];
  return values.filter((_, index) => index % Number(step ?? 1) === 0);
}

function weekdayNumber(name: string, dialect: Dialect): number | undefined {
  const index = WEEKDAYS.indexOf(name);
  if (index < 0) return undefined;
  return index === 0 ? WEEKS[dialect].sunday : index + WEEKS[dialect].min;
}

const lists = new Memo<string, number[]>(20_000);

/** The values of a field, in ascending order. Weekdays count from Sunday as 0, whatever the dialect. */
export function valuesOf(text: string, field: Field, dialect: Dialect): number[] {
  return lists.get(`${dialect} ${field} ${text}`, () => {
    const written = text.split(',').flatMap((term) => termValues(term, field, dialect));
    const values = field === 'dayOfWeek' ? written.map((day) => (day - WEEKS[dialect].min) % 7) : written;
    return [...new Set(values)].sort((a, b) => a - b);
  });
}

/** Quartz's seventh field, which cron-parser lacks. */
export function yearsOf(text: string): number[] {
  return lists.get(`year ${text}`, () =>
    text.split(',').flatMap((term) => {
      const [valid, first, last, step] = TERM.exec(term) ?? [];
      const from = Number(first ?? YEARS.min);
      const to = Number(last ?? (first && !step ? first : YEARS.max));
      const stride = Number(step ?? 1);
      if (!(valid && YEARS.min <= from && from <= to && to <= YEARS.max && stride > 0))
        refuse(
          term,
          'year',
          `is not valid. Write \`*\`, or years from ${YEARS.min} to ${YEARS.max}, as in \`2030-2035\``,
        );
      return Array.from(
        { length: Math.floor((to - from) / stride) + 1 },
        (_, index) => from + index * stride,
      );
    }),
  );
}
