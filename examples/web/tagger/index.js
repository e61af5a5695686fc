// The package in WebAssembly, which runs in a browser and in Node alike.

import * as webAssembly from "./runtime.js";
import { openSession } from "./session.js";
import { Tagger } from "./tagger.js";

export { ModelError } from "./model-file.js";
export { Key } from "./redaction/key.js";
export { Redactor } from "./redaction/redactor.js";
export { Tagger };

/**
 * @typedef {import("./tagger.js").Entity} Entity
 * @typedef {import("./tagger.js").Settings} Settings
 */

/**
 * Load a model.
 * @param {Uint8Array | ArrayBuffer | string | URL} [model] "en", which is the default, or "pii" for a packaged model.
 *   Otherwise a model's bytes, or its path in Node, or its URL in a browser.
 * @returns {Promise<Tagger>}
 * @throws {ModelError} If the file is damaged, of another format or not a tagger, or the server refuses it.
 */
export async function load(model = "en") {
  return new Tagger(await openSession(model, webAssembly, "wasm"));
}
