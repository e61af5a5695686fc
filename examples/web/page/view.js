// Builds the elements that show texts, entities, types and files.

import { createElement } from "./elements.js";
import { chooseColours, meaningOf } from "./entity-types.js";
import { displayedScore } from "./formats.js";

/**
 * @typedef {import("../tagger/index.js").Entity} Entity
 * @typedef {import("./formats.js").Tagged} Tagged
 */

const PART_LENGTH = 10_000;
const RIGHT_TO_LEFT = /[\p{sc=Arabic}\p{sc=Hebrew}\p{sc=Syriac}\p{sc=Thaana}\p{sc=Nko}\p{sc=Adlam}]/gu;

let colours = chooseColours([]);

/**
 * Divide a text into the parts in which it is shown, since drawing a long text whole would freeze the page.
 * A part has about 10,000 characters. It ends at a line end or a space if one is near, and never inside an entity
 * or a character.
 * @param {Tagged} document
 * @returns {number[]} The UTF-16 offset at which each part starts, followed by the text's length.
 */
export function partBounds({ text, entities }) {
  const bounds = [0];
  let next = 0;
  for (let end = PART_LENGTH; end < text.length; end += PART_LENGTH) {
    const following = text.slice(end, end + PART_LENGTH / 10);
    end += following.indexOf("\n") + 1 || following.indexOf(" ") + 1;
    if ((text.codePointAt(end - 1) ?? 0) > 0xffff) end++;
    while (next < entities.length && entities[next].start < end) end = Math.max(end, entities[next++].end);
    if (end < text.length) bounds.push(end);
  }
  return [...bounds, text.length];
}

/**
 * Highlight the entities in one part of a text. Each paragraph runs in the direction of most of its letters.
 * @param {string} text The whole text.
 * @param {Entity[]} entities The entities to highlight, all inside the part.
 * @param {number} start The part's first offset.
 * @param {number} end The offset after the part.
 * @returns {HTMLElement[]} An element for each paragraph, in which each entity is a `mark`.
 */
export function highlightedParagraphs(text, entities, start, end) {
  const paragraphs = [createElement("div")];
  const appendPlainText = (/** @type {string} */ plain) => {
    for (const line of plain.split(/(?<=\n)/)) {
      paragraphs[paragraphs.length - 1].append(line);
      if (line.endsWith("\n")) paragraphs.push(createElement("div"));
    }
  };
  let done = start;
  for (const entity of entities) {
    appendPlainText(text.slice(done, entity.start));
    const mark = withColour(createElement("mark", entity.text), entity.label);
    mark.dataset.label = entity.label;
    mark.title = `${meaningOf(entity.label) ?? entity.label}. Score ${displayedScore(entity.score).toFixed(2)}`;
    paragraphs[paragraphs.length - 1].append(mark);
    done = entity.end;
  }
  appendPlainText(text.slice(done, end));
  for (const paragraph of paragraphs) {
    const count = (/** @type {RegExp} */ pattern) => paragraph.textContent?.match(pattern)?.length ?? 0;
    if (2 * count(RIGHT_TO_LEFT) > count(/\p{L}/gu)) paragraph.dir = "rtl";
  }
  return paragraphs;
}

/**
 * Build an entity's row of the table.
 * @param {Entity} entity With offsets in code points.
 * @param {string} fileName Is shown beside the entity, unless it is empty.
 * @returns {HTMLTableRowElement} The row, in which the entity's text is a button.
 */
export function tableRow({ text, label, score, start, end }, fileName) {
  const name = createElement("td", createElement("button", createElement("bdi", text)));
  if (fileName) name.append(" ", createElement("small", createElement("bdi", fileName)));
  const type = withColour(createElement("span", label), label);
  type.title = meaningOf(label) ?? "";
  const others = [type, displayedScore(score).toFixed(2), `${start}`, `${end}`];
  return createElement("tr", name, ...others.map((content) => createElement("td", content)));
}

/**
 * Choose the colours of a model's types, which all later elements use, and build the legend.
 * @param {string[]} labels The model's types.
 * @returns {{checkboxes: HTMLElement[], meanings: HTMLElement[]}} For each type, a label that holds a checkbox and
 *   an empty `b` for its count; and the terms and definitions of the standard types.
 */
export function buildLegend(labels) {
  colours = chooseColours(labels);
  const checkboxes = labels.map((label) => {
    const box = Object.assign(createElement("input"), { type: "checkbox", checked: true, value: label });
    const entry = createElement("label", box, createElement("span", label), " ", createElement("b"));
    entry.title = meaningOf(label) ?? "";
    return withColour(entry, label);
  });
  const meanings = labels.flatMap((label) => {
    const meaning = meaningOf(label);
    if (!meaning) return [];
    return [
      createElement("dt", withColour(createElement("span", label), label)),
      createElement("dd", meaning),
    ];
  });
  return { checkboxes, meanings };
}

/**
 * Build a text's entry in the list of open files.
 * @param {import("./reading.js").Source} source
 * @param {number} index Its place in the list. The first entry starts out selected.
 * @returns {HTMLElement} A label that holds a radio button, whose value is the index.
 */
export function fileListEntry({ name, text }, index) {
  const radio = createElement("input");
  Object.assign(radio, { type: "radio", name: "file", value: index, checked: index === 0 });
  const length = createElement("small", countWithNoun(text.length, "character"));
  return createElement("label", radio, createElement("bdi", name || "Pasted text"), length);
}

/**
 * Write a count with its noun, such as "1 file" or "1,200 files".
 * @param {number} count
 * @param {string} singular
 * @param {string} [plural]
 * @returns {string}
 */
export function countWithNoun(count, singular, plural = `${singular}s`) {
  return `${count.toLocaleString("en")} ${count === 1 ? singular : plural}`;
}

/**
 * Give an element the colour of an entity type.
 * @param {HTMLElement} element
 * @param {string} label
 * @returns {HTMLElement} The same element.
 */
function withColour(element, label) {
  const [hue, shade] = colours.get(label) ?? [0, 0];
  element.classList.add("coloured");
  element.style.setProperty("--hue", `${hue}`);
  element.style.setProperty("--shade", `${shade}`);
  return element;
}
