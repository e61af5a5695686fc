// Redaction in the module. The reference cases are those of Python's tests, and give the model's results themselves.

import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { test } from "node:test";
import { inspect } from "node:util";
import { PII } from "../site.js";
import { Key, load, Redactor } from "../tagger/index.js";

const TYPES = "PERSON USERNAME EMAIL PHONE ADDRESS ID SECRET BIRTH_DATE URL ORG LOC DATE".split(" ");
const CASES = await readFile(new URL("../../../tests/cases/placeholders.jsonl", import.meta.url), "utf8");

/**
 * Make a model that finds the first whole occurrence of each of some strings.
 * @param {Record<string, string>} found The type of each string.
 * @returns {import("../tagger/redaction/redactor.js").Model}
 */
function stub(found) {
  return {
    labels: TYPES,
    tagWhole: async (whole, settings) =>
      Object.entries(found)
        .filter(([text, label]) => whole.includes(text) && settings?.types?.includes(label))
        .map(([text, label]) => ({
          start: whole.indexOf(text),
          end: whole.indexOf(text) + text.length,
          label,
          text,
          score: 0.9,
        })),
  };
}

for (const line of CASES.trim().split("\n")) {
  const { name, found, options, turns, answers = [], file_names: fileNames = {} } = JSON.parse(line);
  test(`as in Python: ${name}`, async () => {
    const redactor = new Redactor(stub(found), options);
    let key = new Key();
    for (const { text, redacted } of turns) {
      assert.equal((await redactor.redact(text, { key })).text, redacted);
      key = Key.parse(key.serialize());
    }
    for (const { text, redacted } of turns) assert.equal(key.restore(redacted), text);
    for (const { answer, restored, unknown } of answers) {
      /** @type {string[][]} */
      const [parts, reported] = [[], []];
      for await (const part of key.restoreStream([...answer], (one) => reported.push(one))) parts.push(part);
      assert.deepEqual([parts.join(""), reported], [restored, unknown]);
    }
    for (const [original, redacted] of Object.entries(fileNames)) {
      assert.equal(await redactor.redactName(original, key), redacted);
    }
  });
}

test("a value is hidden whole at every position around a cut", async () => {
  const card = "4111 1111 1111 1111";
  const redactor = new Redactor(stub({ [card]: "ID" }));
  for (let start = 32768 - card.length - 2; start < 32770; start++) {
    const text = `${" ".repeat(start)}${card} and so on`;
    assert.equal((await redactor.redact(text)).text, text.replace(card, "<ID_1>"));
  }
});

test("neither a logged key nor the error for a damaged one shows a value", async () => {
  const { key } = await new Redactor(stub({ Ada: "PERSON" })).redact("Ada");
  assert.doesNotMatch(inspect(key) + JSON.stringify(key), /Ada/);
  assert.throws(() => Key.parse("Ada"), { message: "This is not a kerasner key, or it is damaged." });
  assert.throws(() => Key.parse('{"format": 2}'), /newer format/);
});

test("the packaged model is told which types to hide", async () => {
  const [tagger, text] = [await load(PII), "Maria Okafor flew to Germany. Write to mo@example.com."];
  const redact = async (options = {}) => (await new Redactor(tagger, options).redact(text)).text;
  assert.equal(await redact(), "<PERSON_1> flew to Germany. Write to <EMAIL_1>.");
  assert.equal(await redact({ also: ["loc"] }), "<PERSON_1> flew to <LOC_1>. Write to <EMAIL_1>.");
  assert.deepEqual(
    (await tagger.tag(text)).map(({ label }) => label),
    ["PERSON", "EMAIL"],
  );
});
