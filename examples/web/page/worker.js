// Loads models, and tags and redacts texts, in a worker, so that the page stays responsive. It serves one request at a time.

import { Key, load, ModelError, Redactor } from "../tagger/index.js";

/**
 * @typedef {import("../tagger/index.js").Entity} Entity
 * @typedef {import("../tagger/index.js").Tagger} Tagger
 *
 * @typedef {import("./reading.js").Source} Source
 *
 * @typedef {{kind: "load", file: File | null} | {kind: "tag", texts: string[], recall: number}
 *   | {kind: "redact", sources: Source[], key: string}} Request
 *   A request to load null goes back to the built-in model.
 *
 * @typedef {object} TaggedPiece The result for about 32 KB of one text.
 * @property {number} textIndex Which of the request's texts the piece belongs to.
 * @property {number} done How many UTF-16 units of that text have been tagged so far.
 * @property {Entity[]} entities
 *
 * @typedef {object} Redacted The result of redacting some texts.
 * @property {Source[]} copies Their copies, with redacted names.
 * @property {string} key The extended key, serialised.
 * @property {number} hidden How many values were hidden in the texts.
 * @property {boolean} hasEncoded Whether encoded content was among them.
 *
 * @typedef {{id: number, piece?: TaggedPiece, labels?: string[], redacted?: Redacted, error?: string}} Reply
 *   A reply that has no piece is the last one for its request.
 */

const FAILURES = {
  load: "This model could not be loaded. Export it again with `kerasner export`, or reload the page.",
  tag: "The model failed on this text, perhaps for lack of memory. Try a shorter text, or reload the page.",
  redact:
    "The text could not be redacted. Check your connection, since the model for that is loaded on first use.",
};

/** @type {Tagger} */
let builtInTagger;
/** @type {Tagger} */
let tagger;
/** @type {Redactor | undefined} */
let redactor;
let newestId = 0;
let queue = Promise.resolve();

/** @param {Reply} message */
const reply = (message) => postMessage(message);

addEventListener("message", (/** @type {MessageEvent<Request & {id: number}>} */ { data }) => {
  const { id } = data;
  newestId = id;
  queue = queue
    .then(() => {
      if (data.kind === "redact") return redactTexts(id, data.sources, Key.parse(data.key));
      return data.kind === "load" ? switchModel(id, data.file) : tagTexts(id, data.texts, data.recall);
    })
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

/**
 * Redact texts with one key, and then the names of their files and folders. Stop early when a newer request has arrived.
 * @param {number} id The request's id.
 * @param {Source[]} sources
 * @param {Key} key
 */
async function redactTexts(id, sources, key) {
  redactor ??= new Redactor(await load(new URL("../pii.onnx", import.meta.url)));
  const copies = [];
  let [hidden, hasEncoded] = [0, false];
  for (const { name, text } of sources) {
    const result = await redactor.redact(text, { key, name });
    copies.push({ name, text: result.text });
    hidden += result.entities.length;
    hasEncoded ||= result.entities.some(({ label }) => label === "ENCODED");
    await new Promise((resume) => setTimeout(resume)); // This lets a newer request arrive.
    if (id !== newestId) return reply({ id });
  }
  /** @type {Map<string, string>} A folder keeps one name, although the key grows meanwhile. */
  const names = new Map();
  for (const name of new Set(sources.flatMap((source) => source.name.split("/")))) {
    names.set(name, await redactor.redactName(name, key));
  }
  for (const copy of copies) copy.name = copy.name.replace(/[^/]+/g, (name) => names.get(name) ?? "");
  reply({ id, redacted: { copies, key: key.serialize(), hidden, hasEncoded } });
}
