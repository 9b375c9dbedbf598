import { type Alias, CST, Lexer, type ParsedNode, Parser, isAlias, isCollection, isMap, isSeq } from 'yaml';
import type { Report } from './report.ts';

const MAX_DEPTH = 200;
const MAX_VALUES = 2_000_000;
const MAX_ENTRIES = 200_000;
/** A file of another kind has one at every token. */
const MAX_STRAYS = 100;

const STARTS_VALUE = /scalar$|^alias$|^flow-.*-start$/;

const TOO_DEEP = `The file nests deeper than ${MAX_DEPTH} levels. Flatten it`;
const TOO_MANY = `With its aliases written out, the file holds more than ${MAX_VALUES} values. Use fewer`;
const TOO_LONG = `This list or section has more than ${MAX_ENTRIES} entries. Use patterns`;
const NO_ANCHOR =
  'A value that starts with * is an alias, and no anchor of its name ends before it. Put the value in quotes, or add the anchor';

export type Value = Exclude<ParsedNode, Alias.Parsed>;

/** Parsing takes hundreds of bytes for each value, so those of a long text are counted first. */
function refuseDense(text: string, report: Report): void {
  if (text.length <= MAX_VALUES) return;
  let values = 0;
  for (const lexeme of new Lexer().lex(text)) {
    if (STARTS_VALUE.test(CST.tokenType(lexeme) ?? '') && ++values > MAX_VALUES) report.stop(0, TOO_MANY);
  }
}

/** The parser's tokens. It is stopped as soon as it passes a limit, before the rest can fill the memory. */
export function* tokensOf(text: string, report: Report): Generator<CST.Token> {
  report.lines.addNewLine(0);
  refuseDense(text, report);
  const parser = new Parser(report.lines.addNewLine);
  let strays = 0;
  for (const lexeme of new Lexer().lex(text)) {
    for (const token of parser.next(lexeme)) {
      if (token.type === 'error') strays++;
      yield token;
    }
    if (strays > MAX_STRAYS) break;
    // The stack also holds the document, and a last comma or comment makes an item. `linkAliases` is exact.
    const open = parser.stack.at(-1);
    if (parser.stack.length > MAX_DEPTH + 2) report.stop(parser.offset, TOO_DEEP);
    if (CST.isCollection(open) && open.items.length > MAX_ENTRIES + 1) report.stop(open.offset, TOO_LONG);
  }
  yield* parser.end();
}

/** How much a node holds once its aliases are written out. */
interface Extent {
  values: number;
  levels: number;
}

/** Finds what each alias stands for, and enforces the limits without writing any of them out. */
export function linkAliases(root: ParsedNode | null, report: Report): Map<ParsedNode, Value> {
  const anchors = new Map<string, { node: Value; extent: Extent }>();
  const targets = new Map<ParsedNode, Value>();

  function follow(alias: Alias.Parsed): Extent {
    const anchor = anchors.get(alias.source);
    if (anchor) targets.set(alias, anchor.node);
    else report.add({ offset: alias.range[0], path: '' }, NO_ANCHOR);
    return anchor?.extent ?? { values: 1, levels: 1 };
  }

  function measure(node: ParsedNode | null, depth: number): Extent {
    const extent = { values: 1, levels: 1 };
    if (!node) return extent;
    if (isAlias(node)) return follow(node);
    if (depth > MAX_DEPTH) report.stop(node.range[0], TOO_DEEP);
    if (isCollection(node) && node.items.length > MAX_ENTRIES) report.stop(node.range[0], TOO_LONG);
    const children = isMap(node)
      ? node.items.flatMap(({ key, value }) => [key, value])
      : isSeq(node)
        ? node.items
        : [];
    for (const child of children) {
      const { values, levels } = measure(child, depth + 1);
      extent.values += values;
      extent.levels = Math.max(extent.levels, levels + 1);
    }
    if (extent.levels > MAX_DEPTH) report.stop(node.range[0], TOO_DEEP);
    if (extent.values > MAX_VALUES) report.stop(node.range[0], TOO_MANY);
    // Known only from its end on, so that nothing can contain itself.
    if (node.anchor) anchors.set(node.anchor, { node, extent });
    return extent;
  }

  measure(root, 1);
  return targets;
}
