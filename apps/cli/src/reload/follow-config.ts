import { readFileSync } from 'node:fs';
import { isDeepStrictEqual } from 'node:util';
import { type LoadedConfig, loadConfig } from '@batchwatch/config';
import { InputError, messageOf } from '@batchwatch/contracts';
import type { Context } from '@batchwatch/runtime';
import { reportConfig } from './config-incident.ts';
import { keepFixedKeys } from './fixed-keys.ts';

async function load(file: string | undefined): Promise<LoadedConfig> {
  const loaded = await loadConfig(file);
  // More likely a write that broke off than a wish to stop all watching and alerting.
  if (loaded.file && readFileSync(loaded.file, 'utf8').trim() === '')
    throw new InputError(`${loaded.file}: The file is empty. To have only the defaults, write {} in it.`);
  return loaded;
}

function apply(context: Context, { config, file, warnings }: LoadedConfig): void {
  const { log } = context;
  for (const warning of warnings) log.warn(warning);
  const keys = keepFixedKeys(config, context.config);
  if (keys.length > 0) log.warn({ keys }, 'these keys of the config keep their old values until a restart');
  if (!isDeepStrictEqual(config, context.config)) context.reload(config);
  log.info({ file }, 'the config was reloaded');
}

/** Reads the config again after each change, one at a time, until the changes end. */
export async function followConfig(
  context: Context,
  changes: AsyncIterable<unknown>,
  file: string | undefined,
): Promise<void> {
  const report = (error?: string): Promise<void> =>
    reportConfig(context, error).catch((err: unknown) =>
      context.log.warn({ err }, 'could not update the incident about the config'),
    );
  // This process started on a good file, which may be the mended one.
  await report();
  const next = changes[Symbol.asyncIterator]();
  while (!(await next.next()).done) {
    try {
      const loaded = await load(file);
      file = loaded.file;
      apply(context, loaded);
      await report();
    } catch (error) {
      context.log.error({ err: error }, 'the config was not reloaded, and the old one stays in force');
      await report(messageOf(error));
    }
  }
}
