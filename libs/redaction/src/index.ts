import { stripVTControlCharacters } from 'node:util';

export const QUOTED = String.raw`(?:\\"[^]{0,4000}?(?<!\\\\)\\"|\\'[^]{0,4000}?\\'|"(?:[^"\\]|\\[^]){0,4000}"|'(?:[^'\\]|\\[^]|''){0,4000}')`;
const SECRET_NAME = String.raw`(?:pass(?:word|wd|phrase)|pwd|secret|token|credentials?|signature|(?:api|access|private|symmetric)[_-]?key)(?:[_-]?(?:access|key|id)){0,3}`;
const UNCLOSED = String.raw`(?:'(?:[^'\\\n]|\\.|''){0,4000}|"(?:[^"\\\n]|\\.){0,4000})\\?\n`;
/** A quote that is not closed on its line may end at the opening of the next secret, so that line goes too. */
const QUOTED_SECRET = `(?=${UNCLOSED})${QUOTED}.*|${QUOTED}`;

/** Each rule is what comes before something to remove, and the thing itself. */
export function remover(rules: [before: string, thing: string][]): (text: string, mark: string) => string {
  const patterns = rules.map(([before, thing]) => new RegExp(`(${before})(?:${thing})`, 'gim'));
  return (text, mark) => patterns.reduce((rest, pattern) => rest.replace(pattern, `$1${mark}`), text);
}

const removeSecrets = remover([
  [String.raw`:\/\/`, String.raw`(?:[^\s/:]{0,256}:\S{0,1024}|[^\s/]{1,1024})(?=@)`],
  [String.raw`[?&;][\w-]{0,40}(?:key|sig)=`, String.raw`[^\s&;"']+`],
  [String.raw`hooks\.slack\.com\/`, String.raw`[\w/-]+`],
  [String.raw`\b(?:Bearer|Authorization\\?['"]?: \\?['"]?Basic) `, String.raw`[\w.~+/=-]{8,}`],
  [
    String.raw`${SECRET_NAME}(?:\\?['"])?[ \t]{0,9}[=:][ \t]{0,9}`,
    String.raw`${QUOTED_SECRET}|\{[^}]{0,500}\}|[^\s;&,'"]+`,
  ],
  [String.raw`${SECRET_NAME}\s{1,9}(?:AS\s{1,9})?`, QUOTED_SECRET],
  [String.raw`\b`, String.raw`(?:AKIA|ASIA)[A-Z0-9]{16}\b`],
]);

/** Others' output without colours, the `known` secrets, or whatever looks like a login or a key. */
export function withoutSecrets(output: string, known: string[] = [], mark = '***'): string {
  let text = stripVTControlCharacters(output);
  for (const secret of known.filter(Boolean).sort((a, b) => b.length - a.length))
    text = text.replaceAll(secret, mark).replaceAll(encodeURIComponent(secret.toWellFormed()), mark);
  return removeSecrets(text, mark);
}

/** A shorter value, such as `true`, would be found all over ordinary text. */
export const isTelling = (value: string): boolean => value.length >= 8;
