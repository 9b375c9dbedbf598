import {
  type Alias,
  CST,
  type Document,
  type ErrorCode,
  Lexer,
  type ParsedNode,
  type YAMLError,
  isAlias,
  parseDocument,
  isMap,
  isSeq,
} from 'yaml';
import type { Report } from './report.ts';

const MAX_DEPTH = 200;
const MAX_VALUES = 2_000_000;
const MAX_ENTRIES = 200_000;

const STARTS_VALUE = /scalar$|^alias$|^flow-.*-start$/;

const TOO_DEEP = `The file nests deeper than ${MAX_DEPTH} levels. Flatten it`;
const TOO_MANY = `With its aliases written out, the file holds more than ${MAX_VALUES} values. Use fewer`;
const TOO_LONG = `This list has more than ${MAX_ENTRIES} entries. Use patterns`;
const QUOTE_IT = 'Put the value in quotes';
const NO_ANCHOR = `A value that starts with * is an alias, and no anchor of its name ends before it. ${QUOTE_IT}, or add the anchor`;
const STARRED = `A value that starts with * is an alias. ${QUOTE_IT}`;
const LINE_UP = 'The indentation is off, or a bracket is not closed. Line up the entries of one level';

/** The parser's own messages can quote the text, which may be a secret. */
const PROBLEMS: Partial<Record<ErrorCode, string>> = {
  BAD_ALIAS: `This is not an alias or an anchor. ${QUOTE_IT}`,
  BAD_DQ_ESCAPE: 'A backslash between double quotes starts an escape. Use single quotes',
  BAD_INDENT: LINE_UP,
  BAD_SCALAR_START: `A value cannot start with this character. ${QUOTE_IT}`,
  BLOCK_AS_IMPLICIT_KEY:
    'A value runs into another key. Check the indentation, and quote a value that holds ": "',
  MISSING_CHAR: 'A closing quote, a colon, a comma, a dash or a space is missing here. Add it',
  MULTILINE_IMPLICIT_KEY:
    'A key runs over several lines. Put a colon and a space after it, and check the indentation',
  MULTIPLE_DOCS: 'A second document starts here. Remove the --- line',
  NON_STRING_KEY: 'A key must be plain text. Quote a value that holds { or [',
  RESOURCE_EXHAUSTION: TOO_DEEP,
  TAB_AS_INDENT: 'A tab is used to indent. Use spaces',
  TAG_RESOLVE_FAILED: `A value that starts with ! is a YAML tag, and this one is not known. ${QUOTE_IT}`,
};

function problemOf({ code, pos: [offset] }: YAMLError, text: string): string {
  if (text.startsWith('${', offset - 1)) return 'Inside { } or [ ] a variable needs quotes. Write "${NAME}"';
  if (text.startsWith('```', offset)) return 'This is a Markdown fence. Remove the lines that start with ```';
  if (/^.*?(:\u00a0|-\u00a0)/.test(text.slice(offset, offset + 100)))
    return 'This line has a non-breaking space. Type a plain one';
  if (/[:-] +\*[^\n]*$/.test(text.slice(Math.max(offset - 100, 0), offset))) return STARRED;
  return PROBLEMS[code] ?? 'This is not valid YAML. Check the indentation, brackets and quotes';
}

export type Value = Exclude<ParsedNode, Alias.Parsed>;

export interface Syntax {
  root: ParsedNode | null;
  /** The node itself, or the one that it is an alias of. */
  resolve: (node: ParsedNode) => Value;
}

/** Throws if the text is not YAML, since what could be read of it would only give misleading mistakes. */
export function parseYaml(text: string, report: Report): Syntax {
  const { contents: root, errors, warnings } = documentOf(text, report);
  const lines = new Set<number>();
  for (const error of [...errors, ...warnings.filter(({ code }) => code === 'TAG_RESOLVE_FAILED')]) {
    const [offset] = error.pos;
    const { line } = report.lines.linePos(offset);
    // Further errors on a line only follow from its first.
    if (!lines.has(line)) report.add({ offset, path: '' }, problemOf(error, text));
    lines.add(line);
  }
  if (!report.clean) throw report.error();
  const targets = linkAliases(root, report);
  if (!report.clean) throw report.error();
  return { root, resolve: (node) => targets.get(node) ?? (node as Value) };
}

/** Parsing takes hundreds of bytes for each value, so a long text is measured first. */
function refuseDense(text: string, report: Report): void {
  if (text.length <= MAX_ENTRIES) return;
  const stop = (problem: string): never => {
    report.lines.addNewLine(0);
    return report.stop(0, problem);
  };
  let [values, dashes, depth] = [0, 0, 0];
  for (const token of new Lexer().lex(text)) {
    const type = CST.tokenType(token) ?? '';
    if (STARTS_VALUE.test(type)) values++;
    if (type === 'seq-item-ind') dashes++;
    if (type.startsWith('flow-')) depth += type.endsWith('start') ? 1 : -1;
    if (Math.max(values, dashes) > MAX_VALUES) stop(TOO_MANY);
    if (depth > MAX_DEPTH) stop(TOO_DEEP);
  }
}

function documentOf(text: string, report: Report): Document.Parsed {
  refuseDense(text, report);
  try {
    return parseDocument(text, {
      lineCounter: report.lines,
      schema: 'core',
      resolveKnownTags: false,
      stringKeys: true,
      prettyErrors: false,
      // The parser's checks of keys and aliases take quadratic time, so we make our own.
      uniqueKeys: false,
    });
  } catch (error) {
    if (error instanceof RangeError) report.stop(0, TOO_DEEP);
    throw error;
  }
}

/** How much a node holds once its aliases are written out. */
interface Extent {
  values: number;
  levels: number;
}

/** Finds what each alias stands for, and enforces the limits without writing any of them out. */
function linkAliases(root: ParsedNode | null, report: Report): Map<ParsedNode, Value> {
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
    if (isSeq(node) && node.items.length > MAX_ENTRIES) report.stop(node.range[0], TOO_LONG);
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
