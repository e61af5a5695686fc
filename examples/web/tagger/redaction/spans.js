// Stretches of a text that are to be hidden, and the set operations on them. kerasner/redaction/spans.py is the model.

/** @typedef {{start: number, end: number, label: string, score: number}} Span Offsets count UTF-16 units. */

/** Matches a letter or a digit of any script. */
export const ALPHANUMERIC = /[\p{L}\p{N}]/u;

/**
 * Join the spans that overlap. A joined span has the type and score of its longest part, or of the first such.
 * @param {Span[]} spans In any order.
 * @returns {Span[]} Spans that cover the same characters, sorted and not overlapping.
 */
export function merged(spans) {
  /** @type {Span[]} */
  const result = [];
  let longest = 0;
  for (const span of spans.toSorted((a, b) => a.start - b.start)) {
    const [last, size] = [result.at(-1), span.end - span.start];
    if (!last || span.start >= last.end) {
      result.push(span);
      longest = size;
    } else if (span.end > last.end) {
      result[result.length - 1] = { ...(size > longest ? span : last), start: last.start, end: span.end };
      longest = Math.max(longest, size);
    }
  }
  return result;
}

/**
 * Give a part of a span without white space around it, or nothing if that part is only punctuation.
 * @param {string} text
 * @param {Span} span
 * @param {number} start
 * @param {number} end
 * @returns {Span[]}
 */
export function trimmed(text, span, start, end) {
  if (start === span.start && end === span.end) return [span];
  const part = text.slice(start, end);
  if (!ALPHANUMERIC.test(part)) return [];
  return [{ ...span, start: end - part.trimStart().length, end: start + part.trimEnd().length }];
}

/**
 * Cut holes out of spans, where they are words of their own: leaving "Acme" visible must not open up "jo@acme.com".
 * @param {string} text
 * @param {Span[]} spans Sorted by their starts.
 * @param {Span[]} holes Sorted and not overlapping.
 * @returns {Generator<Span>} What is left of each span.
 */
export function* uncovered(text, spans, holes) {
  let first = 0;
  for (const span of spans) {
    let { start } = span;
    while (first < holes.length && holes[first].end <= start) first++;
    for (let index = first; index < holes.length && holes[index].start < span.end; index++) {
      const hole = holes[index];
      const opens = hole.start <= span.start || /\s/.test(text[hole.start - 1]);
      if (opens && (hole.end >= span.end || /[\s,'’]/.test(text[hole.end]))) {
        yield* trimmed(text, span, start, Math.max(hole.start, start));
        start = Math.min(hole.end, span.end);
      }
    }
    yield* trimmed(text, span, start, span.end);
  }
}

/**
 * Locate the last group that took part in a match.
 * @param {RegExpMatchArray} match The match of a pattern with the `d` flag.
 * @returns {[number, number]} The group's start and end.
 */
export function lastGroup(match) {
  return match.indices?.findLast(Boolean) ?? [0, 0];
}
