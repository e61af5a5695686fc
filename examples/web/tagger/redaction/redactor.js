// Replaces the personal data in texts by placeholders, as Python's `Redactor` does.

import { pieces } from "../pieces.js";
import { findEncoded } from "./encoded.js";
import { jsonFields, personalCells } from "./fields.js";
import { Key } from "./key.js";
import { LONGEST_VALUE, Occurrences, Words } from "./occurrences.js";
import { LISTED, typeName } from "./placeholders.js";
import { readable } from "./quoted-printable.js";
import { ALPHANUMERIC, merged, uncovered } from "./spans.js";
import { fit, formatOf } from "./structure.js";

/**
 * @typedef {import("../index.js").Entity} Entity
 * @typedef {import("./spans.js").Span} Span
 * @typedef {Pick<import("../index.js").Tagger, "labels" | "tagWhole">} Model
 *
 * @typedef {object} Options
 * @property {number} [recall] Above 0, fewer identifiers are missed and more ordinary words are hidden.
 * @property {string[]} [also] Further types to hide, such as "ORG", in any letter case.
 * @property {string[]} [keep] Types to leave visible.
 * @property {string[]} [always] Strings to hide wherever they occur, in any letter case.
 * @property {string[]} [never] Strings to leave visible. `always` wins over this list.
 */

const ON_REQUEST = ["ORG", "LOC", "DATE"];
/** How many characters before a piece the model reads again with it, so that it sees a value across the cut whole. */
const OVERLAP = 2048;
/** Entities that end this close before a cut are taken from both windows, since the first lacked what follows them. */
const CONTEXT = 256;
const SERIAL_NUMBER = /^[ _.+-]*[0-9]{1,5}[ _.+-]*$/;
const SUFFIXES = /(?<=.)\.(?:[a-z][a-z0-9]{0,3}|[A-Z]{3}|jsonl|ndjson)(?:\.(?:gz|bz2|xz))?$/;

/** Replaces personal data by placeholders. */
export class Redactor {
  #tagger;
  #settings;
  #types;
  #always;
  #never;

  /**
   * @param {Model} tagger The `pii` model, or any other. All of its types are hidden, apart from ORG, LOC and DATE.
   * @param {Options} [options]
   * @throws {RangeError} If a type is unknown, or a string cannot be searched for.
   */
  constructor(tagger, { recall = 0, also = [], keep = [], always = [], never = [] } = {}) {
    const [added, kept] = [chosen(tagger.labels, also), chosen(tagger.labels, keep)];
    const both = added.filter((label) => kept.includes(label));
    if (both.length) throw new RangeError(`${both.join(", ")} cannot be both hidden and kept`);
    const types = tagger.labels.filter(
      (one) => !kept.includes(one) && (added.includes(one) || !ON_REQUEST.includes(one)),
    );
    this.#tagger = tagger;
    this.#settings = { recall, types };
    this.#types = new Set([...types.map(typeName), LISTED]);
    this.#always = indexed(always);
    this.#never = indexed(never);
  }

