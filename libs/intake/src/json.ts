import { InputError, messageOf } from '@batchwatch/contracts';

export const MAX_NESTING = 64;

/** A pattern for a whole string would overflow the stack on a long one. */
const ESCAPE_QUOTE_OR_NUMBER = /\\.|"|-?\d[\d.eE+-]*/g;

/** `JSON.parse`, except that whole numbers beyond 2^53 keep their digits, as strings. */
export function parseJson(text: string): unknown {
  let value: unknown;
  try {
    value = JSON.parse(text);
  } catch (error) {
    throw new InputError(`not valid JSON: ${messageOf(error).toWellFormed()}`);
  }
  return lostDigits(value, 0) ? JSON.parse(withLargeQuoted(text)) : value;
}

/** Looking at the parsed value is several times cheaper than searching the text, and it measures nesting too. */
function lostDigits(value: unknown, depth: number): boolean {
  if (typeof value === 'number') return Math.abs(value) > Number.MAX_SAFE_INTEGER;
  if (typeof value !== 'object' || value === null) return false;
  if (depth === MAX_NESTING) throw new InputError(`nested more than ${MAX_NESTING} levels deep`);
  let lost = false;
  if (Array.isArray(value)) {
    // `in` would make a string of every index.
    for (const child of value) if (lostDigits(child, depth + 1)) lost = true;
    return lost;
  }
  for (const key in value) {
    const child = (value as Record<string, unknown>)[key];
    if (typeof child !== 'string' && lostDigits(child, depth + 1)) lost = true;
  }
  return lost;
}

function withLargeQuoted(json: string): string {
  let [quoted, copied, inString] = ['', 0, false];
  for (const { 0: token, index } of json.matchAll(ESCAPE_QUOTE_OR_NUMBER)) {
    if (token === '"') inString = !inString;
    else if (!inString && /^-?\d{16,}$/.test(token) && !Number.isSafeInteger(Number(token))) {
      quoted += `${json.slice(copied, index)}"${token}"`;
      copied = index + token.length;
    }
  }
  return quoted + json.slice(copied);
}
