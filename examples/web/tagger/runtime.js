// onnxruntime in WebAssembly. package.json says which of its builds that is, and the page's build puts its own here.
export { env, InferenceSession, Tensor } from "#webassembly";