  /**
   * Redact one text, which is read as a whole document.
   * @param {string} text
   * @param {object} [options]
   * @param {Key} [options.key] An earlier result's key, to go on with a conversation. It is extended in place.
   * @param {import("./structure.js").Format} [options.format] The format to keep valid. By default it is told from
   *   the suffix of `name`, or from how the text starts.
   * @param {string} [options.name] The name of the text's file.
   * @returns {Promise<{text: string, entities: Entity[], key: Key}>} The redacted text, what was hidden, and the key.
   * @throws {TypeError | RangeError} If the text is not a string, or the format is unknown.
   */
  async redact(text, { key = new Key(), format = "auto", name = "" } = {}) {
    if (typeof text !== "string") throw new TypeError(`a text must be a string, not ${typeof text}`);
    if (!["auto", "text", "json", "csv"].includes(format))
      throw new RangeError(`there is no format ${format}`);
    if (format === "auto") format = formatOf(name, text);
    const fields = format === "json" ? jsonFields(text) : format === "csv" ? personalCells(text) : [];
    const found = [...fields.filter(({ label }) => this.#types.has(label)), ...(await this.#find(text))];
    found.sort((a, b) => a.start - b.start);
    const [words, own] = [new Words(text), new Occurrences()];
    for (const { start, end, label, score } of uncovered(text, found, merged(words.find(this.#never)))) {
      own.learn(text.slice(start, end), label, score);
    }
    key.expect(this.#types);
    const spans = fit(text, this.#decide(text, words, found, [own, key.occurrences()]), format);
    const entities = spans.map((span) => ({ ...span, text: text.slice(span.start, span.end) }));
    return { text: key.substitute(text, spans), entities, key };
  }

  /**
   * Redact the name of a file or folder. Redact the files' texts first, since the names in the key are hidden too.
   * @param {string} name The name, without its folders.
   * @param {Key} key It is extended in place.
   * @returns {Promise<string>} A name such as "[PERSON_1]_CV.txt".
   */
  async redactName(name, key) {
    const stem = name.replace(SUFFIXES, "");
    const all = [...(await this.#find(stem)), ...(await this.#find(stem.replace(/[_.+-]/g, " ")))];
    const found = all.filter(({ start, end }) => !SERIAL_NUMBER.test(name.slice(start, end)));
    key.expect(this.#types);
    return key.substitute(name, this.#decide(name, new Words(name), found, [key.occurrences()], true), "[]");
  }

  /**
   * Run the model over a text in overlapping windows.
   * @param {string} text
   * @returns {Promise<Span[]>} The spans may overlap.
   */
  async #find(text) {
    const found = [];
    for (const piece of pieces(text)) {
      const before = [...text.slice(Math.max(piece.start - 2 * OVERLAP, 0), piece.start)].slice(-OVERLAP);
      const offset = piece.start - before.join("").length;
      for (const { start, end, label, score } of await this.#tagger.tagWhole(
        readable(text.slice(offset, piece.end)),
        this.#settings,
      )) {
        if (offset + end <= piece.start - CONTEXT) continue;
        found.push({ start: offset + start, end: offset + end, label: typeName(label), score });
      }
    }
    return found;
  }

  /**
   * Decide what to hide in a text.
   * @param {string} text
   * @param {Words} words Its words.
   * @param {Span[]} found What the model found in it.
   * @param {Occurrences[]} known Values that are hidden elsewhere, and so must be hidden here too.
   * @param {boolean} [anyCase] Whether a known name is hidden in lower case too.
   * @returns {Span[]} Sorted and not overlapping.
   */
  #decide(text, words, found, known, anyCase = false) {
    const repeats = known.flatMap((values) => words.find(values, anyCase));
    const wanted = merged([...found, ...repeats.filter(({ label }) => this.#types.has(label))]);
    const allowed = uncovered(text, wanted, merged(words.find(this.#never)));
    return merged([...findEncoded(text), ...allowed, ...words.find(this.#always)]);
  }
}

/**
 * Look up a user's choice of types, in any letter case, among those of a model.
 * @param {string[]} labels The model's types.
 * @param {string[]} names
 */
function chosen(labels, names) {
  return [names].flat().map((name) => {
    const label = labels.find((one) => one.toLowerCase() === name.trim().toLowerCase());
    if (!label) throw new RangeError(`the model has no type ${name}; it has ${labels.join(", ")}`);
    return label;
  });
}

/**
 * Check and index one of the user's lists. The message quotes no string, since it may be secret.
 * @param {string[]} strings
 */
function indexed(strings) {
  const trimmed = [strings].flat().map((string) => string.trim());
  if (trimmed.some((string) => string && (string.length > LONGEST_VALUE || !ALPHANUMERIC.test(string)))) {
    throw new RangeError(
      `a listed string must have a letter or a digit, and at most ${LONGEST_VALUE} characters`,
    );
  }
  return Occurrences.ofList(trimmed, LISTED);
}
