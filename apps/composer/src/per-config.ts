import type { Config } from '@batchwatch/config';

/** Works something out once for each config that is loaded. */
export function perConfig<Value>(derive: (config: Config) => Value): (config: Config) => Value {
  const known = new WeakMap<Config, Value>();
  return (config) => {
    if (!known.has(config)) known.set(config, derive(config));
    return known.get(config)!;
  };
}
