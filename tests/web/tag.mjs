// node tag.mjs MODEL.onnx CASES.json: prints the tags that WebAssembly gives for each case's tensors.
import { readFileSync } from "node:fs";
import * as ort from "onnxruntime-web";

ort.env.wasm.numThreads = 1;
const [model, cases] = process.argv.slice(2).map((path) => readFileSync(path));
const session = await ort.InferenceSession.create(model, { executionProviders: ["wasm"] });
const wordSize = session.inputMetadata.find((input) => input.name === "known").shape[1];
const shape = (value) => (Array.isArray(value) ? [value.length, ...shape(value[0])] : []);

const results = [];
for (const { inputs } of JSON.parse(cases)) {
  const [batch, steps] = shape(inputs.tokens);
  const feeds = {
    known: new ort.Tensor("float32", [], [0, wordSize]),
    matches: new ort.Tensor("int32", [], [batch, steps, 0]),
  };
  for (const [name, value] of Object.entries(inputs)) {
    feeds[name] = new ort.Tensor("int32", value.flat(), shape(value));
  }
  const { tags } = await session.run(feeds);
  results.push(inputs.lengths.map((length, row) => [...tags.data.slice(row * steps, row * steps + length)]));
}
console.log(JSON.stringify(results));
