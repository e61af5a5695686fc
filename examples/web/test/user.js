// Does on the page what a user does, and reads what a user sees.

import { readFile } from "node:fs/promises";
import { settled } from "./browser.js";

/** @typedef {[name: string, content: string | Buffer]} NamedContent */

/** A user of one open page. */
export class User {
  /** @param {import("playwright-core").Page} page Its context must allow writing to the clipboard. */
  constructor(page) {
    this.page = page;
  }

  /** @returns {Promise<string[]>} The text of each highlighted entity. */
  highlighted() {
    return this.page.locator("mark").allTextContents();
  }

  /** @returns {Promise<string>} The status line, such as "2 entities". */
  status() {
    return this.page.locator("#status").innerText();
  }

  /**
   * @param {RegExp} hasText
   * @returns {import("playwright-core").Locator} The visible error message that matches.
   */
  message(hasText) {
    return this.page.locator(".message:visible", { hasText });
  }

  /**
   * Give a text box or a slider a value, and wait for the results.
   * @param {string} selector
   * @param {string} value
   */
  async fill(selector, value) {
    await this.page.fill(selector, value);
    await settled(this.page);
  }

  /**
   * Paste through the real clipboard, wherever the focus is. This does not wait for the results.
   * @param {string} text
   */
  async paste(text) {
    await this.page.evaluate((copied) => navigator.clipboard.writeText(copied), text);
    await this.page.keyboard.press("ControlOrMeta+V");
  }

  /**
   * Choose files in a file picker. This does not wait for the results.
   * @param {"files" | "model"} picker
   * @param {NamedContent[]} files
   */
  async pick(picker, ...files) {
    await this.page.setInputFiles(
      `#${picker}-input`,
      files.map(([name, content]) => ({ name, mimeType: "", buffer: Buffer.from(content) })),
    );
  }

  /**
   * Open text files, and wait for the results.
   * @param {NamedContent[]} files
   */
  async open(...files) {
    await this.pick("files", ...files);
    await settled(this.page);
  }

  /**
   * Drag files or folders from the disk onto the page. This does not wait for the results.
   * @param {string[]} paths
   */
  async drop(...paths) {
    const session = await this.page.context().newCDPSession(this.page);
    const data = { items: [], files: paths, dragOperationsMask: 1 };
    for (const type of /** @type {const} */ (["dragEnter", "dragOver", "drop"])) {
      await session.send("Input.dispatchDragEvent", { type, x: 50, y: 20, data });
    }
    await session.detach();
  }

  /**
   * Press one of the buttons that save.
   * @param {"JSON Lines" | "CSV" | "the copy" | "the key"} format
   * @returns {Promise<string>} The content of the saved file.
   */
  async save(format) {
    const [download] = await Promise.all([
      this.page.waitForEvent("download"),
      this.page.getByRole("button", { name: `Save ${format}` }).click(),
    ]);
    return readFile(await download.path(), "utf8");
  }

  /** @returns {Promise<import("../page/formats.js").Tagged[]>} The documents that "Save JSON Lines" writes. */
  async savedDocuments() {
    const lines = (await this.save("JSON Lines")).trimEnd().split("\n");
    return lines.map((line) => ({ name: JSON.parse(line).file, ...JSON.parse(line) }));
  }

  /**
   * @param {string} selector
   * @returns {Promise<DOMRect>} Where the first matching element is, relative to the window.
   */
  rectangle(selector) {
    return this.page
      .locator(selector)
      .first()
      .evaluate((element) => element.getBoundingClientRect().toJSON());
  }
}
