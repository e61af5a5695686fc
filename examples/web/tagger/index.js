// Loads a kerasner model and finds the named entities in a text, in a browser or in Node.

import { check, ModelError, withInputsRequired } from "./model-file.js";
import { pieces, utf8 } from "./pieces.js";
import { env, InferenceSession, Tensor } from "./runtime.js";

export { Key } from "./redaction/key.js";
export { Redactor } from "./redaction/redactor.js";
export { ModelError };

/**
 * @typedef {object} Entity Offsets count UTF-16 units, so `text.slice(start, end)` is the entity's text.
 * @property {number} start The offset of the entity's first character.
 * @property {number} end The offset after its last character.
 * @property {string} label Its type, such as "PER".
 * @property {string} text
 * @property {number} score The model's probability that exactly this span is an entity of this type.
 *
 * @typedef {object} Settings
 * @property {number} [recall] From -20 to 20. Above 0, the model finds more entities, and more false ones.
 *   Below 0, it finds fewer. The default is 0.
 * @property {string[]} [types] The types to report. The default is all, or for `pii` those that it hides by default.
 */

/**
 * Load a model from its bytes, or from a path in Node, or from a URL in a browser.
 * @param {Uint8Array | ArrayBuffer | string | URL} model
 * @returns {Promise<Tagger>}
 * @throws {ModelError} If the file is damaged, of another format or not a tagger, or the server refuses it.
 */
export async function load(model) {
  const file = new Uint8Array(typeof model === "string" || model instanceof URL ? await read(model) : model);
  check(file);
  env.wasm.numThreads ??= 1; // The graph's operations are too small to share between threads.
  const { copy, hidden } = withInputsRequired(file);
  const session = await InferenceSession.create(copy, {
    graphOptimizationLevel: "basic",
    enableMemPattern: false, // It would keep a memory plan for every length of text.
    logSeverityLevel: 3,
  });
  const { labels } = await session.run(feeds(new Uint8Array(), 0, hidden), ["labels"]);
  return new Tagger(session, /** @type {string[]} */ (labels.data), hidden);
}

/** A loaded model, which finds entities in texts. Create one with `load`. */
export class Tagger {
  #session;
  #hidden;

  /**
   * @param {InferenceSession} session The model's onnxruntime session.
   * @param {string[]} labels The model's entity types.
   * @param {Float32Array} [hidden] For a model that is told which types to hide, the default: 1 or 0 for each type.
   */
  constructor(session, labels, hidden) {
    this.#hidden = hidden;
    this.#session = session;
    /** The types that the model finds. */
    this.labels = labels;
  }

  /**
   * Find the entities in a text of any length, in order.
   * @param {string} text
   * @param {Settings} [settings]
   * @returns {Promise<Entity[]>}
   * @throws {TypeError | RangeError} If the text is not a string, or `recall` is out of range.
   */
  async tag(text, settings) {
    const found = [];
    for await (const { entities } of this.tagPieces(text, settings)) found.push(entities);
    return found.flat();
  }

  /**
   * Tag a text in pieces of up to 32 KB, so that the caller can show progress or stop early.
   * @param {string} text
   * @param {Settings} [settings]
   * @returns {AsyncGenerator<{entities: Entity[], done: number}>} Each piece's entities, with offsets in the whole
   *   text, and the number of UTF-16 units that have been tagged so far.
   * @throws {TypeError | RangeError} If the text is not a string, or `recall` is out of range.
   */
  async *tagPieces(text, settings = {}) {
    this.#check(text, settings);
    for (const { bytes, start, end } of pieces(text)) {
      yield { entities: await this.#run(text, bytes, start, settings), done: end };
    }
  }

  /**
   * Tag a text in one run of the model, for callers that cut long texts themselves, into parts of about 32 KB.
   * @param {string} text
   * @param {Settings} [settings]
   * @returns {Promise<Entity[]>}
   */
  async tagWhole(text, settings = {}) {
    this.#check(text, settings);
    return this.#run(text, utf8(text), 0, settings);
  }

  /**
   * @param {string} text
   * @param {Settings} settings
   */
  #check(text, { recall = 0, types = [] }) {
    if (typeof text !== "string") throw new TypeError(`a text must be a string, not ${typeof text}`);
    if (!Number.isFinite(recall) || Math.abs(recall) > 20) {
      throw new RangeError(`recall must be a number from -20 to 20, not ${recall}`);
    }
    const unknown = types.find((type) => !this.labels.includes(type));
    if (unknown) throw new RangeError(`the model has no type ${unknown}; it has ${this.labels.join(", ")}`);
  }

  /**
   * Run the model on one piece of a text.
   * @param {string} text
   * @param {Uint8Array} bytes The piece in UTF-8.
   * @param {number} offset Where the piece starts in the text.
   * @param {Settings} settings
   * @returns {Promise<Entity[]>}
   */
  async #run(text, bytes, offset, { recall = 0, types }) {
    const hidden = types
      ? this.#hidden?.map((_, type) => Number(types.includes(this.labels[type])))
      : this.#hidden;
    const outputs = await this.#session.run(feeds(bytes, recall, hidden), ["utf16", "types", "scores"]);
    const entities = Array.from(/** @type {Int32Array} */ (outputs.types.data), (type, row) => {
      const start = offset + Number(outputs.utf16.data[2 * row]);
      const end = offset + Number(outputs.utf16.data[2 * row + 1]);
      const score = Number(outputs.scores.data[row]);
      return { start, end, label: this.labels[type], text: text.slice(start, end), score };
    });
    return types ? entities.filter(({ label }) => types.includes(label)) : entities;
  }

  /**
   * Free the model's memory, which the garbage collector cannot reach. The tagger cannot be used afterwards.
   * @returns {Promise<void>}
   */
  release() {
    return this.#session.release();
  }
}

/**
 * Build the inputs for one run of the model.
 * @param {Uint8Array} bytes A text in UTF-8.
 * @param {number} recall
 * @param {Float32Array} [hidden] 1 for each type to hide, if the model has that input.
 * @returns {InferenceSession.FeedsType} The tensors by input name.
 */
function feeds(bytes, recall, hidden) {
  const common = { text: new Tensor("uint8", bytes), recall: new Tensor("float32", [recall], []) };
  return hidden ? { ...common, hidden: new Tensor("float32", hidden) } : common;
}

/**
 * Read a file in Node, or download it in a browser.
 * @param {string | URL} place A path or a URL.
 * @returns {Promise<Uint8Array | ArrayBuffer>}
 * @throws {ModelError} If the server answers with an error.
 */
async function read(place) {
  const files = globalThis.process?.getBuiltinModule?.("node:fs/promises");
  if (files) return files.readFile(place);
  const response = await fetch(place);
  if (!response.ok) throw new ModelError(`${place} could not be fetched: status ${response.status}.`);
  return response.arrayBuffer();
}
