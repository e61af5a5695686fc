// Finds the named entities in texts. The model's graph does the work: this packs texts into calls, and unpacks results.

import { inGroups, joined, pieces, whole } from "./pieces.js";

/**
 * @typedef {object} Entity Offsets count UTF-16 units, so `text.slice(start, end)` is the entity's text.
 * @property {number} start The offset of the entity's first character.
 * @property {number} end The offset after its last character.
 * @property {string} label Its type, such as "PER".
 * @property {string} text
 * @property {number} score The model's probability that exactly this span is an entity of this type.
 */

/**
 * @typedef {object} Settings
 * @property {number} [recall] From -20 to 20. Above 0, the model finds more entities, and more false ones.
 *   Below 0, it finds fewer. The default is 0.
 * @property {string[]} [types] The types to report. The default is all, or for `pii` those that it hides by default.
 */

/**
 * @typedef {object} Call The inputs for one run of a model.
 * @property {Uint8Array} bytes One or more documents in UTF-8, joined by form feeds.
 * @property {number[]} documents The code point at which each document starts.
 * @property {number} recall
 * @property {Float32Array} [hidden] 1 for each wanted type, and 0 for the others. Only a model for redaction reads it.
 */

/**
 * @typedef {object} Session A model that is loaded into onnxruntime.
 * @property {"native" | "wasm"} runtime
 * @property {string[]} labels
 * @property {(call: Call) => Promise<{edges: Int32Array, types: Int32Array, scores: Float32Array}>} run Finds entities.
 *   `edges` holds the start and the end of each in turn, in UTF-16 units.
 * @property {() => Promise<void>} release
 */

/** A loaded model, which finds entities in texts. Create one with `load`. */
export class Tagger {
  #session;

  /** @param {Session} session */
  constructor(session) {
    this.#session = session;
    /** The types that the model finds. */
    this.labels = session.labels;
    /** What runs the model: "native" for onnxruntime-node, or "wasm" for WebAssembly. */
    this.runtime = session.runtime;
  }

  /**
   * Find the entities in a text of any length, in order.
   * @param {string} text
   * @param {Settings} [settings]
   * @returns {Promise<Entity[]>}
   * @throws {TypeError | RangeError} If the text is not a string, or a setting is invalid.
   */
  async tag(text, settings = {}) {
    this.#check(settings);
    const found = [];
    for (const group of inGroups([text])) found.push(...(await this.#run(group, settings)));
    return found.flat();
  }

  /**
   * Find the entities in many texts. For short texts this is several times as fast as `tag`, with the same results.
   * Texts are read a little ahead, so that several share one run of the model. If `texts` throws an error, the results
   * of all the earlier texts are yielded first.
   * @param {Iterable<string>} texts Each is a separate document. The iterable may be endless.
   * @param {Settings} [settings]
   * @returns {AsyncGenerator<Entity[]>} The entities of each text, in order.
   * @throws {TypeError | RangeError} If `texts` is one string, an item is not a string, or a setting is invalid.
   */
  async *tagMany(texts, settings = {}) {
    if (typeof texts === "string") throw new TypeError("tagMany takes several texts; use tag for one");
    this.#check(settings);
    /** @type {Entity[][]} */
    let gathered = [];
    for (const group of inGroups(texts)) {
      for (const [index, entities] of (await this.#run(group, settings)).entries()) {
        gathered.push(entities);
        if (group[index].end < group[index].text.length) continue;
        yield gathered.length > 1 ? gathered.flat() : entities;
        gathered = [];
      }
    }
  }

  /**
   * Tag a text in pieces of up to 32 KB, so that the caller can show progress or stop early.
   * @param {string} text
   * @param {Settings} [settings]
   * @returns {AsyncGenerator<{entities: Entity[], done: number}>} Each piece's entities, with offsets in the whole
   *   text, and the number of UTF-16 units that have been tagged so far.
   * @throws {TypeError | RangeError} If the text is not a string, or a setting is invalid.
   */
  async *tagPieces(text, settings = {}) {
    this.#check(settings);
    for (const piece of pieces(text)) {
      yield { entities: (await this.#run([piece], settings))[0], done: piece.end };
    }
  }

  /**
   * Tag a text in one run of the model, for callers that cut long texts themselves, into parts of about 32 KB.
   * @param {string} text
   * @param {Settings} [settings]
   * @returns {Promise<Entity[]>}
   * @throws {TypeError | RangeError} If the text is not a string, or a setting is invalid.
   */
  async tagWhole(text, settings = {}) {
    this.#check(settings);
    return (await this.#run([whole(text)], settings))[0];
  }

  /**
   * Free the model's memory, which the garbage collector cannot reach. The tagger cannot be used afterwards.
   * @returns {Promise<void>}
   */
  release() {
    return this.#session.release();
  }

  /** @param {Settings} settings */
  #check({ recall = 0, types = [] }) {
    if (!Number.isFinite(recall) || Math.abs(recall) > 20) {
      throw new RangeError(`recall must be a number from -20 to 20, not ${recall}`);
    }
    const unknown = types.find((type) => !this.labels.includes(type));
    if (unknown) throw new RangeError(`the model has no type ${unknown}; it has ${this.labels.join(", ")}`);
  }

  /**
   * Run the model once, on a group of pieces.
   * @param {import("./pieces.js").Piece[]} group
   * @param {Settings} settings
   * @returns {Promise<Entity[][]>} The entities of each piece, with offsets in that piece's whole text.
   */
  async #run(group, { recall = 0, types: wanted }) {
    const hidden = wanted && Float32Array.from(this.labels, (label) => Number(wanted.includes(label)));
    const { edges, types, scores } = await this.#session.run({ ...joined(group), recall, hidden });
    let [row, origin] = [0, 0];
    return group.map((piece) => {
      const shift = piece.start - origin;
      origin += piece.end - piece.start + 1;
      const entities = [];
      for (; row < types.length && edges[2 * row] < origin; row++) {
        if (hidden && !hidden[types[row]]) continue;
        const [start, end] = [edges[2 * row] + shift, edges[2 * row + 1] + shift];
        const label = this.labels[types[row]];
        entities.push({ start, end, label, text: piece.text.slice(start, end), score: scores[row] });
      }
      return entities;
    });
  }
}
