// How placeholders such as <PERSON_1> are spelt, and how they are recognised after a language model respelt them.
// kerasner/redaction/placeholders.py explains the rules.

export const [LISTED, ENCODED, LITERAL, JSON_NUMBER] = ["HIDDEN", "ENCODED", "LITERAL", "JSON_NUMBER"];
export const STANDARD_TYPES = [
  ...[LISTED, ENCODED, LITERAL, JSON_NUMBER],
  ..."PERSON USERNAME EMAIL PHONE ADDRESS ID SECRET BIRTH_DATE URL ORG LOC DATE".split(" "),
];
/** A placeholder as a key spells it. */
export const EXACT = /^<[A-Z][A-Z0-9_]{0,39}_[1-9][0-9]{0,8}>$/;

/** No respelt placeholder has more characters than this. */
const LONGEST = 120;
const BRACKETS = [
  [/"<(?=JSON_NUMBER_)/, />"/],
  [/</, />/],
  [/\\</, /\\>/],
  [/&lt;/, /(?:&gt;|>)/],
  [/\\u003c/, /\\u003e/],
  [/%3C/, /%3E/],
  [/\{\{/, /\}\}/],
  [/\{/, /\}/],
  [/\[/, /\](?!\()/], // but not the text of a Markdown link
];
const NUMBER = "[1-9][0-9]{0,8}";
const UNFINISHED = /(?:[<\\&%{[](?:[\w"<>\\&;%{}[\]-]* ){1,4})?[\w"<>\\&;%{}[\]-]*$/;

/**
 * Spell an entity type as placeholders do: in at most 40 ASCII capitals, digits and underscores.
 * @param {string} label
 */
export function typeName(label) {
  const words = label.match(/[A-Za-z][A-Za-z0-9]*/g) ?? [];
  return words.join("_").toUpperCase().slice(0, 40).replace(/_$/, "") || LISTED;
}

/**
 * Build the pattern that matches a placeholder in any letter case, and with escaped, changed or missing brackets.
 * @param {Set<string>} types The types that placeholders may have.
 * @returns {RegExp} The last group of a match is the placeholder's name, without brackets.
 */
export function pattern(types) {
  const name = (/** @type {string} */ separator) =>
    `((?:${[...types].sort().join("|").replaceAll("_", separator)})${separator}${NUMBER})`;
  const [loose, strict] = [name("(?:\\\\?_|[ -])"), name("\\\\?_")];
  const forms = BRACKETS.map(([opening, closing]) => `${opening.source} ?${loose} ?${closing.source}`);
  forms.push(`<([A-Z][A-Z0-9_]{0,39}_${NUMBER})>`, `<?(?<!\\w)${strict}(?![A-Z0-9])>?`);
  return new RegExp(forms.join("|"), "dgi");
}

/**
 * Spell the placeholder that `pattern` matched as a key does, such as "<PERSON_1>" for "[person 1]".
 * @param {RegExpMatchArray} match
 */
export function exact(match) {
  return `<${match.findLast(Boolean)?.toUpperCase().replaceAll("\\", "").replace(/[ -]/g, "_")}>`;
}

/**
 * Give the offset from which the end of a text might be a placeholder that has not yet arrived whole.
 * @param {string} text
 */
export function unfinishedStart(text) {
  return text.length - (UNFINISHED.exec(text.slice(-LONGEST))?.[0].length ?? 0);
}
