import { createReadStream, existsSync } from 'node:fs';
import { buffer } from 'node:stream/consumers';
import { InputError, messageOf } from '@batchwatch/contracts';
import { parseWith } from './parse.ts';
import { keepAsWritten, misspeltTasks } from './pipeline-review.ts';
import { type Config, configSchema } from './schema.ts';
import type { Environment } from './variables.ts';

const MAX_BYTES = 16 * 2 ** 20;
const DEFAULT_FILE = 'batchwatch.yaml';
const LOOKALIKE = 'batchwatch.yml';

export interface LoadedConfig {
  config: Config;
  /** Undefined if there was no file, and everything has its default. */
  file: string | undefined;
  warnings: string[];
}

/** Throws one InputError with a line for every mistake: `file:line:column: path: what is wrong. fix`. */
export function parseConfig(text: string, fileName: string, env: Environment = process.env): LoadedConfig {
  const parsed = parseWith(configSchema, text, fileName, env, (config, input) => {
    keepAsWritten(config, input);
    return misspeltTasks(config);
  });
  return { ...parsed, file: fileName };
}

/** Reads the named file, else `batchwatch.yaml` if there is one. */
export async function loadConfig(
  file: string | undefined,
  env: Environment = process.env,
): Promise<LoadedConfig> {
  if (file === undefined && !existsSync(DEFAULT_FILE)) {
    const warnings = existsSync(LOOKALIKE)
      ? [`${LOOKALIKE} is not read. Rename it to ${DEFAULT_FILE}, or name it with --config.`]
      : [];
    return { config: configSchema.parse({}), file, warnings };
  }
  const path = file ?? DEFAULT_FILE;
  return parseConfig(await readText(path), path, env);
}

async function readText(file: string): Promise<string> {
  const bytes = await buffer(createReadStream(file, { end: MAX_BYTES })).catch(
    (error: NodeJS.ErrnoException) => {
      const cause =
        error.code === 'ENOENT'
          ? 'There is no such file. Check the path'
          : `The file cannot be read (${messageOf(error)})`;
      throw new InputError(`${file}: ${cause}.`);
    },
  );
  if (bytes.length > MAX_BYTES)
    throw new InputError(
      `${file}: The file is larger than ${MAX_BYTES / 2 ** 20} MB, the limit for a config.`,
    );
  try {
    return new TextDecoder('utf-8', { fatal: true }).decode(bytes);
  } catch {
    throw new InputError(`${file}: The file is not UTF-8 text. Save it as UTF-8.`);
  }
}
