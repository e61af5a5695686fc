// Builds the page into a folder of static files, and serves such a folder on this machine.

import { cp, mkdir, readdir, readFile, writeFile } from "node:fs/promises";
import { createServer } from "node:http";
import { extname, join, relative, sep } from "node:path";
import { fileURLToPath } from "node:url";
import { check } from "./tagger/model-file.js";

const HERE = import.meta.dirname;
const WASM = "ort-wasm-simd-threaded.wasm";
const TYPES = new Map([
  [".html", "text/html; charset=utf-8"],
  [".css", "text/css"],
  [".js", "text/javascript"],
  [".wasm", "application/wasm"],
]);
/** A worker takes its policy from its own response, not from the page. */
const POLICY = "default-src 'self' data: 'wasm-unsafe-eval'";

/** The English model in this checkout. */
export const ENGLISH = join(HERE, "../../kerasner/runtime/en.onnx");
/** The model for redaction in this checkout. */
export const PII = join(HERE, "../../kerasner/runtime/pii.onnx");

/**
 * Write the page, the runtime and the models into a folder.
 * @param {string} folder It is created if it does not exist.
 * @param {string} model The path of the model that the page starts with.
 * @throws {Error} If the model cannot be read or is not a usable tagger.
 */
export async function build(folder, model) {
  const bytes = await readFile(model);
  check(bytes);
  const wasm = fileURLToPath(import.meta.resolve(`onnxruntime-web/${WASM}`));
  await mkdir(folder, { recursive: true });
  for (const part of ["page", "tagger"]) {
    const filter = (/** @type {string} */ path) => !/(\.html|node\.js)$/.test(path);
    await cp(join(HERE, part), join(folder, part), { recursive: true, filter });
  }
  await cp(join(HERE, "page/index.html"), join(folder, "index.html"));
  await cp(join(wasm, "../ort.wasm.bundle.min.mjs"), join(folder, "tagger/runtime.js"));
  await cp(wasm, join(folder, "tagger", WASM));
  await writeFile(join(folder, "model.onnx"), bytes);
  await cp(PII, join(folder, "pii.onnx"));
}

/**
 * Read every file in a folder and its subfolders.
 * @param {string} folder
 * @returns {Promise<Map<string, Buffer>>} Each file's content by its URL path, such as "/page/main.js".
 */
export async function contents(folder) {
  /** @type {Map<string, Buffer>} */
  const files = new Map();
  for (const entry of await readdir(folder, { recursive: true, withFileTypes: true })) {
    const path = join(entry.parentPath, entry.name);
    if (entry.isFile()) files.set(`/${relative(folder, path).replaceAll(sep, "/")}`, await readFile(path));
  }
  return files;
}

/**
 * Serve the files that a folder holds now, to this machine alone.
 * @param {string} folder
 * @param {number} port With 0, any free port is taken.
 * @returns {Promise<{server: import("node:http").Server, address: string}>} The running server and the page's URL.
 */
export async function serve(folder, port) {
  const files = await contents(folder);
  const server = createServer((request, response) => {
    const path = (request.url ?? "").split("?")[0].replace(/\/$/, "/index.html");
    response.writeHead(files.has(path) ? 200 : 404, {
      "content-type": TYPES.get(extname(path)) ?? "application/octet-stream",
      "content-security-policy": POLICY,
    });
    response.end(files.get(path));
  });
  await new Promise((resolve, reject) =>
    server.on("error", reject).listen(port, "127.0.0.1", () => resolve(0)),
  );
  const bound = /** @type {import("node:net").AddressInfo} */ (server.address());
  return { server, address: `http://127.0.0.1:${bound.port}/` };
}
