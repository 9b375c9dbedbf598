import type { z } from 'zod';
import { closest, plainWords } from './issues.ts';
import { type Remark, reservedKeysIn } from './pipeline-review.ts';
import { Reader } from './reader.ts';
import { type Place, Report, pathTo } from './report.ts';
import { Shape } from './shape.ts';
import { parseYaml } from './syntax.ts';
import type { Environment } from './variables.ts';

/** The lists in which no two entries may agree in a field. */
const UNIQUE = [
  ['tasks', 'name'],
  ['tasks', 'uuid'],
  ['pipelines', 'name'],
  ['calendars', 'name'],
  ['sources', 'name'],
  ['channels', 'name'],
  ['aws', 'name'],
  ['redshift', 'name'],
  ['tokens', 'name'],
  ['tokens', 'token'],
] as const;

/** Reads YAML by any schema. Throws one InputError with a line for every mistake. `review` gives warnings. */
export function parseWith<T>(
  schema: z.ZodType<T>,
  text: string,
  fileName: string,
  env: Environment,
  review: (config: T, input: object) => Remark[] = () => [],
): { config: T; warnings: string[] } {
  const report = new Report(fileName);
  const syntax = parseYaml(text.replace(/\r\n?/g, '\n'), report);
  const reader = new Reader(syntax, env, report);
  const input =
    (syntax.root && reader.read(syntax.root, Shape.of(schema), { offset: syntax.root.range[0], path: '' })) ??
    {};
  const result = schema.safeParse(input, { error: plainWords });
  const tell = (how: 'add' | 'warn', remarks: Remark[]): void => {
    for (const { path, message } of remarks) {
      const place = locate(path, reader.offsets);
      if (reader.unreadable.has(place.path)) continue;
      // A refinement may name a value in backticks. If that came from the environment, it is shown as written.
      const problem = message.replace(
        /(?<=`)[^`]+(?=`)/g,
        (quoted) => reader.templates.get(quoted) ?? quoted,
      );
      report[how](place, place.path ? problem : `The file ${problem}`);
    }
  };
  tell('add', [...(result.error?.issues.flatMap(closest) ?? []), ...repeatsIn(input), ...reservedIn(input)]);
  if (!result.success || !report.clean) throw report.error();
  tell('warn', review(result.data, input));
  return { config: result.data, warnings: report.warnings };
}

/** A key that is missing is placed where its section starts. */
function locate(keys: PropertyKey[], offsets: Map<string, number>): Place {
  const place = { path: '', offset: offsets.get('') ?? 0 };
  for (const key of keys) {
    place.path = pathTo(place.path, key);
    place.offset = offsets.get(place.path) ?? place.offset;
  }
  return place;
}

/** Not a refinement of the schema, because that would stay silent until every other mistake was mended. */
function* repeatsIn(input: object): Generator<Remark> {
  for (const [list, field] of UNIQUE) {
    const entries = (input as Record<string, unknown>)[list];
    if (!Array.isArray(entries)) continue;
    const firsts = new Map<unknown, number>();
    for (const [at, entry] of (entries as (Record<string, unknown> | null)[]).entries()) {
      const value = entry?.[field];
      const first = firsts.get(value);
      if (first !== undefined)
        yield {
          path: [list, at, field],
          message: `is also the ${field} of ${list}[${first}]. Give each its own`,
        };
      else if (value !== undefined) firsts.set(value, at);
    }
  }
}

function reservedIn({ pipelines }: { pipelines?: unknown }): Remark[] {
  return (Array.isArray(pipelines) ? pipelines : []).flatMap((pipeline, at) =>
    reservedKeysIn(pipeline).map(({ path, message }) => ({ path: ['pipelines', at, ...path], message })),
  );
}
