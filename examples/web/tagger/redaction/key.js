// The key, which pairs placeholders with the values that they hide, and puts the values back.
// kerasner/redaction/key.py explains the rules.

import { Occurrences } from "./occurrences.js";
import {
  ENCODED,
  EXACT,
  exact,
  JSON_NUMBER,
  LITERAL,
  pattern,
  STANDARD_TYPES,
  unfinishedStart,
} from "./placeholders.js";
import { lastGroup } from "./spans.js";

/** @typedef {import("./spans.js").Span} Span */

const FORMAT = 1;

const typeOf = (/** @type {string} */ placeholder) => placeholder.slice(1, placeholder.lastIndexOf("_"));
/** A number in JSON has another placeholder than the same digits in a string. */
const identity = (/** @type {string} */ value, /** @type {string} */ type) =>
  `${type === JSON_NUMBER}${value}`;

/** Maps each placeholder, such as "<PERSON_1>", to the value that it hides. Logging a key shows no value. */
export class Key {
  /** @type {Map<string, string | null>} Null marks a placeholder that an original held, and that is never given out. */
  #values = new Map();
  /** @type {Map<string, string>} */
  #placeholders = new Map();
  /** @type {Map<string, number>} */
  #lastNumbers = new Map();
  #types = new Set(STANDARD_TYPES);
  #pattern = pattern(this.#types);
  #occurrences = new Occurrences();

  /**
   * Read a key.
   * @param {string} json The content of a key's file, from `serialize` or from `kerasner redact --key`.
   * @returns {Key}
   * @throws {TypeError} If it is not a key, or is of a newer format.
   */
  static parse(json) {
    let stored;
    try {
      stored = JSON.parse(json);
    } catch {} // The parser's own message would quote the hidden values.
    if (stored?.format > FORMAT) throw new TypeError("This key is of a newer format. Upgrade kerasner.");
    const entries = Object.entries(stored?.placeholders ?? { "": 0 });
    const areValid = entries.every(
      ([name, value]) => EXACT.test(name) && (value === null || typeof value === "string"),
    );
    if (stored?.format !== FORMAT || !areValid)
      throw new TypeError("This is not a kerasner key, or it is damaged.");
    const key = new Key();
    for (const [placeholder, value] of entries) key.#enter(placeholder, value);
    return key;
  }

