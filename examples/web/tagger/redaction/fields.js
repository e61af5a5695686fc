// Finds the values of CSV columns and JSON fields whose names say that they are personal.
// kerasner/redaction/fields.py explains the rules.

import { ALPHANUMERIC, lastGroup } from "./spans.js";

/** @typedef {import("./spans.js").Span} Span */

/** For each type, how the name of a field ends, in lower case and with spaces between words. The first match wins. */
const ENDINGS = Object.entries({
  SECRET:
    "password|passwd|pwd|passcode|^pin|secret|(?:api|access|auth|refresh|secret|private) ?(?:key|token)",
  EMAIL: "e ?mail(?: address)?",
  ID:
    "ip(?: address)?|ssn|iban|mrn|passport|social security|credit card|(?:tax|national) id" +
    "|(?:card|account|licen[cs]e|policy|passport|social security|insurance) ?(?:no|num|number)",
  PHONE: "(?:phone|telephone|tel|mobile|fax) ?(?:no|number)?",
  USERNAME: "user ?name|screen ?name|^login",
  PERSON:
    "(?:first|last|middle|given|family|full|maiden|nick|sur|fore|customer|patient|employee|contact) ?name",
  BIRTH_DATE: "dob|date of birth|birth ?date|birthday",
  ADDRESS: "address(?: line)?|street|zip ?(?:code)?|post(?:al)? ?code",
}).map(([label, names]) => ({ label, ending: new RegExp(`(?:^| )(?:${names})$`) }));
const NO_VALUE = new Set("null none nan n/a na unknown true false yes no 0 1".split(" "));
const JSON_FIELD = /"([A-Za-z][A-Za-z0-9_. -]{1,40})"\s*:\s*(?:"((?:[^"\\\n]|\\.)*)"|(-?[0-9][0-9.]*))/dg;
const SEPARATORS = [",", ";", "\t", "|"];

const unquoted = (/** @type {string} */ cell) => cell.replace(/^[" ]+|(?<![" ])[" ]+$/g, "");

/**
 * Give the type of the values under a name such as "billingAddress2", if the name tells.
 * @param {string} name
 */
function fieldType(name) {
  const words = name.length <= 50 ? (name.match(/[A-Z]?[a-z]+|[A-Z]+(?![a-z])/g) ?? []) : [];
  return ENDINGS.find(({ ending }) => ending.test(words.join(" ").toLowerCase()))?.label;
}

/**
 * Find the personal strings and numbers in JSON by their fields' names.
 * @param {string} text
 * @returns {Span[]}
 */
export function jsonFields(text) {
  return [...text.matchAll(JSON_FIELD)].flatMap((found) =>
    value(found[2] ?? found[3], lastGroup(found)[0], fieldType(found[1])),
  );
}

/**
 * Find the cells of a table's personal columns.
 * @param {string} text
 * @returns {Span[]}
 */
export function personalCells(text) {
  const lines = [...text.slice(0, 8000).matchAll(/[^\r\n]+/g)].filter(([line]) => line.trim()).slice(0, 10);
  const outsideQuotes = lines.join("").replace(/"[^"]*"/g, "");
  const [separator] = SEPARATORS.toSorted(
    (a, b) => outsideQuotes.split(b).length - outsideQuotes.split(a).length,
  );
  const cell = new RegExp(`((?: *"[^"]*(?:"|$))*[^${separator}\r\n]*)([${separator}\r\n]|$)`, "g");
  const rows = lines.map(([line]) => [...line.matchAll(cell)].map((found) => found[1]));
  const filled = rows.map((row) => row.filter(unquoted).length);
  const header = filled.findIndex((count) => count > Math.max(...filled) / 2);
  let labels = rows[header]?.map(fieldType) ?? [];
  if (!labels.some(Boolean)) return [];
  labels = labels.map((label, column) =>
    /^[\ufeff" ]*name[" ]*$/i.test(rows[header][column]) ? "PERSON" : label,
  );

  const spans = [];
  let column = 0;
  cell.lastIndex = lines[header].index + lines[header][0].length;
  for (const found of text.matchAll(cell)) {
    spans.push(...value(found[1], found.index, labels[column]));
    column = found[2] === separator ? column + 1 : 0;
  }
  return spans;
}

/**
 * @param {string} cell
 * @param {number} offset Where the cell starts.
 * @param {string | undefined} label The type of its field, if that is personal.
 * @returns {Span[]} The cell's value, or nothing if there is none to hide.
 */
function value(cell, offset, label) {
  const content = label ? unquoted(cell) : "";
  if (!label || NO_VALUE.has(content.toLowerCase()) || !ALPHANUMERIC.test(content)) return [];
  const start = offset + cell.indexOf(content);
  return [{ start, end: start + content.length, label, score: 1 }];
}
