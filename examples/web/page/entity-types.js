// What the standard entity types mean, and a colour of its own for each of a model's types.

/**
 * @typedef {[hue: number, shade: number]} Colour An OKLCH hue in degrees, and a shade from 0 (faint) to 1 (strong).
 */

/** @type {Map<string, {meaning: string, colour: Colour}>} Nine hues in two shades. Common types have the faint one. */
const STANDARD_TYPES = new Map([
  ["PER", { meaning: "People", colour: [260, 0] }],
  ["ORG", { meaning: "Organisations", colour: [60, 0] }],
  ["LOC", { meaning: "Countries, cities and other places", colour: [145, 0] }],
  ["NORP", { meaning: "Nationalities, and religious or political groups", colour: [20, 0] }],
  ["DATE", { meaning: "Dates and periods", colour: [300, 0] }],
  ["MONEY", { meaning: "Sums of money", colour: [105, 0] }],
  ["CARDINAL", { meaning: "Numbers of no other type", colour: [185, 0] }],
  ["PRODUCT", { meaning: "Products", colour: [340, 0] }],
  ["PERCENT", { meaning: "Percentages", colour: [220, 1] }],
  ["FAC", { meaning: "Facilities: buildings, airports, bridges and streets", colour: [145, 1] }],
  ["EVENT", { meaning: "Named events, such as wars, storms and tournaments", colour: [20, 1] }],
  ["LAW", { meaning: "Named laws and treaties", colour: [60, 1] }],
  ["LANGUAGE", { meaning: "Languages", colour: [260, 1] }],
  ["ORDINAL", { meaning: "“First”, “second” and so on", colour: [185, 1] }],
  ["QUANTITY", { meaning: "Measurements, such as weights and distances", colour: [105, 1] }],
  ["TIME", { meaning: "Times of day, and periods shorter than a day", colour: [300, 1] }],
  ["WORK_OF_ART", { meaning: "Titles of books, songs, films and the like", colour: [340, 1] }],
  ["MISC", { meaning: "Names of no other type", colour: [220, 0] }],
]);

/** Each step of this many degrees round the colour wheel lands in one of the widest gaps that earlier steps left. */
const GOLDEN_ANGLE = 137.508;

/**
 * Explain an entity type.
 * @param {string} label
 * @returns {string | undefined} Its meaning, if it is a standard type.
 */
export function meaningOf(label) {
  return STANDARD_TYPES.get(label)?.meaning;
}

/**
 * Choose a different colour for each type. A standard type has the same colour in every model. Other types take
 * the standard colours that are left over, and after those, new hues in a middle shade.
 * @param {string[]} labels A model's types.
 * @returns {Map<string, Colour>} The colour of each type.
 */
export function chooseColours(labels) {
  const unused = [...STANDARD_TYPES]
    .filter(([label]) => !labels.includes(label))
    .map(([, type]) => type.colour);
  let extra = 0;
  return new Map(
    labels.map((label) => [
      label,
      STANDARD_TYPES.get(label)?.colour ?? unused.shift() ?? [(40 + extra++ * GOLDEN_ANGLE) % 360, 0.5],
    ]),
  );
}
