// Cutting long texts into pieces and packing short ones into groups, exactly as Python does, to bound each call's size.

/** The most bytes of UTF-8 that are read as one document. */
const PIECE = 32768;
/** The most bytes that the pieces in one call of the model have together. */
const LARGEST_GROUP = 4 * PIECE;
/** The bytes that each piece counts for beyond its own, which limits the number of empty texts in one call. */
const OVERHEAD = 8;
const FORM_FEED = 12;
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
 * @typedef {object} Piece A whole text, or a part of a long one.
 * @property {string} text The whole text.
 * @property {Uint8Array} bytes The piece in UTF-8.
 * @property {number} start Where the piece starts in the text, in UTF-16 units.
 * @property {number} end Where it ends.
 */

/**
 * Make one piece of a text, however long it is.
 * @param {string} text
 * @returns {Piece}
 * @throws {TypeError} If the text is not a string.
 */
export function whole(text) {
  if (typeof text !== "string") throw new TypeError(`a text must be a string, not ${typeof text}`);
  return { text, bytes: utf8(text), start: 0, end: text.length };
}

/**
 * Cut a text into pieces of at most PIECE bytes. An empty text has none.
 * @param {string} text
 * @returns {Generator<Piece>}
 * @throws {TypeError} If the text is not a string.
 */
export function* pieces(text) {
  let rest = whole(text);
  while (rest.bytes.length > PIECE) {
    const bytes = rest.bytes.subarray(0, firstPieceSize(rest.bytes));
    let end = rest.start;
    for (const byte of bytes) if (!isContinuation(byte)) end += byte >= 0xf0 ? 2 : 1;
    yield { ...rest, bytes, end };
    rest = { ...rest, bytes: rest.bytes.subarray(bytes.length), start: end };
  }
  if (text) yield rest;
}

/**
 * Cut texts into pieces, and pack consecutive pieces into groups that each fit one call of the model.
 * A larger call is faster for each word. The first group holds at most PIECE bytes, so that the first results come soon,
 * and each later one may hold twice as many as the one before, up to LARGEST_GROUP.
 * If `texts` throws an error, the unfinished group is yielded first, so that no earlier text is lost.
 * @param {Iterable<string>} texts
 * @returns {Generator<Piece[]>} Every text has at least one piece here, and no group is empty.
 * @throws {TypeError} If a text is not a string.
 */
export function* inGroups(texts) {
  /** @type {Piece[]} */
  let group = [];
  let [room, limit] = [PIECE, PIECE];
  try {
    for (const text of texts) {
      for (const piece of text === "" ? [whole(text)] : pieces(text)) {
        const size = piece.bytes.length + OVERHEAD;
        if (group.length && size > room) {
          const full = group;
          limit = Math.min(2 * limit, LARGEST_GROUP);
          [group, room] = [[], limit];
          yield full;
        }
        group.push(piece);
        room -= size;
      }
    }
  } catch (error) {
    if (group.length) yield group;
    throw error;
  }
  if (group.length) yield group;
}

/**
 * Join a group's pieces by form feeds, which no entity crosses.
 * @param {Piece[]} group
 * @returns {{bytes: Uint8Array, documents: number[]}} The text, and the code point at which each piece starts in it.
 */
export function joined(group) {
  const bytes = new Uint8Array(group.reduce((size, piece) => size + piece.bytes.length + 1, -1)).fill(
    FORM_FEED,
  );
  const documents = [];
  let [at, point] = [0, 0];
  for (const piece of group) {
    documents.push(point);
    bytes.set(piece.bytes, at);
    const isAscii = piece.bytes.length === piece.end - piece.start;
    point += 1 + (isAscii ? piece.bytes.length : countCodePoints(piece.bytes));
    at += 1 + piece.bytes.length;
  }
  return { bytes, documents };
}

/** @param {Uint8Array} bytes A text in UTF-8. */
function countCodePoints(bytes) {
  let count = 0;
  for (let at = 0; at < bytes.length; at++) if (!isContinuation(bytes[at])) count++;
  return count;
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
  if (bytes.length === text.length) return bytes; // It is all ASCII.
  let [at, done] = [0, 0];
  for (const { index } of text.matchAll(/\p{Surrogate}/gu)) {
    const code = text.charCodeAt(index);
    at += encoder.encode(text.slice(done, index)).length;
    bytes.set([0xed, 0x80 | ((code >> 6) & 63), 0x80 | (code & 63)], at);
    done = index;
  }
  return bytes;
}
