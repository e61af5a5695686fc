// A smoke test in Firefox. Puppeteer drives it, because Playwright needs a patched build of Firefox.

import assert from "node:assert/strict";
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { test } from "node:test";
import { launch } from "puppeteer-core";
import { FIREFOX, servePage } from "./browser.js";

const skip = !FIREFOX && "Firefox is not on PATH";

test("in Firefox, the page tags typed text and a file, and undoes Clear", { skip }, async (context) => {
  const { address, folder, close } = await servePage();
  context.after(close);
  const browser = await launch({
    browser: "firefox",
    executablePath: FIREFOX,
    timeout: 120_000,
    extraPrefsFirefox: { "network.dns.disabled": true }, // This keeps Firefox's own services offline.
  });
  context.after(() => browser.close());
  const [page] = await browser.pages();
  page.setDefaultTimeout(120_000);
  /** @type {unknown[]} */
  const errors = [];
  page.on("pageerror", (error) => errors.push(error));
  const highlighted = async () => {
    await page.waitForFunction(() => /entit/.test(document.querySelector("#status")?.textContent ?? ""));
    return page.$$eval("mark", (marks) => marks.map((mark) => `${mark.textContent}/${mark.dataset.label}`));
  };

  await page.goto(address);
  assert.ok((await highlighted()).includes("Kenya/LOC"));
  await page.click("#clear");
  await page.keyboard.type("Maria Okafor flew to Germany.");
  assert.deepEqual(await highlighted(), ["Maria Okafor/PER", "Germany/LOC"]);

  await page.click("#clear");
  assert.deepEqual(await highlighted(), []);

  const file = join(folder, "weather.txt");
  await writeFile(file, "It rained in Kenya.\r\n");
  await (await page.$("input#files-input"))?.uploadFile(file);
  await page.waitForSelector("#back", { visible: true });
  assert.deepEqual(await highlighted(), ["Kenya/LOC"]);

  await page.click("#back");
  await page.click("#undo-clear");
  assert.deepEqual(await highlighted(), ["Maria Okafor/PER", "Germany/LOC"]);
  assert.deepEqual(errors, []);
});
