// Filters the entities, shows them in the text and in the table, moves between them, and saves them.

import { byId, onClick, saveFile, scrollWithin } from "./elements.js";
import { asCsv, asJsonLines, displayedScore, inCodePoints } from "./formats.js";
import { connectPager } from "./pager.js";
import { buildLegend, countWithNoun, highlightedParagraphs, partBounds, tableRow } from "./view.js";

/**
 * @typedef {import("./formats.js").Tagged} Tagged
 *
 * @typedef {object} Match An entity that passes the filters.
 * @property {number} documentIndex
 * @property {import("../tagger/index.js").Entity} entity
 */

const ROWS_PER_PAGE = 100;
const NO_DOCUMENT = { name: "", text: "", entities: [] };

const legend = byId("legend", HTMLElement);
const threshold = byId("threshold", HTMLInputElement);
const highlights = byId("highlights", HTMLElement);
const rows = byId("rows", HTMLTableSectionElement);
const tableBox = byId("table-box", HTMLElement);
const fileList = byId("files", HTMLElement);
const status = byId("status", HTMLElement);
const saveButtons = byId("save", HTMLFieldSetElement);
const redactButton = byId("redact", HTMLButtonElement);

/** @type {Tagged[]} The documents with all their entities. */
let documents = [];
/** @type {Tagged[]} The same documents, with only the entities that pass the filters. */
let filtered = [];
/** @type {Match[]} Those entities in one list, which the table shows. */
let matches = [];
/** @type {Match | undefined} The entity that the user has moved to. */
let selected;
/** Which document is highlighted, which part of it, and which page of the table is shown. */
const shown = { documentIndex: 0, part: 0, tablePage: 0 };
let isUpToDate = false;

/**
 * Show the legend for a new model, with all its types ticked.
 * @param {string[]} labels The model's types.
 */
export function showTypes(labels) {
  const { checkboxes, meanings } = buildLegend(labels);
  legend.replaceChildren(...checkboxes);
  byId("meanings", HTMLElement).replaceChildren(...meanings);
  byId("meanings-button", HTMLElement).hidden = !meanings.length;
}

/**
 * Show tagged documents, and allow saving them.
 * @param {Tagged[]} tagged
 * @param {number} [offset] The place in the first document to show. Without it, the view stays where it is.
 */
export function showResults(tagged, offset) {
  if (tagged !== documents) selected = undefined;
  documents = tagged;
  isUpToDate = true;
  if (offset !== undefined) {
    Object.assign(shown, { documentIndex: 0, part: partAt(0, offset), tablePage: 0 });
    tableBox.scrollTop = 0;
  }
  applyFilters();
  if (offset !== undefined) scrollTextTo(offset);
}

/**
 * Say that the results no longer belong to the inputs. They cannot be saved until `showResults` is called.
 * @param {string} reason The status to show, such as "Tagging…".
 */
export function markOutOfDate(reason) {
  isUpToDate = false;
  saveButtons.disabled = redactButton.disabled = true;
  status.textContent = reason;
}

/** Keep the entities of the ticked types that reach the lowest score, and redraw everything. */
function applyFilters() {
  const checkboxes = [...legend.querySelectorAll("input")];
  const wantedTypes = new Set(checkboxes.filter((box) => box.checked).map((box) => box.value));
  const lowestScore = threshold.valueAsNumber;
  /** @type {Map<string, number>} */
  const counts = new Map();
  filtered = documents.map((document) => {
    const confident = document.entities.filter(({ score }) => displayedScore(score) >= lowestScore);
    for (const { label } of confident) counts.set(label, (counts.get(label) ?? 0) + 1);
    return { ...document, entities: confident.filter(({ label }) => wantedTypes.has(label)) };
  });
  matches = filtered.flatMap(({ entities }, documentIndex) =>
    entities.map((entity) => ({ documentIndex, entity })),
  );
  selected &&= matches.find(({ entity }) => entity === selected?.entity);

  for (const [index, count] of legend.querySelectorAll("b").entries()) {
    count.textContent = (counts.get(checkboxes[index].value) ?? 0).toLocaleString("en");
    legend.children[index].classList.toggle("unused", !counts.has(checkboxes[index].value));
  }
  byId("threshold-value", HTMLElement).textContent = lowestScore.toFixed(2);
  byId("steps", HTMLFieldSetElement).disabled = !matches.length;
  if (isUpToDate) {
    const total = documents.reduce((sum, { entities }) => sum + entities.length, 0);
    const passing = matches.length < total ? `${matches.length.toLocaleString("en")} of ` : "";
    const files = documents.length > 1 ? ` in ${countWithNoun(documents.length, "file")}` : "";
    status.textContent = passing + countWithNoun(total, "entity", "entities") + files;
    saveButtons.disabled = redactButton.disabled = !documents.some(({ text }) => text);
  }
  drawText();
  drawTable();
}

/**
 * @param {number} documentIndex
 * @returns {number[]} Where each part of the document starts, followed by its length. Filters do not move these.
 */
function boundsOf(documentIndex) {
  return partBounds(documents[documentIndex] ?? NO_DOCUMENT);
}

/**
 * @param {number} documentIndex
 * @param {number} offset
 * @returns {number} The part of the document that holds the offset.
 */
function partAt(documentIndex, offset) {
  return boundsOf(documentIndex)
    .slice(0, -1)
    .findLastIndex((start) => start <= offset);
}

