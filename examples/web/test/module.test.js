import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { test } from "node:test";
import { crc32 } from "node:zlib";
import { asCsv } from "../page/formats.js";
import { partBounds } from "../page/view.js";
import { load } from "../tagger/index.js";
import { MODEL } from "./browser.js";

const bytes = await readFile(MODEL);
const tagger = await load(bytes);

/**
 * Give the model with some of its metadata changed, and a checksum to match.
 * @param {string} from
 * @param {string} to
 */
function edited(from, to) {
  const copy = Buffer.from(bytes);
  copy.write(to, copy.lastIndexOf(from));
  copy.write(crc32(copy.subarray(0, -31)).toString(16).padStart(8, "0"), copy.length - 8);
  return copy;
}

test("offsets count UTF-16 units", async () => {
  const found = await tagger.tag("🚀 Maria Okafor flew to Germany.");
  assert.deepEqual(
    found.map(({ start, end, label, text }) => [start, end, label, text]),
    [
      [3, 15, "PER", "Maria Okafor"],
      [24, 31, "LOC", "Germany"],
    ],
  );
  assert.deepEqual(await tagger.tag(""), []);
});

test("calls may overlap, each with its own recall", async () => {
  const text = "Maria Okafor flew to Germany.";
  const found = await Promise.all([-20, 0].map((recall) => tagger.tag(text, { recall })));
  assert.deepEqual(found, [[], await tagger.tag(text)]);
});

test("loading leaves the caller's bytes as they were", async () => {
  assert.ok(bytes.equals(await readFile(MODEL)));
});

test("wrong arguments are refused", async () => {
  await assert.rejects(tagger.tag("Ada", { recall: Number.NaN }), RangeError);
  // @ts-expect-error
  await assert.rejects(tagger.tag(["Ada"]), TypeError);
});

test("a file that cannot be used is told apart from the others", async () => {
  const flipped = Buffer.from(bytes);
  flipped[bytes.length >> 1] ^= 1;
  /** @type {[Uint8Array | URL, RegExp][]} */
  const cases = [
    [new Uint8Array(), /not a kerasner model/],
    [Buffer.from("<!doctype html>"), /not a kerasner model/],
    [bytes.subarray(0, 100_000), /cut short/],
    [bytes.subarray(0, -31), /damaged/],
    [flipped, /damaged/],
    [new URL("../../../tests/format1/int8.onnx", import.meta.url), /format 1.*kerasner export/],
    [edited("kerasner.format\x12\x012", "kerasner.format\x12\x013"), /newer format/],
    [edited('"kind":"tagger"', '"kind":"finder"'), /not a tagger/],
  ];
  for (const [file, message] of cases) await assert.rejects(load(file), { name: "ModelError", message });
});

test("a cell that a spreadsheet would interpret stays text", () => {
  const row = (/** @type {string} */ text) =>
    asCsv([{ name: "", text, entities: [{ start: 0, end: 1, label: "X", text, score: 1 }] }]).split(
      "\r\n",
    )[1];
  for (const text of ["=1+1", "+44 20", "-A1", "@Ada", "\t=1", "007", "$40", "March 2027", "TRUE"]) {
    assert.equal(row(text), `"",0,1,"X","'${text}",1`);
  }
  assert.equal(row('Zoë "Z", Jr.'), '"",0,1,"X","Zoë ""Z"", Jr.",1');
});

test("a part of a long text ends inside no entity or character", () => {
  const text = `a${"🚀".repeat(12_000)}`;
  const entities = [{ start: 19_999, end: 20_005, label: "X", text: "", score: 1 }];
  assert.deepEqual(partBounds({ name: "", text, entities }), [0, 10_001, 20_005, 24_001]);
});