  /** @returns {string} The key as JSON, with every hidden value in it. `kerasner restore --key` reads this too. */
  serialize() {
    const lines = [...this.#values].map(([name, value]) => `\n"${name}": ${JSON.stringify(value)}`);
    return `{"format": ${FORMAT}, "placeholders": {${lines.join(",")}\n}}\n`;
  }

  /**
   * @param {string} placeholder
   * @returns {string | undefined} The value that it hides.
   */
  get(placeholder) {
    return this.#values.get(placeholder) ?? undefined;
  }

  /**
   * Put the hidden values back into a text. An unchanged copy gives exactly the original.
   * @param {string} text Its placeholders may be in any letter case, with escaped, changed or missing brackets.
   * @param {(placeholder: string) => void} [onUnknown] Is told of each placeholder that the key does not know, and
   *   that therefore stays. The default is a warning on the console.
   * @returns {string}
   */
  restore(text, onUnknown) {
    return this.#restorer(onUnknown)(text, true);
  }

  /**
   * Do as `restore` does, for a text that arrives in parts. A placeholder may be split between parts.
   * @param {Iterable<string> | AsyncIterable<string>} parts
   * @param {(placeholder: string) => void} [onUnknown]
   * @returns {AsyncGenerator<string>} The restored text, as soon as each stretch of it is certain.
   */
  async *restoreStream(parts, onUnknown) {
    const feed = this.#restorer(onUnknown);
    for await (const part of parts) yield* [feed(part, false)].filter(Boolean);
    yield* [feed("", true)].filter(Boolean);
  }

  /**
   * Announce the types of a model, so that text which looks like their placeholders is noticed from the start.
   * @param {Iterable<string>} types
   */
  expect(types) {
    const { size } = this.#types;
    for (const type of types) this.#types.add(type);
    if (this.#types.size > size) this.#pattern = pattern(this.#types);
  }

  /** @returns {Occurrences} An index of the key's values, with which to find them in further texts. */
  occurrences() {
    return this.#occurrences;
  }

  /**
   * Replace spans of a text by their placeholders, and add the new values to the key. Visible text that looks like a
   * placeholder is reserved if that has not been given out, and otherwise hidden too.
   * @param {string} text
   * @param {Span[]} spans Sorted and not overlapping.
   * @param {string} [brackets] The opening and the closing bracket of the placeholders.
   * @returns {string} The redacted text.
   */
  substitute(text, spans, [opening, closing] = "<>") {
    const literals = [];
    for (let gap = 0; gap <= spans.length; gap++) {
      const offset = spans[gap - 1]?.end ?? 0;
      for (const match of text.slice(offset, spans[gap]?.start).matchAll(this.#pattern)) {
        const [placeholder, [start, end]] = [exact(match), lastGroup(match)];
        if (!this.#values.has(placeholder)) this.#enter(placeholder, null);
        else if (this.get(placeholder) !== undefined)
          literals.push({ start: offset + start, end: offset + end, label: LITERAL });
      }
    }
    let [copy, done] = ["", 0];
    for (const { start, end, label } of [...spans, ...literals].sort((a, b) => a.start - b.start)) {
      const placeholder = this.#placeholder(text.slice(start, end), label);
      copy += text.slice(done, start);
      copy += label === JSON_NUMBER ? `"${placeholder}"` : opening + placeholder.slice(1, -1) + closing;
      done = end;
    }
    return copy + text.slice(done);
  }

  /**
   * Give a value's placeholder. A new value gets the lowest free number of its type.
   * @param {string} value
   * @param {string} type
   */
  #placeholder(value, type) {
    const known = this.#placeholders.get(identity(value, type));
    if (known) return known;
    let number = (this.#lastNumbers.get(type) ?? 0) + 1;
    while (this.#values.has(`<${type}_${number}>`)) number++;
    this.#lastNumbers.set(type, number);
    this.#enter(`<${type}_${number}>`, value);
    return `<${type}_${number}>`;
  }

  /**
   * @param {string} placeholder
   * @param {string | null} value
   */
  #enter(placeholder, value) {
    this.#values.set(placeholder, value);
    if (value === null) return;
    const type = typeOf(placeholder);
    if (!this.#placeholders.has(identity(value, type)))
      this.#placeholders.set(identity(value, type), placeholder);
    if (type !== LITERAL && type !== ENCODED)
      this.#occurrences.learn(value, type === JSON_NUMBER ? "ID" : type);
    this.expect([type]);
  }

  /**
   * @param {(placeholder: string) => void} [onUnknown]
   * @returns {(part: string, isLast: boolean) => string} A function that takes each part of one text, and gives the
   *   next stretch of the restored text. It holds back an end that may be the start of a placeholder.
   */
  #restorer(onUnknown = (placeholder) => console.warn(`The key does not know ${placeholder}.`)) {
    const reported = new Set();
    let [previous, waiting] = ["", ""]; // The previous character tells whether the waiting text starts a word.
    return (part, isLast) => {
      const text = previous + waiting + part;
      let [restored, done, certain] = ["", previous.length, isLast ? text.length : unfinishedStart(text)];
      for (const match of text.matchAll(Object.assign(new RegExp(this.#pattern), { lastIndex: done }))) {
        if (match.index >= certain) break;
        const placeholder = exact(match);
        // An unknown "address_1" without brackets is more likely a name in code than a placeholder.
        const isNameInCode = /^[A-Za-z]/.test(match[0]) && /[a-z]/.test(match[0]);
        if (!this.#values.has(placeholder) && !isNameInCode && !reported.has(placeholder)) {
          reported.add(placeholder);
          onUnknown(placeholder);
        }
        restored += text.slice(done, match.index) + (this.get(placeholder) ?? match[0]);
        done = match.index + match[0].length;
      }
      certain = Math.max(certain, done);
      [previous, waiting] = [text.charAt(certain - 1), text.slice(certain)];
      return restored + text.slice(done, certain);
    };
  }
}
