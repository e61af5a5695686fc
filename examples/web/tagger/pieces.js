// Cutting a text of any length into pieces that each fit one call of the model, exactly as Python cuts it.

/** The most bytes of UTF-8 that are tagged in one call. */
const PIECE = 32768;
const encoder = new TextEncoder();

// Where a long text may be cut, from the best place to the worst; docs/model-file.md gives the reasons.
// "w" stands for an ASCII letter, a digit or any byte above 127, and "a" for a lower-case ASCII letter.
const BREAKS = [
  "\n\n",
  "\n\r\n",
  "wwwwww. ",
  "wwwwww.\n",
  "wwwwww.\r\n",
  "\n",
  "wwww. ",
  "www. ",
  " aaaa",
  " ",
];

/**
 * Give each piece's UTF-8 bytes, with its start and end in the text's own UTF-16 units.
 * @param {string} text
 * @returns {Generator<{bytes: Uint8Array, start: number, end: number}>}
 */
export function* pieces(text) {
  let rest = utf8(text);
  let end = 0;
  while (rest.length) {
    const start = end;
    const bytes = rest.subarray(0, rest.length > PIECE ? firstPieceSize(rest) : PIECE);
    for (const byte of bytes) if (!isContinuation(byte)) end += byte >= 0xf0 ? 2 : 1;
    yield { bytes, start, end };
    rest = rest.subarray(bytes.length);
  }
}

/**
 * Choose where to cut the first piece off a text of more than PIECE bytes, and give that piece's size.
 * The first of the BREAKS that occurs in the second half of those bytes wins, and the cut follows the white space of
 * its last occurrence there. If none occurs, the cut is at the last character boundary that fits.
 * @param {Uint8Array} bytes
 */
function firstPieceSize(bytes) {
  for (const pattern of BREAKS) {
    for (let at = PIECE - pattern.length; at >= PIECE / 2; at--) {
      let matched = 0;
      while (matched < pattern.length && matches(pattern[matched], bytes[at + matched])) matched++;
      if (matched === pattern.length) return at + pattern.replace(/a+$/, "").length;
    }
  }
  let size = PIECE;
  while (isContinuation(bytes[size])) size--;
  return size;
}

/**
 * Tell whether a byte fits one symbol of a pattern in BREAKS.
 * @param {string} symbol
 * @param {number} byte
 */
function matches(symbol, byte) {
  if (symbol === "w") return byte > 127 || /[0-9A-Za-z]/.test(String.fromCharCode(byte));
  if (symbol === "a") return byte >= 0x61 && byte <= 0x7a;
  return byte === symbol.charCodeAt(0);
}

/**
 * Tell whether a byte of UTF-8 continues a character that an earlier byte began.
 * @param {number} byte
 */
function isContinuation(byte) {
  return (byte & 0xc0) === 0x80;
}

/**
 * Encode a text as UTF-8, keeping lone surrogates as Python does. TextEncoder turns each into U+FFFD, which also takes
 * three bytes, so those bytes are overwritten afterwards.
 * @param {string} text
 */
export function utf8(text) {
  const bytes = encoder.encode(text);
  let [at, done] = [0, 0];
  for (const { index } of text.matchAll(/\p{Surrogate}/gu)) {
    const code = text.charCodeAt(index);
    at += encoder.encode(text.slice(done, index)).length;
    bytes.set([0xed, 0x80 | ((code >> 6) & 63), 0x80 | (code & 63)], at);
    done = index;
  }
  return bytes;
}
