import type { Indexes, Stored } from './store.ts';

/**
 * A record is lines of JSON: this, and then the value. An object has a line for each of its `fields`,
 * as most readers want one of them and a write wants none.
 */
type Header = [version: number, indexes: Indexes, fields?: string[]];

export interface Body {
  fields?: string[];
  lines: string;
}

export function bodyOf(value: unknown): Body {
  if (value?.constructor !== Object) return { lines: JSON.stringify(value) };
  const entries = Object.entries(value).filter(([, field]) => field !== undefined);
  return {
    fields: entries.map(([name]) => name),
    lines: entries.map(([, field]) => JSON.stringify(field)).join('\n'),
  };
}

export const textOf = (version: number, indexes: Indexes, { fields, lines }: Body): string =>
  `${JSON.stringify([version, indexes, fields] satisfies Header)}\n${lines}`;

export const headerOf = (text: string): Header => JSON.parse(text.slice(0, text.indexOf('\n'))) as Header;

export function recordOf<T>(key: string, text: string): Stored<T> {
  const [version, indexes, fields] = headerOf(text);
  const [, ...lines] = text.split('\n');
  return { key, version, indexes, value: (fields ? lazily(fields, lines) : JSON.parse(lines[0]!)) as T };
}

/** Each field becomes a plain one when it is first read or set. */
function lazily(fields: string[], lines: string[]): object {
  const object = {};
  fields.forEach((name, index) => {
    function set(value: unknown): unknown {
      Object.defineProperty(object, name, { value, writable: true });
      return value;
    }
    const get = (): unknown => set(JSON.parse(lines[index]!));
    Object.defineProperty(object, name, { get, set, enumerable: true, configurable: true });
  });
  return object;
}
