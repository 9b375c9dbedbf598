import { Composer, type ErrorCode, type ParsedNode, type YAMLError } from 'yaml';
import type { Report } from './report.ts';
import { type Value, linkAliases, tokensOf } from './yaml-limits.ts';

const QUOTE_IT = 'Put the value in quotes';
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
  NON_STRING_KEY: 'A key must be plain text. Quote a value that holds { or [',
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

export interface Syntax {
  root: ParsedNode | null;
  /** The node itself, or the one that it is an alias of. */
  resolve: (node: ParsedNode) => Value;
}

/** Throws if the text is not YAML, since what could be read of it would only give misleading mistakes. */
export function parseYaml(text: string, report: Report): Syntax {
  const composer = new Composer({
    schema: 'core',
    resolveKnownTags: false,
    stringKeys: true,
    // The parser's checks of keys and aliases take quadratic time, so we make our own.
    uniqueKeys: false,
  });
  const [document, second] = composer.compose(tokensOf(text, report), true, text.length);
  const { contents: root, errors, warnings } = document!;
  if (second)
    report.add({ offset: second.range[0], path: '' }, 'A second document starts here. Remove the --- line');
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
