// The files that the page saves. Their offsets count code points, as those of `kerasner tag` do.

/**
 * @typedef {import("../tagger/index.js").Entity} Entity
 * @typedef {import("./reading.js").Source & {entities: Entity[]}} Tagged A text with its entities, in order.
 */

/**
 * Write documents in the format of `kerasner tag --format jsonl`.
 * @param {Tagged[]} documents
 * @returns {string} One line of JSON for each document.
 */
export function asJsonLines(documents) {
  const record = (/** @type {Tagged} */ document) => ({
    file: document.name || undefined,
    text: document.text,
    entities: inCodePoints(document),
  });
  return documents.map((document) => `${JSON.stringify(record(document))}\n`).join("");
}

/**
 * Write the documents' entities as CSV. It starts with a byte-order mark, by which Excel recognises UTF-8.
 * @param {Tagged[]} documents
 * @returns {string} A header, then one row for each entity.
 */
export function asCsv(documents) {
  const rows = documents.flatMap((document) =>
    inCodePoints(document).map(({ start, end, label, text, score }) =>
      [textCell(document.name), start, end, textCell(label), textCell(text), score].join(","),
    ),
  );
  return `\ufefffile,start,end,label,text,score\r\n${rows.map((row) => `${row}\r\n`).join("")}`;
}

/**
 * Convert a document's entities to the form in which they are saved.
 * @param {Tagged} document Its entities' offsets count UTF-16 units.
 * @returns {Entity[]} The entities with offsets in code points, and with scores rounded to four decimals.
 */
export function inCodePoints({ text, entities }) {
  let [units, codePoints] = [0, 0];
  const advanceTo = (/** @type {number} */ offset) => {
    for (; units < offset; codePoints++) units += (text.codePointAt(units) ?? 0) > 0xffff ? 2 : 1;
    return codePoints;
  };
  return entities.map((entity) => ({
    ...entity,
    start: advanceTo(entity.start),
    end: advanceTo(entity.end),
    score: Math.round(entity.score * 1e4) / 1e4,
  }));
}

/**
 * Round a score for display and for the score filter, which must agree with each other. It rounds the saved
 * score down, so that an entity that passes the filter never has a lower score in a saved file.
 * @param {number} score
 * @returns {number} The score with two decimals.
 */
export function displayedScore(score) {
  return Math.floor(Math.round(score * 1e4) / 100) / 100;
}

/**
 * Quote a text for CSV. A spreadsheet reads even a quoted cell as a formula, a number or a date if it can, so
 * such a text also gets an apostrophe in front.
 * @param {string} text
 * @returns {string} The quoted cell.
 */
function textCell(text) {
  const isPlain =
    /^(?:\p{L}|$)/u.test(text) && !/^(?:true|false)$|^\p{L}{3,9}\.?[\s/-]*\d[\d\s,/-]*$/iu.test(text);
  return `"${isPlain ? "" : "'"}${text.replaceAll('"', '""')}"`;
}
