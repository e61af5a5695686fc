// The package in Node, where it runs on onnxruntime-node if that is installed, and otherwise in WebAssembly.

import { createRequire } from "node:module";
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

const require = createRequire(import.meta.url);

/**
 * Load a model.
 * @param {Uint8Array | ArrayBuffer | string | URL} [model] "en", which is the default, or "pii" for a packaged model.
 *   Otherwise a model's bytes or its path.
 * @returns {Promise<Tagger>}
 * @throws {ModelError} If the file is damaged, of another format or not a tagger.
 */
export async function load(model = "en") {
  if (!isNativeInstalled()) return new Tagger(await openSession(model, await import("./runtime.js"), "wasm"));
  process.env.ORT_DISABLE_TELEMETRY ??= "1"; // onnxruntime reads this when its library loads.
  return new Tagger(await openSession(model, require("onnxruntime-node"), "native"));
}

/** Look for onnxruntime-node without loading it, so that a broken install is reported instead of passed over. */
function isNativeInstalled() {
  try {
    return Boolean(require.resolve("onnxruntime-node"));
  } catch {
    return false;
  }
}
