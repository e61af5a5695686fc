// Prints the entities that Node or the browser finds in each text of a JSON list, for comparing with Python's:
// node test/entities.js node|wasm|browser MODEL TEXTS.json RECALL

import { readFile } from "node:fs/promises";

const [where, model, file, setting] = process.argv.slice(2);
const [json, recall] = [await readFile(file, "utf8"), Number(setting)];

/** @returns {Promise<string>} The entities that the module finds in Node, natively or in WebAssembly, as JSON. */
async function inNode() {
  const { load } = await (where === "node" ? import("../tagger/node.js") : import("../tagger/index.js"));
  const tagger = await load(model);
  if (where === "node" && tagger.runtime !== "native") throw new Error("Run `npm install` in examples/web.");
  const found = [];
  for await (const entities of tagger.tagMany(JSON.parse(json), { recall })) found.push(entities);
  return JSON.stringify(found);
}

/**
 * Send the texts to the page's own worker. They travel as JSON, since a file cannot hold a lone surrogate.
 * @returns {Promise<string>} The entities that the page finds in Chromium, as JSON.
 */
async function inBrowser() {
  const { settled, start } = await import("./browser.js");
  const { browser, address, close } = await start(model);
  try {
    const page = await browser.newPage();
    await page.goto(address);
    await settled(page);
    return await page.evaluate(
      async ({ client, json, recall }) => {
        const { tagAll } = await import(client);
        return JSON.stringify(await tagAll(JSON.parse(json), recall, () => {}));
      },
      { client: `${address}page/client.js`, json, recall },
    );
  } finally {
    await close();
  }
}

console.log(await (where === "browser" ? inBrowser() : inNode()));
