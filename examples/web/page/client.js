// Sends the page's requests to the worker that runs the model, and turns its replies into promises.

/**
 * @typedef {import("./worker.js").Reply} Reply
 * @typedef {import("./worker.js").TaggedPiece} TaggedPiece
 * @typedef {import("../tagger/index.js").Entity} Entity
 */

/** @type {Worker | undefined} The first request starts it. */
let worker;
/** @type {Map<number, (reply: Reply) => void>} The handler of each unfinished request, by the request's id. */
const handlers = new Map();
let lastId = 0;

/**
 * Load a model, which then tags all later texts. If loading fails, the previous model stays in use.
 * @param {File | null} file A model file, or null for the model that the page was built with.
 * @returns {Promise<string[]>} The model's entity types.
 */
export async function useModel(file) {
  return (await send({ kind: "load", file })).labels ?? [];
}

/**
 * Find the entities of several texts. Any later request interrupts this one, whose result is then incomplete.
 * @param {string[]} texts
 * @param {number} recall The model's recall setting: above 0 it finds more entities, and below 0 fewer.
 * @param {(fraction: number) => void} onProgress Receives the fraction of all the text that has been tagged.
 * @returns {Promise<Entity[][]>} The entities of each text, in order.
 */
export async function tagAll(texts, recall, onProgress) {
  /** @type {Entity[][][]} */
  const piecesOfEachText = texts.map(() => []);
  const starts = [0];
  for (const text of texts) starts.push(starts[starts.length - 1] + text.length);
  await send({ kind: "tag", texts, recall }, ({ textIndex, done, entities }) => {
    piecesOfEachText[textIndex].push(entities);
    onProgress((starts[textIndex] + done) / starts[texts.length]);
  });
  return piecesOfEachText.map((pieces) => pieces.flat());
}

/**
 * Redact several texts and their files' names. Any later request interrupts this one, which then has no result.
 * @param {import("./reading.js").Source[]} sources
 * @param {string} key The key to extend, serialised.
 * @returns {Promise<import("./worker.js").Redacted | undefined>}
 */
export async function redactAll(sources, key) {
  return (await send({ kind: "redact", sources, key })).redacted;
}

/**
 * End the worker and fail its unfinished requests. The next request starts a new worker, which is the only way
 * to try again after onnxruntime has failed to start.
 */
export function stopWorker() {
  worker?.terminate();
  worker = undefined;
  for (const [id, handler] of handlers) handler({ id, error: "The tagger stopped. Reload the page." });
}

/**
 * Send one request to the worker.
 * @param {import("./worker.js").Request} request
 * @param {(piece: TaggedPiece) => void} [onPiece] Receives each partial result.
 * @returns {Promise<Reply>} The request's last reply. It is rejected with a message that is fit to show.
 */
function send(request, onPiece) {
  const id = ++lastId;
  return new Promise((resolve, reject) => {
    if (!worker) {
      worker = new Worker(new URL("worker.js", import.meta.url), { type: "module" });
      worker.addEventListener("message", ({ data }) => handlers.get(data.id)?.(data));
      worker.addEventListener("error", stopWorker);
    }
    handlers.set(id, (reply) => {
      if (reply.piece) return onPiece?.(reply.piece);
      handlers.delete(id);
      if (reply.error) reject(new Error(reply.error));
      else resolve(reply);
    });
    worker.postMessage({ ...request, id });
  });
}
