// The page in Chromium. The tests share one open page, and rely only on entities that any English model finds.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { mkdir, readFile, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { after, afterEach, beforeEach, test } from "node:test";
import { chooseColours } from "../page/entity-types.js";
import { CHROMIUM, MODEL, settled, start } from "./browser.js";
import { User } from "./user.js";

const SENTENCE = "Maria Okafor flew to Germany.";
const OTHER_SENTENCE = "It rained in Kenya.";
/** A line of 1,000 characters that has no entity and is quick to tag. */
const FILLER = `${"nothing more was said.".padEnd(999)}\n`;
/** A text of three parts, with entities in the first and the last. */
const LONG_TEXT = `${SENTENCE}\n\n${FILLER.repeat(25)}\n${OTHER_SENTENCE}`;
const LAPTOP = { width: 1280, height: 720 };
const PYTHON = join(import.meta.dirname, "../../../.venv/bin/python");

if (!CHROMIUM) {
  test("the page", { skip: "Chromium is not on PATH" });
} else {
  const { browser, server, address, folder, close } = await start();
  const page = await browser.newPage({
    viewport: LAPTOP,
    permissions: ["clipboard-read", "clipboard-write"],
  });
  const user = new User(page);
  /** @type {string[][]} */
  const [requests, served, errors] = [[], [], []];
  page.context().on("request", (request) => requests.push(request.url()));
  page.on("pageerror", (error) => errors.push(error.message));
  page.on("console", (message) => message.type() === "error" && errors.push(message.text()));
  await page.goto(address);
  await settled(page);
  const whileLoading = requests.splice(0);
  server.on("request", (request) => served.push(`${request.url}`));

  /**
   * Write a file into the temporary folder.
   * @param {string} name
   * @param {string | Uint8Array} content
   * @returns {Promise<string>} The file's path.
   */
  const onDisk = async (name, content) => {
    const path = join(folder, name);
    await mkdir(dirname(path), { recursive: true });
    await writeFile(path, content);
    return path;
  };

  beforeEach(async () => {
    await page.setViewportSize(LAPTOP);
    // Clicking from a script takes far less time than moving the mouse.
    await page.evaluate(() => {
      const threshold = /** @type {HTMLInputElement} */ (document.querySelector("#threshold"));
      threshold.value = "0";
      for (const id of ["back", "all"]) document.getElementById(id)?.click();
      scrollTo(0, 0);
    });
    await user.fill("#text", SENTENCE);
  });
  afterEach(() => {
    // Once it has loaded, the page makes no request at all, but for the model that redacts.
    const sent = requests.splice(0).filter((url) => !url.startsWith("blob:"));
    assert.deepEqual([errors.splice(0), served.splice(0), sent], [[], [], []]);
  });
  after(close);

  test("it loads from its own host alone", () => {
    assert.ok(whileLoading.includes(`${address}model.onnx`));
    assert.ok(whileLoading.every((url) => url.startsWith(address)));
  });

  // Typing and pasting

  test("it tags as you type, with counts and a table", async () => {
    await page.keyboard.type(" She left Kenya.");
    await settled(page);
    assert.deepEqual(await user.highlighted(), ["Maria Okafor", "Germany", "Kenya"]);
    assert.equal(await page.getByRole("checkbox", { name: "LOC 2" }).count(), 1);
    assert.match(await page.locator("#rows tr").first().innerText(), /^Maria Okafor\s+PER\t[\d.]+\t0\t12$/);
  });

  test("a double click presses one button only", async () => {
    await user.open(["a.txt", OTHER_SENTENCE]);
    const { right, top } = await user.rectangle("#back");
    await page.mouse.dblclick(right - 15, top + 10); // "Clear" appears at this place.
    assert.equal(await page.locator("#text:visible").inputValue(), SENTENCE);
    await page.mouse.dblclick(right - 15, top + 10); // Now "Undo" does.
    assert.equal(await page.inputValue("#text"), "");
  });

  test("Clear can be undone, by its button and by keyboard", async () => {
    for (const undo of [() => page.click("#undo-clear"), () => page.keyboard.press("ControlOrMeta+Z")]) {
      await page.click("#clear");
      assert.equal(await page.inputValue("#text"), "");
      await undo();
      await settled(page);
      assert.deepEqual(await user.highlighted(), ["Maria Okafor", "Germany"]);
    }
  });

  test("a long paste joins the typed text, says that it is read-only, and gives way to the next paste", async () => {
    await user.paste(`\n\n${FILLER.repeat(101)}`);
    await page.locator("#paste-note").waitFor();
    await settled(page);
    assert.deepEqual(await user.highlighted(), ["Maria Okafor", "Germany"]);
    await user.paste(OTHER_SENTENCE);
    await settled(page);
    assert.deepEqual(await user.highlighted(), ["Kenya"]);
    await page.click("#back");
    assert.equal(await page.inputValue("#text"), SENTENCE);
  });

  test("a paste of many short lines stays out of the text box, which would freeze", async () => {
    await user.paste("a\n".repeat(49_000));
    await page.locator("#paste-note").waitFor();
    assert.equal(await page.inputValue("#text"), SENTENCE);
  });

  test("a paste's line ends count as one character, however long it is", async () => {
    for (const emptyLines of [1, 3000]) {
      await page.fill("#text", "");
      await user.paste(`\r\n\r\n${SENTENCE}${"\r\n".repeat(emptyLines)}`);
      await settled(page);
      assert.equal(await page.locator("#text").isHidden(), emptyLines > 1);
      const [{ text, entities }] = await user.savedDocuments();
      assert.deepEqual([text, entities[0].start], [`\n\n${SENTENCE}${"\n".repeat(emptyLines)}`, 2]);
    }
  });

  // Files

  test("text and file names stay text", async () => {
    const text = '<img src="x"> Maria Okafor wrote <b>this</b> &amp; that';
    await user.open(["<i>a.txt", text], ["<i>b.txt", text], ["<i>c.png", "\0"]);
    assert.equal(await page.locator("#highlights").textContent(), text);
    assert.equal(await page.locator("#files bdi").first().textContent(), "<i>a.txt");
    assert.equal(await page.locator("img, i, #highlights b").count(), 0);
  });

  test("files are saved with their line ends, and with offsets in code points", async () => {
    const text = `🚀\r\n\r\n${SENTENCE}\r\n`;
    await user.open(["a.txt", text], ["b.txt", Buffer.from(`\ufeff${OTHER_SENTENCE}`, "utf16le")]);
    const [first, second] = await user.savedDocuments();
    assert.deepEqual([first.text, first.entities[0].start], [text, 5]);
    assert.deepEqual([second.name, second.text], ["b.txt", OTHER_SENTENCE]);
    assert.match(await user.save("CSV"), /\r\n"a.txt",5,17,"PER","Maria Okafor",[\d.]+\r\n/);
    await page.getByRole("radio", { name: "b.txt" }).check();
    assert.deepEqual(await user.highlighted(), ["Kenya"]);
  });

  const skip = !existsSync(PYTHON) && "the checkout has no .venv with kerasner";
  test("a file with a byte-order mark has the offsets that `kerasner tag` gives", { skip }, async () => {
    const content = `\ufeff${SENTENCE}\r\n\r\n🚀 ${OTHER_SENTENCE}\r\n`;
    const command = ["-m", "kerasner", "tag", await onDisk("marked.txt", content), "--model", MODEL];
    const expected = JSON.parse(
      execFileSync(PYTHON, [...command, "--format", "jsonl"], { encoding: "utf8" }),
    );
    await user.open(["marked.txt", content]);
    const [found] = await user.savedDocuments();
    const spans = (/** @type {typeof found} */ { entities }) =>
      entities.map((e) => [e.start, e.end, e.label]);
    assert.equal(found.entities.length, 3);
    assert.deepEqual([found.text, spans(found)], [expected.text, spans(expected)]);
  });

  test("nothing can be saved while files are read, and the files opened last win", async () => {
    // The next file to be read takes until `finish` is called.
    const slowRead = await page.evaluateHandle(() => {
      const control = { finish: async () => {} };
      File.prototype.arrayBuffer = function () {
        Reflect.deleteProperty(File.prototype, "arrayBuffer");
        return new Promise((resolve) => {
          control.finish = async () => resolve(await this.arrayBuffer());
        });
      };
      return control;
    });
    await user.pick("files", ["slow.txt", SENTENCE]);
    await page.locator("#none").click(); // Redrawing the old results must not allow saving them.
    await page.locator("#all").click();
    assert.equal(await user.status(), "Reading…");
    for (const button of await page.locator("#save button").all()) assert.ok(await button.isDisabled());
    await user.open(["quick.txt", OTHER_SENTENCE]);
    await slowRead.evaluate(({ finish }) => finish());
    const names = (await user.savedDocuments()).map(({ name }) => name);
    assert.deepEqual(names, ["quick.txt"]);
  });

  test("a dropped folder is read, and the files that are not text are named", async () => {
    await onDisk("notes/a.txt", SENTENCE);
    await onDisk("notes/old/b.txt", OTHER_SENTENCE);
    await onDisk("notes/photo.png", new Uint8Array([0x89, 0x50, 0, 0]));
    await onDisk("notes/.hidden", SENTENCE);
    await user.drop(join(folder, "notes"));
    await user.message(/only plain text.*: notes\/photo.png/).waitFor();
    await settled(page);
    assert.deepEqual(await page.locator("#files bdi").allTextContents(), ["notes/a.txt", "notes/old/b.txt"]);
    assert.equal(await user.status(), "3 entities in 2 files");
  });

  test("too much text is refused in a message that covers nothing and can be closed", async () => {
    await user.drop(await onDisk("large.txt", new Uint8Array(10_000_001)));
    await user.message(/up to 10 MB/).waitFor();
    assert.equal(await user.status(), "2 entities");
    assert.ok((await user.rectangle("#messages .message")).bottom <= (await user.rectangle("main")).top);
    await user
      .message(/up to 10 MB/)
      .getByRole("button", { name: "Close" })
      .click();
    assert.equal(await user.message(/./).count(), 0);
  });

  test("redacting covers every file and its name whatever the filters are, and an answer is restored", async () => {
    await user.pick(
      "files",
      ["Maria_Okafor.txt", `${SENTENCE} Ask Okafor.`],
      ["b.json", '{"password": 1234}'],
    );
    await page.locator("#status", { hasText: "in 2 files" }).waitFor();
    await page.click("#none");
    await page.click("#redact");
    await page.locator("#redaction-status", { hasText: "Hid 3 values in 2 files" }).waitFor();
    assert.doesNotMatch(await page.inputValue("#redacted"), /Maria|Okafor|1234/);
    const archive = await user.save("the copy");
    assert.match(
      archive,
      /\[[A-Z]+_\d\]\.txt<PERSON_1> flew to Germany\. Ask <PERSON_2>\..*b\.json\{"password": "</s,
    );
    assert.equal(JSON.parse(await user.save("the key")).placeholders["<PERSON_1>"], "Maria Okafor");
    await page.fill("#answer", "Dear person_1, <PERSON_9>");
    assert.equal(await page.inputValue("#restored"), "Dear Maria Okafor, <PERSON_9>");
    assert.match(await page.innerText("#unknown"), /<PERSON_9>/);
    await page.click("#close-redaction");
    assert.deepEqual(served.splice(0), ["/pii.onnx"]);
    requests.length = 0;
  });

  // Models

  test("a bad model gets a message, and the page goes on", async () => {
    const old = await readFile(new URL("../../../tests/format1/int8.onnx", import.meta.url));
    await user.pick("model", ["old.onnx", old]);
    await user.message(/old.onnx: .*format 1.*kerasner export/).waitFor();
    await user.drop(await onDisk("notes.onnx", "no model"));
    await user.message(/notes.onnx: This is not a kerasner model/).waitFor();
    await user.fill("#text", OTHER_SENTENCE);
    assert.deepEqual(await user.highlighted(), ["Kenya"]);
  });

  test("the user's model takes over until it is put away", async () => {
    await user.drop(await onDisk("mine.onnx", await readFile(MODEL)));
    await page.locator("#model-name", { hasText: "mine.onnx" }).waitFor();
    await settled(page);
    assert.deepEqual(await user.highlighted(), ["Maria Okafor", "Germany"]);
    await page.click("#built-in-model");
    await page.locator("#model-name", { hasText: "built in" }).waitFor();
  });

  test("a failed load is explained until trying again succeeds", async (context) => {
    const other = await browser.newPage({ permissions: ["clipboard-read", "clipboard-write"] });
    context.after(() => other.close());
    const visitor = new User(other);
    await other.context().route("**/model.onnx", (route) => route.abort(), { times: 1 });
    await other.goto(address);
    await visitor.message(/The model could not be loaded/).waitFor();
    await visitor.paste(FILLER.repeat(101));
    await other.locator("#paste-note").waitFor();
    await visitor.paste(OTHER_SENTENCE);
    await visitor
      .message(/could not be loaded/)
      .getByRole("button", { name: "Try again" })
      .click();
    await settled(other);
    assert.deepEqual([await visitor.highlighted(), await visitor.message(/./).count()], [["Kenya"], 0]);
    served.length = 0; // These were the second page's requests.
  });

  // Filters

  test("the types can be chosen by keyboard, and saving follows them", async () => {
    await page.getByRole("checkbox", { name: "LOC" }).press("Space");
    assert.deepEqual([await user.highlighted(), await user.status()], [["Maria Okafor"], "1 of 2 entities"]);
    assert.doesNotMatch(await user.save("CSV"), /Germany/);
    await page.getByRole("button", { name: "All types" }).press("Enter");
    assert.equal(await user.status(), "2 entities");
  });

  test("an entity is kept at the score that it shows, and hidden just above", async () => {
    await user.fill("#text", `${SENTENCE} On Tuesday, Daniel Weiss of Reuters paid $40 million in Lagos.`);
    const shownScores = () => page.locator("#rows td:nth-child(3)").allTextContents();
    const scores = await shownScores();
    assert.ok(scores.length >= 4);
    for (const lowest of new Set(
      scores.flatMap((score) => [+score, Math.min(1, +(+score + 0.01).toFixed(2))]),
    )) {
      await page.fill("#threshold", `${lowest}`);
      assert.deepEqual(
        await shownScores(),
        scores.filter((score) => +score >= lowest),
      );
    }
  });

  test("higher recall finds more", async () => {
    await user.fill("#text", "tell bill and rose that the apple order from reading is late, and ask may");
    const lengths = [];
    for (const recall of ["-4", "8", "0"]) {
      await user.fill("#recall", recall);
      lengths.push((await user.highlighted()).join("").length);
    }
    assert.ok(lengths[1] > lengths[0]);
  });

  // Long texts

  test("a long text shows progress, cannot be saved early, and has all its entities in the table", async () => {
    // The progress bar may be gone before a test could look, so the page notes each state of it.
    const whileTagging = await page.evaluateHandle(() => {
      const progress = /** @type {HTMLProgressElement} */ (document.querySelector("progress"));
      const states = new Set();
      new MutationObserver(() => {
        if (!progress.hidden && progress.value) states.add(document.querySelector("#save:disabled") !== null);
      }).observe(progress, { attributes: true });
      return states;
    });
    await user.open(["long.txt", `${SENTENCE.padEnd(498)}\n\n`.repeat(120)]);
    assert.deepEqual(await whileTagging.evaluate((states) => [...states]), [true]);
    assert.equal((await user.highlighted()).length, 42);
    assert.equal(await page.innerText("#row-range"), "Rows 1 to 100 of 240");
    await page.click("#table-page-next");
    assert.match(await page.locator("#rows tr").first().innerText(), /\t25000\t25012$/);
    await page.locator("#rows button").first().click();
    assert.equal(await page.inputValue("#part"), "3");
    assert.equal(await page.innerText("mark.selected"), "Maria Okafor");
  });

  test("the arrows lead to the next match in any part or file", async () => {
    await user.open(["a.txt", LONG_TEXT], ["b.txt", "She lives in France."]);
    await page.getByRole("checkbox", { name: "PER 1" }).uncheck();
    const visited = [];
    for (const direction of ["next", "next", "next", "next", "previous"]) {
      await page.click(`#${direction}-entity`);
      visited.push(await page.innerText("mark.selected"));
      const [mark, box] = [await user.rectangle("mark.selected"), await user.rectangle("#highlights")];
      assert.ok(mark.top >= box.top && mark.bottom <= box.bottom);
    }
    assert.deepEqual(visited, ["Germany", "Kenya", "France", "Germany", "France"]);
  });

  test("a new text opens at its start, whether it is a file or pasted", async () => {
    const paste = async () => {
      await page.locator("#text").selectText();
      await user.paste(LONG_TEXT);
    };
    for (const openText of [
      paste,
      paste,
      () => user.open(["a.txt", LONG_TEXT]),
      () => user.open(["b", LONG_TEXT]),
    ]) {
      await openText();
      await settled(page);
      assert.deepEqual(await user.highlighted(), ["Maria Okafor", "Germany"]);
      await user.fill("#part", "3");
      await page.keyboard.press("Enter");
      assert.deepEqual(await user.highlighted(), ["Kenya"]);
    }
  });

  // Appearance

  test("on a phone, results are on the first screen, every type shows, and names stay whole", async () => {
    await page.setViewportSize({ width: 320, height: 568 });
    assert.ok((await user.rectangle("mark")).bottom < 568);
    assert.ok(await page.locator("#legend").evaluate((box) => box.scrollHeight <= box.clientHeight));
    await user.open([`${"n".repeat(90)}.txt`, `${SENTENCE} ${"w".repeat(300)}`], ["b.txt", SENTENCE]);
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 320);
    assert.ok((await user.rectangle("#rows button")).height < 30, "the name takes one line");
  });

  test("the highlights grow with the window", async () => {
    for (const size of [LAPTOP, { width: 1920, height: 1080 }]) {
      await page.setViewportSize(size);
      assert.ok((await user.rectangle("#highlights")).height > 0.7 * size.height);
    }
  });

  test("each type has a colour of its own and an explanation", async () => {
    await page.getByRole("button", { name: "Explain" }).click();
    const colours = await page
      .locator("#meanings dt span")
      .evaluateAll((types) => types.map((type) => getComputedStyle(type).backgroundColor));
    assert.equal(new Set(colours).size, await page.locator("#legend label").count());
    assert.match(await page.innerText("#meanings"), /FAC\s+Facilities[\s\S]*NORP\s+Nationalities/);
    await page.keyboard.press("Escape");
    const manyTypes = ["PER", ...Array.from({ length: 60 }, (_, number) => `TYPE${number}`)];
    assert.equal(new Set([...chooseColours(manyTypes).values()].map(String)).size, manyTypes.length);
  });

  test("each paragraph runs in the direction of most of its letters", async () => {
    await user.fill("#text", `محمد met her.\n${SENTENCE}\nBBC ذهب محمد إلى القاهرة`);
    const directions = await page
      .locator("#highlights > div")
      .evaluateAll((paragraphs) => paragraphs.map((paragraph) => getComputedStyle(paragraph).direction));
    assert.deepEqual(directions, ["ltr", "ltr", "rtl"]);
  });
}
