import type { Config } from '@batchwatch/config';
import { isTelling, withoutSecrets } from '@batchwatch/redaction';
import { perConfig } from '../per-config.ts';

const SECRET_NAME = /^BATCHWATCH_|TOKEN|SECRET|PASSW|CREDENTIAL|WEBHOOK|_(KEY|KEY_ID|PASS|PWD)$/i;
/** These stay, although the config may hold their values as part of a path. */
const PLAIN_NAME = /^(PATH|HOME|PWD|USER|LOGNAME|LANG|TZ|TMPDIR|HOSTNAME)$/;

interface Environment {
  /** The variables that a command inherits. */
  inherited: Record<string, string>;
  /** The values that must not show in its output. */
  secrets: string[];
}

/** A variable is a secret if its name says so, or if it went into a part of the config that holds addresses and logins. */
export const environmentOf = perConfig((config): Environment => {
  const launchers = config.tasks.flatMap(({ launch }) => [
    launch?.env,
    launch?.http,
    launch?.dataflow?.properties,
  ]);
  const guarded = JSON.stringify([{ ...config, tasks: [], pipelines: [] }, launchers.filter(Boolean)]);
  const environment: Environment = { inherited: {}, secrets: config.tokens.map(({ token }) => token) };
  for (const [name, value = ''] of Object.entries(process.env)) {
    const isUsed = isTelling(value) && guarded.includes(JSON.stringify(value).slice(1, -1));
    if (!SECRET_NAME.test(name) && (!isUsed || PLAIN_NAME.test(name))) environment.inherited[name] = value;
    else environment.secrets.push(value);
  }
  for (const [name, value] of config.tasks.flatMap(({ launch }) => Object.entries(launch?.env ?? {})))
    if (SECRET_NAME.test(name)) environment.secrets.push(value);
  return environment;
});

/** What launched work has said, without our secrets or `more`. */
export const redacted = (text: string, config: Config, more: string[] = []): string =>
  withoutSecrets(text, [...environmentOf(config).secrets, ...more].filter(isTelling));