/** Draw the current part of the current document. */
function drawText() {
  const { name, text, entities } = filtered[shown.documentIndex] ?? NO_DOCUMENT;
  const bounds = boundsOf(shown.documentIndex);
  shown.part = Math.min(shown.part, bounds.length - 2);
  const [start, end] = bounds.slice(shown.part);
  const inPart = entities.filter((entity) => entity.start >= start && entity.start < end);
  highlights.replaceChildren(...highlightedParagraphs(text, inPart, start, end));
  if (selected)
    highlights.querySelectorAll("mark")[inPart.indexOf(selected.entity)]?.classList.add("selected");
  byId("shown-file", HTMLElement).textContent = documents.length > 1 ? name : "";
  fileList.querySelectorAll("input").forEach((radio, index) => {
    radio.checked = index === shown.documentIndex;
  });
  showPart(shown.part, bounds.length - 1);
}

/** Draw the current page of the table, which lists the entities of all parts of all documents. */
function drawTable() {
  const pageCount = Math.max(1, Math.ceil(matches.length / ROWS_PER_PAGE));
  shown.tablePage = Math.min(shown.tablePage, pageCount - 1);
  const first = shown.tablePage * ROWS_PER_PAGE;
  const onPage = matches.slice(first, first + ROWS_PER_PAGE);
  const converted = [...new Set(onPage.map(({ documentIndex }) => documentIndex))].flatMap((index) => {
    const entities = onPage
      .filter(({ documentIndex }) => documentIndex === index)
      .map(({ entity }) => entity);
    return inCodePoints({ ...documents[index], entities });
  });
  rows.replaceChildren(
    ...onPage.map((match, index) => {
      const row = tableRow(converted[index], documents.length > 1 ? documents[match.documentIndex].name : "");
      row.classList.toggle("selected", match === selected);
      return row;
    }),
  );
  const [from, to, total] = [first + 1, first + onPage.length, matches.length].map((n) =>
    n.toLocaleString("en"),
  );
  byId("row-range", HTMLElement).textContent = pageCount > 1 ? `Rows ${from} to ${to} of ${total}` : "";
  showTablePage(shown.tablePage, pageCount);
}

/** @param {number} offset An offset in the part that is shown. The highlighted text scrolls to it. */
function scrollTextTo(offset) {
  let remaining = offset - boundsOf(shown.documentIndex)[shown.part];
  if (remaining <= 0) return highlights.scrollTo(0, 0);
  const walker = document.createTreeWalker(highlights, NodeFilter.SHOW_TEXT);
  while (walker.nextNode()) {
    const node = /** @type {Text} */ (walker.currentNode);
    if (remaining <= node.length) {
      const range = new Range();
      range.setStart(node, remaining - 1);
      range.setEnd(node, remaining);
      return scrollWithin(highlights, range);
    }
    remaining -= node.length;
  }
}

/**
 * Show the start of a part.
 * @param {number} documentIndex
 * @param {number} part
 */
function openPart(documentIndex, part) {
  Object.assign(shown, { documentIndex, part });
  selected = undefined;
  rows.querySelector(".selected")?.classList.remove("selected");
  drawText();
  highlights.scrollTop = 0;
}

/** @param {number} index Which of the matches to select. The text and the table both move to it. */
function selectMatch(index) {
  selected = matches[index];
  shown.documentIndex = selected.documentIndex;
  shown.part = partAt(selected.documentIndex, selected.entity.start);
  shown.tablePage = Math.floor(index / ROWS_PER_PAGE);
  drawText();
  drawTable();
  for (const box of [highlights, tableBox, byId("open-texts", HTMLElement)]) {
    const target = box.querySelector(".selected, :checked");
    if (target) scrollWithin(box, target);
  }
}

/**
 * Select the next or the previous match, in whichever part or file it is. After the last comes the first.
 * With nothing selected, the search starts at the beginning of the part that is shown.
 * @param {1 | -1} direction
 */
function stepToMatch(direction) {
  let index;
  if (selected) {
    index = matches.indexOf(selected) + direction;
  } else {
    const partStart = boundsOf(shown.documentIndex)[shown.part];
    const following = matches.findIndex(
      ({ documentIndex, entity }) =>
        documentIndex > shown.documentIndex ||
        (documentIndex === shown.documentIndex && entity.start >= partStart),
    );
    index = Math.max(following, 0) + Math.min(direction, 0);
  }
  selectMatch((index + matches.length) % matches.length);
}

/** @param {boolean} checked Whether to tick or untick every type. */
function tickAllTypes(checked) {
  for (const box of legend.querySelectorAll("input")) box.checked = checked;
  filtersChanged();
}

/** Apply the filters, and go back to the table's first page, since its rows have changed. */
function filtersChanged() {
  shown.tablePage = 0;
  applyFilters();
}

const showPart = connectPager("part", (part) => openPart(shown.documentIndex, part));
const showTablePage = connectPager("table-page", (page) => {
  shown.tablePage = page;
  drawTable();
  tableBox.scrollTop = 0;
});
onClick("all", () => tickAllTypes(true));
onClick("none", () => tickAllTypes(false));
onClick("previous-entity", () => stepToMatch(-1));
onClick("next-entity", () => stepToMatch(1));
onClick("save-jsonl", () => saveFile("entities.jsonl", "application/jsonl", asJsonLines(filtered)));
onClick("save-csv", () => saveFile("entities.csv", "text/csv", asCsv(filtered)));
legend.addEventListener("change", filtersChanged);
threshold.addEventListener("input", filtersChanged);
fileList.addEventListener("change", ({ target }) => {
  if (target instanceof HTMLInputElement) openPart(Number(target.value), 0);
});
rows.addEventListener("click", ({ target }) => {
  const row = target instanceof Element ? target.closest("button")?.closest("tr") : null;
  if (!row) return;
  const index = row.sectionRowIndex;
  selectMatch(shown.tablePage * ROWS_PER_PAGE + index);
  rows.rows[index].querySelector("button")?.focus({ preventScroll: true }); // The row has been drawn again.
  highlights.querySelector(".selected")?.scrollIntoView({ block: "nearest" });
});
