import { parseDuration } from '@batchwatch/clock';
import { type Dialect, InputError, type ScheduleSpec } from '@batchwatch/contracts';
import { type DayRule, dayRule } from './days.ts';
import { withShortNames, valuesOf, yearsOf } from './fields.ts';
import { type Zone, zoneNamed } from './zone.ts';

export type Cron = ScheduleSpec['crons'][number];

/** Where a wall time occurs twice, the instants at which a scheduler fires. */
export type Repeat = 'first' | 'second' | 'both';

export interface Pattern {
  seconds: number[];
  minutes: number[];
  hours: number[];
  firesOn: DayRule;
  months: number[];
  years: number[] | undefined;
  zone: Zone;
  repeat: Repeat;
}

const MAX_LENGTH = 1000;
const ZONE_PREFIX = /^\s*(?:CRON_)?TZ=(\S*)/i;

const MACROS = new Map([
  ['@YEARLY', '0 0 1 1 *'],
  ['@ANNUALLY', '0 0 1 1 *'],
  ['@MONTHLY', '0 0 1 * *'],
  ['@WEEKLY', '0 0 * * 0'],
  ['@DAILY', '0 0 * * *'],
  ['@MIDNIGHT', '0 0 * * *'],
  ['@HOURLY', '0 * * * *'],
]);

const FIVE_FIELDS = 'minute, hour, day of month, month, weekday';
const LAYOUTS: Record<Dialect, { counts: number[]; fields: string }> = {
  crontab: { counts: [5], fields: FIVE_FIELDS },
  kubernetes: { counts: [5], fields: FIVE_FIELDS },
  spring: { counts: [6], fields: `second, ${FIVE_FIELDS}` },
  quartz: { counts: [6, 7], fields: `second, ${FIVE_FIELDS} and, if wanted, year` },
};

function macroFields([macro = '', ...rest]: string[], dialect: Dialect): string[] {
  const shown = `\`${[macro, ...rest].join(' ').toLowerCase()}\``;
  if (macro === '@EVERY')
    throw new InputError(
      `${shown} has no fixed times. Write \`every: ${rest.join('').toLowerCase() || '90m'}\` in place of \`schedule\``,
    );
  if (macro === '@REBOOT')
    throw new InputError(
      `${shown} has no times at which a run is due. Leave \`schedule\` out: failures still alert`,
    );
  const fields = MACROS.get(macro)?.split(' ');
  if (!fields || rest.length > 0)
    throw new InputError(
      `${shown} is not a macro. Use one of ${[...MACROS.keys()].join(', ').toLowerCase()}`,
    );
  if (dialect === 'quartz')
    throw new InputError(`${shown} is a macro, and Quartz has none. Write the fields, as in \`0 0 0 * * ?\``);
  return ['0', ...fields];
}

/** The fields, seconds first. */
function fieldsOf(words: string[], dialect: Dialect): string[] {
  if (words[0]?.startsWith('@')) return macroFields(words, dialect);
  const { counts, fields } = LAYOUTS[dialect];
  if (counts.includes(words.length)) return words.length === 5 ? ['0', ...words] : words;
  const found = `\`${words.join(' ')}\` has ${words.length} ${words.length === 1 ? 'field' : 'fields'}`;
  const fix = words.length === 5 ? '. Put `0` in front for the seconds' : '';
  throw new InputError(`${found}, but the ${dialect} dialect takes ${counts.join(' or ')}: ${fields}${fix}`);
}

function patternOf(words: string[], dialect: Dialect, zone: Zone): Pattern {
  const [second = '', minute = '', hour = '', day = '', month = '', weekday = '', year = '*'] = fieldsOf(
    words,
    dialect,
  );
  // Vixie cron runs a job again in a repeated hour only if its minute or hour starts with a star.
  const once = dialect === 'crontab' && !minute.startsWith('*') && !hour.startsWith('*');
  return {
    seconds: valuesOf(second, 'second', dialect),
    minutes: valuesOf(minute, 'minute', dialect),
    hours: valuesOf(hour, 'hour', dialect),
    months: valuesOf(month, 'month', dialect),
    firesOn: dayRule(day, weekday, dialect),
    years: year === '*' ? undefined : yearsOf(year),
    zone,
    repeat: dialect === 'quartz' ? 'second' : once ? 'first' : 'both',
  };
}

function fits(words: string[], dialect: Dialect, zone: Zone): boolean {
  try {
    patternOf(words, dialect, zone);
    return true;
  } catch {
    return false;
  }
}

/** A mistake that shifts the fields, so that naming one of them would mislead. */
function slipIn(words: string[], zone: Zone): string | undefined {
  const text = words.join(' ');
  const aws = /^CRON\((.*)\)$/.exec(text)?.[1];
  if (aws) return `This is how AWS writes it. Write \`0 ${aws}\`, which is Quartz with seconds in front`;
  if (parseDuration(text))
    return `This is a duration. Write \`every: ${text.toLowerCase()}\` in place of \`schedule\``;
  const fields = words.slice(0, text.startsWith('@') ? 1 : 5);
  const rest = words.slice(fields.length);
  if (rest.some((word) => /^#|[./][A-Z_]/.test(word)) && fits(fields, 'crontab', zone))
    return `A command or a comment follows the expression. Write only \`${fields.join(' ')}\``;
  return / ,|, /.test(text)
    ? 'A list has a space in it, which starts a new field. Write it as `1,15`'
    : undefined;
}

/** A zone in front of the expression wins. */
export const zoneOf = ({ expression, timezone }: Cron): string =>
  ZONE_PREFIX.exec(expression)?.[1] ?? timezone;

export const withoutZone = (expression: string): string => expression.replace(ZONE_PREFIX, '');

export function parseCron({ expression, dialect, timezone }: Cron): Pattern {
  if (expression.length > MAX_LENGTH)
    throw new InputError(
      `The expression is longer than ${MAX_LENGTH} characters. Use ranges, or several schedules`,
    );
  const zone = zoneNamed(zoneOf({ expression, timezone }));
  const words = withShortNames(withoutZone(expression).toUpperCase()).match(/\S+/g);
  if (!words) throw new InputError('The expression is empty. Write one such as `0 7 * * *`');
  try {
    return patternOf(
      words,
      dialect ?? (words.length === 7 ? 'quartz' : words.length === 6 ? 'spring' : 'crontab'),
      zone,
    );
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    const slip = slipIn(words, zone);
    if (slip) throw new InputError(slip);
    const other = (Object.keys(LAYOUTS) as Dialect[]).find((candidate) => fits(words, candidate, zone));
    throw other
      ? new InputError(`${error.message}. If it is a ${other} expression, set the dialect to \`${other}\``)
      : error;
  }
}
