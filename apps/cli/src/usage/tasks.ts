import { type Command, InvalidArgumentError, Option } from 'commander';
import { byHand, command, data, json, lazily } from './shared.ts';

const MAX_COUNT = 10_000;

function count(text: string): number {
  if (/^\d+$/.test(text) && Number(text) >= 1 && Number(text) <= MAX_COUNT) return Number(text);
  throw new InvalidArgumentError(`A count is a number from 1 to ${MAX_COUNT}.`);
}

const dialect = new Option(
  '--dialect <dialect>',
  'how to read it (default: by the number of fields)',
).choices(['crontab', 'kubernetes', 'spring', 'quartz']);

export function declareTasks(program: Command): void {
  command(program, 'run <task> <command...>', 'run a command, and report its start, end and output', data)
    .showHelpAfterError('Write it as: batchwatch run TASK -- COMMAND…')
    .action(lazily(async () => (await import('../commands/run.ts')).run));

  command(program, 'pause <task>', 'expect nothing of a task for a while', ...byHand)
    .option('--for <duration>', 'how long (default: 1d)')
    .option('--until <time>', 'when it ends, in place of --for; UTC unless it has an offset')
    .action(lazily(async () => (await import('../commands/task-actions.ts')).pause));

  command(program, 'resume <task>', 'end a pause or a retirement', ...byHand).action(
    lazily(async () => (await import('../commands/task-actions.ts')).resume),
  );

  command(program, 'retire <task>', 'stop watching a task until it runs again', ...byHand).action(
    lazily(async () => (await import('../commands/task-actions.ts')).retire),
  );

  command(program, 'rename <task> <name>', 'move a task and its history to a new name', ...byHand).action(
    lazily(async () => (await import('../commands/task-actions.ts')).rename),
  );

  command(program, 'schedule <expression>', 'show when a cron expression fires next', dialect, json)
    .option('--timezone <zone>', 'the zone in which to read it', 'UTC')
    .option('--after <time>', 'where to start; UTC unless it has an offset (default: now)')
    .option('--count <n>', 'how many firings', count, 5)
    .showHelpAfterError('Write it as: batchwatch schedule "0 7 * * *" --timezone Europe/Berlin')
    .action(lazily(async () => (await import('../commands/schedule.ts')).schedule));

  command(program, 'graph <definition>', 'show a composed-task definition as a graph', json).action(
    lazily(async () => (await import('../commands/graph.ts')).graph),
  );
}
