// Keeps JSON, JSON Lines and CSV valid while parts of them are hidden. kerasner/redaction/structure.py explains how.

import { JSON_NUMBER } from "./placeholders.js";
import { merged, trimmed } from "./spans.js";

/**
 * @typedef {import("./spans.js").Span} Span
 * @typedef {"auto" | "text" | "json" | "csv"} Format
 */

const SUFFIX = /\.(?:(json|jsonl|ndjson|geojson|ipynb|har)|csv|tsv)$/i;
const JSON_START = /^\s*(?:(?:\[\s*)*\{\s*["}]|\[\s*["[])/;
const CELL = /(?:[^,;|\t\r\n"\\]|\\(?!"))+/g;
const ESCAPE = /\\(?:u[0-9a-fA-F]{4}|[ -~])/g;
const IN_ESCAPE = "\0";
const BARE_VALUE = /[^ \t\r\n,:[\]{}"]+/g;
const PUNCTUATION = ' \t\r\n,:[]{}"';
const NUMBER = /^-?[0-9]+(?:\.[0-9]+)?(?:[eE][+-]?[0-9]+)?$/;

/**
 * Tell a document's format from its file's suffix or, failing that, from how it starts.
 * @param {string} name The file's name, or "" if there is none.
 * @param {string} text
 * @returns {Format}
 */
export function formatOf(name, text) {
  const suffix = SUFFIX.exec(name);
  if (suffix) return suffix[1] ? "json" : "csv";
  if (JSON_START.test(text.slice(0, 32768))) return "json";
  const lines = text
    .slice(0, 4000)
    .replace(/"[^"]*"/g, "")
    .split("\n");
  if (text.length > 4000) lines.pop();
  const rows = lines.filter((line) => line.trim()).slice(0, 10);
  const separates = (/** @type {string} */ separator) =>
    rows[0].includes(separator) &&
    !rows[0].includes(`${separator} `) && // Prose has a space after each comma.
    rows.every((row) => row.split(separator).length === rows[0].split(separator).length);
  return rows.length > 1 && !rows[0].trim().endsWith(",") && [...",;\t"].some(separates) ? "csv" : "text";
}

/**
 * Change spans so that replacing them leaves a document valid.
 * @param {string} text
 * @param {Span[]} spans Sorted and not overlapping.
 * @param {Format} format
 * @returns {Span[]} Such spans again, which still cover every letter and digit of the values.
 */
export function fit(text, spans, format) {
  if (format === "json") return merged([...fitJson(text, spans)]);
  if (format !== "csv") return spans;
  return spans.flatMap((span) => within(text, span, CELL).flatMap((cell) => trimmed(text, span, ...cell)));
}

/**
 * Keep spans inside strings with their escapes whole, and hide a number as a whole.
 * @param {string} text
 * @param {Span[]} spans
 * @returns {Generator<Span>}
 */
function* fitJson(text, spans) {
  const masked = text.replace(ESCAPE, (found) => "\\".padEnd(found.length, IN_ESCAPE));
  let [done, isInString] = [0, false];
  for (const span of spans) {
    for (const [first, last] of within(masked, span, /[^"\n]+/g)) {
      for (; done < first; done++)
        isInString = masked[done] !== "\n" && isInString !== (masked[done] === '"');
      if (!isInString) yield* bareValues(masked, { ...span, start: first, end: last });
      for (let { start, end } of isInString ? trimmed(text, span, first, last) : []) {
        while (start && masked[start] === IN_ESCAPE) start--;
        while (masked[end] === IN_ESCAPE) end++;
        yield { ...span, start, end };
      }
    }
  }
}

/**
 * Give the numbers that a span outside any string touches, and what it covers of text that is not JSON.
 * @param {string} masked
 * @param {Span} span
 * @returns {Generator<Span>}
 */
function* bareValues(masked, span) {
  for (const [first, last] of within(masked, span, BARE_VALUE)) {
    let [start, end] = [first, last];
    while (start > Math.max(first - 100, 0) && !PUNCTUATION.includes(masked[start - 1])) start--;
    while (end < Math.min(last + 100, masked.length) && !PUNCTUATION.includes(masked[end])) end++;
    const token = masked.slice(start, end);
    if (NUMBER.test(token)) yield { ...span, start, end, label: JSON_NUMBER };
    else if (!["true", "false", "null", "NaN", "\ufeff"].includes(token))
      yield { ...span, start: first, end: last };
  }
}

/**
 * List the start and end of each match of a pattern inside a span.
 * @param {string} text
 * @param {Span} span
 * @param {RegExp} pattern
 * @returns {[number, number][]}
 */
function within(text, { start, end }, pattern) {
  const matches = [...text.slice(start, end).matchAll(pattern)];
  return matches.map((found) => [start + found.index, start + found.index + found[0].length]);
}
