// Finds the other occurrences of known values in a text. kerasner/redaction/occurrences.py explains the rules.

/**
 * @typedef {import("./spans.js").Span} Span
 * @typedef {{label: string, score: number, wordCount: number, needsCapital: boolean, before: string, after: string}} Value
 */

/** The most characters in a value whose other occurrences are found. */
export const LONGEST_VALUE = 500;

const WORD = /(\p{Lu}?\p{Ll}+|\p{Lu}+(?!\p{Ll})|\p{N}+|\p{L})/u;
const ESCAPED_SPACE = /\\[nrt](?=[a-z])|%20/g;
const BETWEEN_NAMES = /(?:[\s_+.,/()"-]|%20|\\[nrt])+/;
/** A value of these types that has only letters, such as "http", is a fragment that says nothing about other places. */
const NEVER_ONE_WORD = ["EMAIL", "URL", "PHONE", "ID", "ADDRESS", "BIRTH_DATE"];
const [HEAD, DISTINCTIVE, LONGEST_GAP] = [4, 8, 3];
/** Function words, titles and particles. One of them inside a hidden name says nothing about its other occurrences. */
const NOT_NAMES = new Set(
  `a an and are as at be but by for from he her his i if in is it me my no not of on or our she so that the they this
  to us was we with you dear hello hi thanks mr mrs ms miss dr prof sir madam lord lady judge justice president
  saint st jr sr van von der den del della de la le el al bin ibn dos das true false null none`.split(/\s+/),
);

const isLowerCase = (/** @type {string} */ text) =>
  text === text.toLowerCase() && text !== text.toUpperCase();
const lowered = (/** @type {string[]} */ parts) =>
  parts.filter((_, index) => index % 2).map((word) => word.toLowerCase());

/** A set of values to look for in texts. Each is known by its words in lower case, joined together. */
export class Occurrences {
  /** @type {Map<string, Value>} */
  values = new Map();
  /** @type {Map<string, Set<number>>} The lengths of the values that start with the same four characters. */
  lengths = new Map();
  /** @type {Set<number>} */
  headSizes = new Set();

  /**
   * Index a user's strings, which are found in any letter case and also as JSON escapes them.
   * @param {string[]} strings
   * @param {string} label
   */
  static ofList(strings, label) {
    const listed = new Occurrences();
    const escaped = (/** @type {string} */ unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`;
    for (const string of strings) {
      const inJson = JSON.stringify(string)
        .slice(1, -1)
        .replace(/[^ -~]/g, escaped);
      for (const spelling of [string, inJson]) listed.#add(spelling, label, 1, true);
    }
    return listed;
  }

  /**
   * Add a value that was hidden and, if it is a person's name, each part of that name.
   * @param {string} value
   * @param {string} label
   * @param {number} [score]
   */
  learn(value, label, score = 1) {
    if (value.length > LONGEST_VALUE || (NEVER_ONE_WORD.includes(label) && /^\p{L}+$/u.test(value))) return;
    this.#add(value, label, score);
    if (label !== "PERSON" && label !== "PER") return;
    for (const part of value.split(BETWEEN_NAMES).map((word) => word.replace(/['’]s$/, ""))) {
      const isName = /^\p{L}/u.test(part) && (isLowerCase(value) || !isLowerCase(part));
      if (isName && part.length > 2 && part !== value) this.#add(part, label, score);
    }
  }

  /**
   * @param {string} value
   * @param {string} label
   * @param {number} score
   * @param {boolean} [isListed]
   */
  #add(value, label, score, isListed = false) {
    const parts = value.split(WORD);
    const words = lowered(parts);
    const joined = words.join("");
    const isTelling = joined.length >= (/^\p{Nd}+$/u.test(joined) ? 4 : 2) && !NOT_NAMES.has(joined);
    if (!joined || !(isListed || isTelling)) return;
    const needsCapital = !isListed && words.length === 1 && parts[1] !== joined;
    const known = this.values.get(joined);
    if (known && (needsCapital || !known.needsCapital)) return;
    const [before, after, head] = [parts[0], parts[parts.length - 1], joined.slice(0, HEAD)];
    this.values.set(joined, { label, score, wordCount: words.length, needsCapital, before, after });
    this.lengths.set(head, (this.lengths.get(head) ?? new Set()).add(joined.length));
    this.headSizes.add(head.length);
  }
}

/** A text that is split into words once, to be searched for several sets of values. */
export class Words {
  #text;
  /** The gaps and the words in turn, starting and ending with a gap. */
  #parts;
  /** Where each of the parts ends in the text. */
  #offsets;
  /** The words in lower case, joined together. */
  #joined;
  /** Where each word starts in that string, followed by its length. */
  #starts;
  /** @type {Words | undefined} In "a\nname" the word may be "name" or "nname", so both readings are searched. */
  #unescaped;

  /** @param {string} text */
  constructor(text) {
    this.#text = text;
    this.#parts = text.split(WORD);
    const words = lowered(this.#parts);
    this.#offsets = ends(this.#parts);
    this.#joined = words.join("");
    this.#starts = ends(["", ...words]);
    const unescaped = text.replace(ESCAPED_SPACE, (found) => " ".repeat(found.length));
    if (unescaped !== text) this.#unescaped = new Words(unescaped);
  }

  /**
   * Find the occurrences of some values.
   * @param {Occurrences} values
   * @param {boolean} [anyCase] Whether a capitalised word is found in lower case too, wherever it stands.
   * @returns {Span[]} The occurrences, in no order. They may overlap.
   */
  find(values, anyCase = false) {
    const readings = this.#unescaped ? [this, this.#unescaped] : [this];
    return readings.flatMap((words) => [...words.#occurrences(this.#text, values, anyCase)]);
  }

  /**
   * @param {string} text
   * @param {Occurrences} values
   * @param {boolean} anyCase
   * @returns {Generator<Span>}
   */
  *#occurrences(text, { values, lengths, headSizes }, anyCase) {
    const [joined, starts] = [this.#joined, this.#starts];
    for (const size of [...headSizes].sort()) {
      for (let first = 0; first < starts.length; first++) {
        const at = starts[first];
        for (const length of lengths.get(joined.slice(at, at + size)) ?? []) {
          const value = values.get(joined.slice(at, at + length));
          if (!value) continue;
          let [last, widestGap] = [first + 1, 0];
          for (; starts[last] < at + length; last++)
            widestGap = Math.max(widestGap, this.#parts[2 * last].length);
          if (starts[last] !== at + length || widestGap > LONGEST_GAP) continue;
          if (last - first !== value.wordCount && length < DISTINCTIVE) continue;
          let [start, end] = [this.#offsets[2 * first], this.#offsets[2 * last - 1]];
          if (value.needsCapital && !anyCase && isOrdinaryWord(text, start, end)) continue;
          if (text.endsWith(value.before, start)) start -= value.before.length;
          if (text.startsWith(value.after, end)) end += value.after.length;
          yield { start, end, label: value.label, score: value.score };
        }
      }
    }
  }
}

/**
 * Give the offset at which each string ends when they are joined.
 * @param {string[]} strings
 */
function ends(strings) {
  let total = 0;
  return strings.map(({ length }) => {
    total += length;
    return total;
  });
}

/**
 * Tell whether a word that spells a name is something else: "Don" in "Don't", or "pace" in a sentence.
 * @param {string} text
 * @param {number} start
 * @param {number} end
 */
function isOrdinaryWord(text, start, end) {
  const following = text.slice(end, end + 2);
  if (/^['’]t/.test(following)) return true;
  const isInPath = /[/\\_@=~]/.test(text.charAt(start - 1)) || /^[_@]/.test(following);
  return /^\p{Ll}/u.test(text.slice(start, end)) && !isInPath;
}
