// Runs a model's graph in either build of onnxruntime. docs/model-file.md lists the graph's inputs and outputs.

import { check, ModelError, requireInputs } from "./model-file.js";

/** Passes of onnxruntime that find nothing to do in our graphs, and only add to the loading time. */
const SKIPPED_OPTIMISERS = [
  "CommonSubexpressionElimination",
  "ConstantSharing",
  "DoubleQDQPairsRemover",
  "LayerNormFusionL1",
  "Level1_RuleBasedTransformer",
  "MatMulAddFusion",
  "ReshapeFusion",
  "SliceConcatToSpaceToDepthFusion",
  "TransposeOptimizer",
];

/**
 * Check a model and load it into onnxruntime, with the settings that Python's `Session` uses.
 * @param {Uint8Array | ArrayBuffer | string | URL} model As `load` takes it.
 * @param {typeof import("./runtime.js")} library onnxruntime-web or onnxruntime-node, which have one interface.
 * @param {"native" | "wasm"} runtime Which of the two it is.
 * @returns {Promise<import("./tagger.js").Session>}
 * @throws {ModelError} If the model cannot be used.
 */
export async function openSession(model, { env, InferenceSession, Tensor }, runtime) {
  const file = await ownBytes(model);
  check(file);
  const defaultHidden = requireInputs(file);
  if (runtime === "wasm") env.wasm.numThreads ??= 1;
  const session = await InferenceSession.create(file, {
    intraOpNumThreads: 1, // The graph's operations are too small to share between threads.
    interOpNumThreads: 1,
    graphOptimizationLevel: "basic",
    enableMemPattern: false, // It would keep a memory plan for every length of text.
    enableCpuMemArena: false,
    logSeverityLevel: 3,
    extra: {
      session: { disable_quant_qdq: "1" }, // That pass would quantise some values several times.
      optimization: { disable_specified_optimizers: SKIPPED_OPTIMISERS.join(";") },
    },
  });
  const noTokens = { tokens: new Tensor("int64", [], [0, 2]), sentences: new Tensor("int64", [], [0]) };

  /** @param {import("./tagger.js").Call} call */
  const feeds = ({ bytes, documents, recall, hidden = defaultHidden }) => ({
    ...noTokens,
    text: new Tensor("uint8", bytes),
    documents: new Tensor("int64", BigInt64Array.from(documents, BigInt)),
    recall: new Tensor("float32", [recall], []),
    ...(defaultHidden && hidden && { hidden: new Tensor("float32", hidden) }),
  });
  const { labels } = await session.run(feeds({ bytes: new Uint8Array(), documents: [], recall: 0 }), [
    "labels",
  ]);
  return {
    runtime,
    labels: /** @type {string[]} */ (labels.data),
    async run(call) {
      const { utf16, types, scores } = await session.run(feeds(call), ["utf16", "types", "scores"]);
      return {
        edges: /** @type {Int32Array} */ (utf16.data),
        types: /** @type {Int32Array} */ (types.data),
        scores: /** @type {Float32Array} */ (scores.data),
      };
    },
    release: () => session.release(),
  };
}

/**
 * Read a model's file in Node, or download it in a browser, or copy the caller's bytes.
 * @param {Uint8Array | ArrayBuffer | string | URL} model
 * @returns {Promise<Uint8Array>} Bytes that nobody else holds, so that they may be changed.
 * @throws {ModelError} If the server answers with an error.
 */
async function ownBytes(model) {
  // A bundler copies a file into the app only where it sees exactly this form of expression.
  if (model === "en") return ownBytes(new URL("../models/en.onnx", import.meta.url));
  if (model === "pii") return ownBytes(new URL("../models/pii.onnx", import.meta.url));
  if (typeof model !== "string" && !(model instanceof URL)) {
    return new Uint8Array(model instanceof Uint8Array ? model : new Uint8Array(model));
  }
  const files = globalThis.process?.getBuiltinModule?.("node:fs/promises");
  if (files) return files.readFile(model);
  const response = await fetch(model);
  if (!response.ok) throw new ModelError(`${model} could not be fetched: status ${response.status}.`);
  return new Uint8Array(await response.arrayBuffer());
}
