// Finds base64 and other encoded content, which no model can read. kerasner/redaction/encoded.py explains the rules.

import { ENCODED } from "./placeholders.js";
import { lastGroup } from "./spans.js";

const DIGIT = "[A-Za-z0-9+/]";
const LINE_END = String.raw`(?:\r?\n|(?:\\r)?\\n)`;
const MAIL_PART = new RegExp(
  String.raw`content-transfer-encoding:[ \t]*base64[ \t]*\r?\n(?:[^\r\n]+\r?\n){0,20}(?:\r?\n)+` +
    String.raw`(${DIGIT}+={0,2}(?:[ \t]*\r?\n${DIGIT}+={0,2}(?![^\s]))*)`,
  "dgi",
);
const MAIL_HEADER = /(=\?[A-Za-z0-9_*-]{1,40}\?[BbQq]\?[!->@-~]{1,400}\?=)/dg;
const DATA_URL = new RegExp(`;base64,(${DIGIT}+={0,2})`, "dg");
const LONG_RUN = new RegExp(
  `(?<!${DIGIT})${DIGIT}{60}${DIGIT}*(?:${LINE_END}${DIGIT}{60}${DIGIT}*)*` +
    String.raw`(?:${LINE_END}${DIGIT}+(?=={0,2}(?![^\r\n\\"])))?={0,2}`,
  "dg",
);
const SHORTEST_RUN = 120;

/**
 * Find base64 mail parts, encoded words in mail headers, the content of `data:` URLs, and any long run of base64.
 * @param {string} text
 * @returns {import("./spans.js").Span[]} In no order. They may overlap.
 */
export function findEncoded(text) {
  const declared = [MAIL_PART, MAIL_HEADER, DATA_URL].flatMap((pattern) => [...text.matchAll(pattern)]);
  const runs = [...text.matchAll(LONG_RUN)].filter(
    ([run]) => run.length >= SHORTEST_RUN && run !== run.toLowerCase() && run !== run.toUpperCase(),
  );
  return [...declared, ...runs]
    .map(lastGroup)
    .map(([start, end]) => ({ start, end, label: ENCODED, score: 1 }));
}
