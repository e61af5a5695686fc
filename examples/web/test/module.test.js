import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { test } from "node:test";
import { crc32 } from "node:zlib";
import { asCsv } from "../page/formats.js";
import { partBounds } from "../page/view.js";
import { PII } from "../site.js";
import { load } from "../tagger/index.js";
import * as inNode from "../tagger/node.js";
import { inGroups } from "../tagger/pieces.js";
import { MODEL } from "./browser.js";

const bytes = await readFile(MODEL);
const tagger = await load(bytes);
const native = await inNode.load(bytes);

/**
 * @template T
 * @param {AsyncIterable<T>} items
 */
async function listOf(items) {
  const list = [];
  for await (const item of items) list.push(item);
  return list;
}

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

test("Node uses onnxruntime-node, unless WebAssembly is asked for", () => {
  assert.deepEqual([native.runtime, tagger.runtime], ["native", "wasm"]);
});

for (const [one, loadSame] of /** @type {const} */ ([
  [native, inNode.load],
  [tagger, load],
])) {
  test(`calls may overlap, each with its own recall (${one.runtime})`, async () => {
    const text = "Maria Okafor flew to Germany.";
    const found = await Promise.all([-20, 0].map((recall) => one.tag(text, { recall })));
    assert.deepEqual(found, [[], await one.tag(text)]);
    assert.equal(found[1].length, 2);
  });

  test(`tagMany reads each text as a document of its own (${one.runtime})`, async () => {
    // Read as one document, the mentions of a word would change each other's scores.
    const texts = [
      "",
      "🚀🚀🚀 Zoë met \ud83d Dr. Jordan Sterling.",
      "Jordan",
      "\f",
      "北京 and Jordan border Sterling.",
      `${"é ".repeat(12_000)}Maria Okafor flew to Germany.`,
      "Sterling fell against the dollar in Jordan.",
      "",
    ];
    const alone = [];
    for (const text of texts)
      alone.push((await listOf(one.tagPieces(text))).flatMap((piece) => piece.entities));
    assert.ok(alone.flat().length > 5);
    const together = await listOf(one.tagMany(texts));
    const spans = (/** @type {typeof together} */ found) =>
      found.map((own) => own.map((e) => ({ ...e, score: 0 })));
    assert.deepEqual(spans(together), spans(alone));
    const scores = alone.flat().map(({ score }) => score);
    assert.ok(together.flat().every(({ score }, row) => Math.abs(score - scores[row]) < 1e-4));
    assert.deepEqual(spans([await one.tag(texts[5])]), spans([alone[5]]));
  });

  test(`the model for redaction is told the types (${one.runtime})`, async () => {
    const pii = await loadSame(PII);
    const text = "Maria Okafor flew to Germany. Write to mo@example.com.";
    const labels = async (/** @type {string[] | undefined} */ types) =>
      (await pii.tag(text, { types })).map((e) => e.label);
    assert.deepEqual(await labels(undefined), ["PERSON", "EMAIL"]);
    assert.deepEqual(await labels(["LOC", "EMAIL"]), ["LOC", "EMAIL"]);
    await pii.release();
  });
}

test("tagMany is lazy, and gives the earlier results before an error", async () => {
  const endless = function* () {
    for (;;) yield "Maria Okafor left.";
  };
  assert.equal((await native.tagMany(endless()).next()).value[0].text, "Maria Okafor");
  // @ts-expect-error
  const results = native.tagMany(["Maria Okafor left.", 7]);
  assert.equal((await results.next()).value.length, 1);
  await assert.rejects(results.next(), TypeError);
  await assert.rejects(native.tagMany("Ada").next(), /use tag for one/);
  assert.deepEqual(await listOf(native.tagMany([])), []);
});

test("calls grow from 32 KB to 128 KB", () => {
  const sizes = [...inGroups(Array(360).fill("x".repeat(1016)))].map((group) => group.length);
  assert.deepEqual(sizes, [32, 64, 128, 128, 8]);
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
