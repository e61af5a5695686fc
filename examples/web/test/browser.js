// Serves the built page for the tests and for measure.js, and opens it in Chromium.

import { existsSync } from "node:fs";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { chromium } from "playwright-core";
import { build, ENGLISH, serve } from "../site.js";

/** The path of the model under test. */
export const MODEL = process.env.MODEL ?? ENGLISH;

/** The path of Chromium, if it is installed. */
export const CHROMIUM = process.env.CHROMIUM ?? findProgram("chromium", "chromium-browser", "google-chrome");

/** The path of Firefox, if it is installed. */
export const FIREFOX = process.env.FIREFOX ?? findProgram("firefox-esr", "firefox");

/**
 * Look for a program on PATH.
 * @param {string[]} names The names that the program may have.
 * @returns {string | undefined} The path of the first that is found.
 */
function findProgram(...names) {
  const folders = (process.env.PATH ?? "").split(delimiter);
  return folders.flatMap((folder) => names.map((name) => join(folder, name))).find(existsSync);
}

/**
 * Build the page into a temporary folder, and serve it on a free port.
 * @param {string} [model] The path of the model that the page starts with.
 * @returns The server, the page's URL, the folder, and `close`, which stops the server and deletes the folder.
 */
export async function servePage(model = MODEL) {
  const folder = await mkdtemp(join(tmpdir(), "kerasner-page-"));
  await build(folder, model);
  const { server, address } = await serve(folder, 0);
  server.unref(); // If a browser then fails to start, the process still ends.
  const close = async () => {
    server.close();
    await rm(folder, { recursive: true });
  };
  return { server, address, folder, close };
}

/**
 * Serve the page, and start Chromium.
 * @param {string} [model] The path of the model that the page starts with.
 * @returns What `servePage` returns, and the browser, which `close` also closes.
 * @throws {Error} If Chromium is not installed.
 */
export async function start(model = MODEL) {
  if (!CHROMIUM) throw new Error("Chromium is not on PATH. Install it, or name it in $CHROMIUM.");
  const site = await servePage(model);
  const browser = await chromium.launch({
    executablePath: CHROMIUM,
    args: ["--disable-gpu", "--disable-quic"],
  });
  const close = async () => {
    await browser.close();
    await site.close();
  };
  return { ...site, browser, close };
}

/**
 * Wait until the page shows the results for its current inputs.
 * @param {import("playwright-core").Page} page
 */
export async function settled(page) {
  await page.locator("#status", { hasText: /entit/ }).waitFor({ timeout: 300_000 });
}
