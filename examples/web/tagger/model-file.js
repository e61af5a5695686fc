// Checks a model file before onnxruntime sees it. Only the few protobuf fields that are needed are read.

// Field numbers in onnx.proto, and the protobuf wire types of integers and of length-delimited values.
const [GRAPH, METADATA, INITIALIZER, INPUT, INPUT_NAME] = [7, 14, 5, 11, 1];
const [TENSOR_NAME, RAW_DATA, KEY, VALUE] = [8, 9, 1, 2];
const [VARINT, SIZED] = [0, 2];
/** The size in bytes of the metadata entry that ends the file. It holds the checksum of all that precedes it. */
const CHECKSUM_ENTRY = 31;
const NO_MODEL =
  "This is not a kerasner model, or it is cut short. Use the model.onnx that `kerasner train` writes.";
const decoder = new TextDecoder();
const zlib = globalThis.process?.getBuiltinModule?.("node:zlib");

/** A file that cannot be used. The message says what to do. */
export class ModelError extends Error {
  name = "ModelError";
}

/**
 * Check that a file is an undamaged tagger of format 2.
 * @param {Uint8Array} file
 * @throws {ModelError} If it is not.
 */
export function check(file) {
  const metadata = metadataOf(file);
  const [format, checksum] = [metadata.get("kerasner.format"), metadata.get("kerasner.checksum")];
  const isSound = checksum === crc32(file.subarray(0, -CHECKSUM_ENTRY));
  if (!isSound && (checksum !== undefined || format === "2")) {
    throw new ModelError("This model is damaged: its checksum does not match. Copy it again.");
  }
  if (format === undefined) throw new ModelError(NO_MODEL);
  if (format === "1") {
    throw new ModelError(
      "This model is of format 1. Upgrade it with `kerasner export OLD.onnx --output NEW.onnx`.",
    );
  }
  if (format !== "2") {
    throw new ModelError("This model is of a newer format than 2. Upgrade the kerasner package.");
  }
  if (JSON.parse(metadata.get("kerasner.about") ?? "{}").kind !== "tagger") {
    throw new ModelError("This model is not a tagger. Use the model.onnx that `kerasner train` writes.");
  }
}

/**
 * Make all of a model's inputs required, because neither onnxruntime-node nor onnxruntime-web can feed an optional one.
 * An input is optional when an initializer has its name, so that initializer gets another name of the same length.
 * A file from `kerasner export --required-inputs` has no such initializers, and lists the defaults in its metadata.
 * @param {Uint8Array} file It is changed in place.
 * @returns {Float32Array | undefined} The default of `hidden`, if the model has that input.
 */
export function requireInputs(file) {
  const [graph] = fields(file, GRAPH);
  const inputs = fields(graph, INPUT).map((input) => textOf(input, INPUT_NAME));
  const listed = JSON.parse(metadataOf(file).get("kerasner.defaults") ?? "{}");
  let hidden = listed.hidden && Float32Array.from(listed.hidden.values);
  for (const tensor of fields(graph, INITIALIZER)) {
    const name = textOf(tensor, TENSOR_NAME);
    if (inputs.includes(name)) fields(tensor, TENSOR_NAME)[0][0] = "~".charCodeAt(0);
    if (name === "hidden") hidden = new Float32Array(new Uint8Array(fields(tensor, RAW_DATA)[0]).buffer);
  }
  return hidden;
}

/**
 * Read a file's metadata.
 * @param {Uint8Array} file
 * @returns {Map<string, string>}
 */
function metadataOf(file) {
  return new Map(fields(file, METADATA).map((entry) => [textOf(entry, KEY), textOf(entry, VALUE)]));
}

/**
 * Find the length-delimited fields of a protobuf message that have a given field number.
 * @param {Uint8Array} message
 * @param {number} number
 * @returns {Uint8Array[]} Each field's value, as a view that shares the message's memory.
 * @throws {ModelError} If the message is malformed or cut short.
 */
function fields(message, number) {
  const found = [];
  let at = 0;
  const varint = () => {
    for (let value = 0, scale = 1; at < message.length && scale < 2 ** 70; scale *= 128) {
      value += (message[at] & 127) * scale;
      if (message[at++] < 128) return value;
    }
    throw new ModelError(NO_MODEL);
  };
  while (at < message.length) {
    const [tag, size] = [varint(), varint()];
    if (tag >= 8 && tag % 8 === VARINT) continue;
    if (tag % 8 !== SIZED || at + size > message.length) throw new ModelError(NO_MODEL);
    if (tag === number * 8 + SIZED) found.push(message.subarray(at, at + size));
    at += size;
  }
  return found;
}

/**
 * Read a string field of a protobuf message.
 * @param {Uint8Array} message
 * @param {number} number
 * @returns {string} The field's value, or "" if the message has no such field.
 */
function textOf(message, number) {
  return decoder.decode(fields(message, number)[0]);
}

/**
 * Compute the CRC-32 checksum that zlib computes, which browsers do not provide.
 * @param {Uint8Array} bytes
 * @returns {string} Eight hexadecimal digits.
 */
export function crc32(bytes) {
  if (zlib && bytes.length) return zlib.crc32(bytes).toString(16).padStart(8, "0");
  const table = Int32Array.from({ length: 256 }, (_, byte) => {
    let value = byte;
    for (let bit = 0; bit < 8; bit++) value = (value >>> 1) ^ (value & 1 ? 0xedb88320 : 0);
    return value;
  });
  let sum = -1;
  for (let at = 0; at < bytes.length; at++) sum = (sum >>> 8) ^ table[(sum ^ bytes[at]) & 255];
  return (~sum >>> 0).toString(16).padStart(8, "0");
}
