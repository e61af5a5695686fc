// Loads models and tags texts in a worker, so that the page stays responsive. It serves one request at a time.

import { load, ModelError } from "../tagger/index.js";

/**
 * @typedef {import("../tagger/index.js").Entity} Entity
 * @typedef {import("../tagger/index.js").Tagger} Tagger
 *
 * @typedef {{kind: "load", file: File | null} | {kind: "tag", texts: string[], recall: number}} Request
 *   A request to load null goes back to the built-in model.
 *
 * @typedef {object} TaggedPiece The result for about 32 KB of one text.
 * @property {number} textIndex Which of the request's texts the piece belongs to.
 * @property {number} done How many UTF-16 units of that text have been tagged so far.
 * @property {Entity[]} entities
 *
 * @typedef {{id: number, piece?: TaggedPiece, labels?: string[], error?: string}} Reply
 *   A reply that has no piece is the last one for its request.
 */

const FAILURES = {
  load: "This model could not be loaded. Export it again with `kerasner export`, or reload the page.",
  tag: "The model failed on this text, perhaps for lack of memory. Try a shorter text, or reload the page.",
};

/** @type {Tagger} */
let builtInTagger;
/** @type {Tagger} */
let tagger;
let newestId = 0;
let queue = Promise.resolve();

/** @param {Reply} message */
const reply = (message) => postMessage(message);

addEventListener("message", (/** @type {MessageEvent<Request & {id: number}>} */ { data }) => {
  const { id } = data;
  newestId = id;
  queue = queue
    .then(() => (data.kind === "load" ? switchModel(id, data.file) : tagTexts(id, data.texts, data.recall)))
    .catch((error) => {
      console.warn(error); // onnxruntime's own messages help a developer, but not the page's user.
      reply({ id, error: error instanceof ModelError ? error.message : FAILURES[data.kind] });
    });
});

/**
 * Load a model and reply with its types. The model in use stays until the new one has loaded, and the built-in
 * model is never released, so that it is downloaded only once.
 * @param {number} id The request's id.
 * @param {File | null} file A model file, or null for the built-in model.
 */
async function switchModel(id, file) {
  if (!file) builtInTagger ??= await load(new URL("../model.onnx", import.meta.url));
  const previous = tagger;
  tagger = file ? await load(await file.arrayBuffer()) : builtInTagger;
  if (previous !== builtInTagger) await previous?.release();
  reply({ id, labels: tagger.labels });
}

/**
 * Tag texts and reply after each piece. Stop early when a newer request has arrived.
 * @param {number} id The request's id.
 * @param {string[]} texts
 * @param {number} recall The model's recall setting.
 */
async function tagTexts(id, texts, recall) {
  for (const [textIndex, text] of texts.entries()) {
    for await (const piece of tagger.tagPieces(text, { recall })) {
      reply({ id, piece: { textIndex, ...piece } });
      await new Promise((resume) => setTimeout(resume)); // This lets a newer request arrive.
      if (id !== newestId) return reply({ id });
    }
  }
  reply({ id });
}
