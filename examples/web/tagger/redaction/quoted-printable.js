// Lets the model read quoted-printable mail. kerasner/redaction/quoted_printable.py explains how.

import { ALPHANUMERIC } from "./spans.js";

const FILLER = "\u200b";
const CLUE = /quoted-printable|=(?<=[^\n]{71})\r?\n/i;
const ESCAPE = /=\r?\n|=[0-7][0-9A-F]|=[89A-F][0-9A-F](?:(?:=\r?\n)?=[89AB][0-9A-F]){0,3}/g;
const decoder = new TextDecoder("utf-8", { ignoreBOM: true });

/**
 * Decode a text if it is quoted-printable. Zero-width spaces fill each escape up, so that no offset moves.
 * @param {string} text
 * @returns {string} A text of the same length.
 */
export function readable(text) {
  if (!CLUE.test(text)) return text;
  return text.replace(ESCAPE, (found, offset) => {
    const bytes = Uint8Array.from(found.match(/[0-9A-F]{2}/g) ?? [], (hex) => Number.parseInt(hex, 16));
    const character = decoder.decode(bytes).replaceAll("\ufffd", "x"); // A letter in some other character set.
    const isInWord = ALPHANUMERIC.test(text.charAt(offset - 1));
    return isInWord ? character.padStart(found.length, FILLER) : character.padEnd(found.length, FILLER);
  });
}
