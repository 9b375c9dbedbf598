import { dialect, messageOf, name } from '@batchwatch/contracts';
import { checkSchedule } from '@batchwatch/schedule';
import { z } from 'zod';
import { taskLaunchKeys } from './launch-schema.ts';
import { nearest } from './nearest.ts';
import type { Config } from './schema.ts';
import { scheduleSpecOf, taskSettings } from './task-settings.ts';
import { crons, date, duration, labels, positiveDuration, timezone } from './values.ts';

const WEEKDAYS = ['monday', 'tuesday', 'wednesday', 'thursday', 'friday', 'saturday', 'sunday'];

const weekday = z
  .string()
  .transform((text) => WEEKDAYS.findIndex((day) => text.length > 1 && day.startsWith(text.toLowerCase())) + 1)
  .refine((day) => day > 0, 'is not one weekday. List each of them, as in [mon, tue, wed, thu, fri]');

export const calendarSchema = z.strictObject({
  name: name.describe('What tasks and pipelines call it'),
  weekdays: z
    .array(weekday)
    .min(1)
    .default([1, 2, 3, 4, 5])
    .describe('The working days. The default is mon to fri'),
  holidays: z.array(date).default([]).describe('Days off, written as 2027-12-25'),
});

export const taskSchema = z
  .strictObject({
    name: name.optional().describe('The task. Its own entry applies last'),
    match: z
      .string()
      .min(1)
      .optional()
      .describe(
        'In place of `name`: a pattern, for every task that fits. Patterns apply in the order written',
      ),
    schedule: crons.optional().describe('When runs are due'),
    every: positiveDuration
      .optional()
      .describe('In place of `schedule`: a run is due this long after the last one ended'),
    timezone: timezone.optional().describe("The zone of its schedule. The default is the config's"),
    dialect: dialect
      .optional()
      .describe('How its schedule is read. The default goes by the number of fields'),
    calendar: name.optional().describe('The days on which its schedule applies'),
    startWithin: duration
      .optional()
      .describe('After the due time, for the first sign of a run: its start or its end. The default is 10m'),
    finishWithin: positiveDuration.optional().describe('For each run, from its own start. The default is 2h'),
    earlyBy: duration
      .optional()
      .describe('How early a run may be, and at most half the period. The default is 2m'),
    alertAfter: z
      .number()
      .int()
      .min(1)
      .max(20)
      .optional()
      .describe(
        'Bad runs in a row before an alert, misses included. The status shows the first. The default is 1',
      ),
    expectJobs: z
      .boolean()
      .optional()
      .describe('`true`: a run without jobs is a fault. `false`: it never is'),
    anomalies: z.boolean().optional().describe('Point out unusual runs. The default is `true`'),
    everySlot: z
      .boolean()
      .optional()
      .describe("Each slot's data is needed: a pipeline's `updatedTill` stops at one without a good run"),
    ...labels,
    ...taskLaunchKeys,
    uuid: z
      .guid('is not a UUID')
      .toLowerCase()
      .optional()
      .describe('Its address in the ping protocol, which needs no token'),
  })
  .refine((task) => !task.name !== !task.match, 'needs either `name` or `match`')
  .refine((task) => !(task.schedule && task.every), 'has both `schedule` and `every`. Keep one')
  .refine(
    (task) => !(task.every && task.calendar),
    'has a `calendar`, which needs a `schedule` and not `every`',
  )
  .refine(
    (task) => !(task.match && task.uuid),
    'has a `uuid`, which can only stand for one task with a `name`',
  );

export type TaskEntry = z.output<typeof taskSchema>;

/** What is wrong with an entry's schedule, and under which key. */
export function scheduleMistake(
  entry: TaskEntry,
  config: Config,
): { key: 'calendar' | 'schedule'; message: string } | undefined {
  const calendars = config.calendars.map((calendar) => calendar.name);
  if (entry.calendar && !calendars.includes(entry.calendar)) {
    const meant = nearest(entry.calendar, calendars);
    const fix = meant ? `Did you mean \`${meant}\`?` : 'Add it there';
    return { key: 'calendar', message: `is not among the \`calendars\`. ${fix}` };
  }
  // A schedule can only be judged together with the dialect, zone and calendar that other entries may give it.
  // A pattern, read as a name, fits itself and every wider pattern. A deadline has neither.
  const name = entry.name ?? entry.match;
  const spec = scheduleSpecOf(name ? taskSettings(config, name) : entry, config, []);
  try {
    if (spec) checkSchedule(spec);
  } catch (error) {
    return { key: 'schedule', message: messageOf(error) };
  }
}

export function checkTasks(config: Config, context: z.RefinementCtx): void {
  config.tasks.forEach((entry, index) => {
    const mistake = scheduleMistake(entry, config);
    if (mistake)
      context.addIssue({ code: 'custom', path: ['tasks', index, mistake.key], message: mistake.message });
  });
}
