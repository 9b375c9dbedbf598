import { type Entry, extend, isTooLong, type Splitter, TOO_LONG } from './lines.ts';

/**
 * Finds the elements of a JSON array, or objects that each span many lines, without holding the whole text.
 * An element's `line` is its position in the array; an object's is the line on which it starts.
 */
export class JsonSplitter implements Splitter {
  #line = 1;
  #position = 0;
  #inArray = false;
  #inString = false;
  #escaped = false;
  #depth = 0;
  #previous = '';
  #isObject = false;
  /** The value being read: its number, and its text from earlier chunks. */
  #value: { line: number; text: string } | undefined;

  push(text: string): Entry[] {
    const entries: Entry[] = [];
    let start = 0;
    const finish = (end: number): void => {
      entries.push(...this.#finish(text.slice(start, end)));
    };
    for (let at = 0; at < text.length; at++) {
      const char = text.charAt(at);
      if (char === '\n') {
        if (this.#value && this.#depth === 0) finish(at);
        this.#line++;
        // No string spans lines, so a missing quote spoils one value only.
        this.#inString = this.#escaped = false;
      } else if (this.#inString) {
        this.#inString = this.#escaped || char !== '"';
        this.#escaped = !this.#escaped && char === '\\';
      } else if (char !== ' ' && char !== '\t' && char !== '\uFEFF') {
        const endsBareValue = this.#depth === 0 && (char === ',' || char === ']' || char === '{');
        // An object where a key belongs: the one before it was never closed.
        const startsNext = char === '{' && this.#depth === 1 && this.#previous !== ':' && this.#isObject;
        if (this.#value && (endsBareValue || startsNext)) finish(at);
        this.#previous = char;
        if (!this.#value) {
          if (!this.#begin(char)) continue;
          start = at;
        }
        if (char === '"') this.#inString = true;
        else if (char === '{' || char === '[') this.#depth++;
        else if ((char === '}' || char === ']') && --this.#depth <= 0) finish(at + 1);
      }
    }
    if (this.#value) this.#value.text = extend(this.#value.text, text.slice(start));
    return entries;
  }

  end(): Entry[] {
    if (this.#value && this.#depth > 0) {
      return [
        { line: this.#value.line, error: 'not valid JSON: this value is still open where the input ends' },
      ];
    }
    const entries = this.#finish('');
    if (this.#inArray) {
      entries.push({
        line: this.#position + 1,
        error: 'the array has no closing ], so the input may be cut short',
      });
    }
    return entries;
  }

  /** Takes a character between values. True if it starts one. */
  #begin(char: string): boolean {
    if (char === (this.#inArray ? ']' : '[')) this.#inArray = !this.#inArray;
    else if (char !== ',') {
      this.#value = { line: this.#inArray ? ++this.#position : this.#line, text: '' };
      this.#isObject = char === '{';
    }
    return this.#value !== undefined;
  }

  #finish(lastPart: string): Entry[] {
    if (!this.#value) return [];
    const { line, text } = this.#value;
    const json = extend(text, lastPart);
    this.#value = undefined;
    this.#depth = 0;
    return [isTooLong(json) ? { line, error: TOO_LONG } : { line, json }];
  }
}
