// Checks a model file before onnxruntime sees it. Only the few protobuf fields that are needed are read.

// Field numbers in onnx.proto, and the protobuf wire types of integers and of length-delimited values.
const [GRAPH, METADATA, INITIALIZER, TENSOR_NAME, RAW_DATA, KEY, VALUE] = [7, 14, 5, 8, 9, 1, 2];
const [VARINT, SIZED] = [0, 2];
/** The size in bytes of the metadata entry that ends the file. It holds the checksum of all that precedes it. */
const CHECKSUM_ENTRY = 31;
const NO_MODEL =
  "This is not a kerasner model, or it is cut short. Use the model.onnx that `kerasner train` writes.";
const decoder = new TextDecoder();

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
  const metadata = new Map(fields(file, METADATA).map((entry) => [textOf(entry, KEY), textOf(entry, VALUE)]));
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
    throw new ModelError(
      "This model is of a newer format than 2. Use the examples of the kerasner that made it.",
    );
  }
  if (JSON.parse(metadata.get("kerasner.about") ?? "{}").kind !== "tagger") {
    throw new ModelError("This model is not a tagger. Use the model.onnx that `kerasner train` writes.");
  }
}

/**
 * Make `recall` and, if the model has it, `hidden` required inputs, because onnxruntime-web cannot feed optional ones.
 * An input is optional when an initializer has its name, so that initializer gets another name of the same length.
 * @param {Uint8Array} file
 * @returns {{copy: Uint8Array, hidden?: Float32Array}} A changed copy of the file, and the default of `hidden`.
 */
export function withInputsRequired(file) {
  const copy = new Uint8Array(file);
  let hidden;
  for (const tensor of fields(fields(copy, GRAPH)[0], INITIALIZER)) {
    const name = textOf(tensor, TENSOR_NAME);
    if (name === "recall" || name === "hidden") fields(tensor, TENSOR_NAME)[0][0] = "~".charCodeAt(0);
    if (name === "hidden") hidden = new Float32Array(fields(tensor, RAW_DATA)[0].slice().buffer);
  }
  return { copy, hidden };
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
  const table = Int32Array.from({ length: 256 }, (_, byte) => {
    let value = byte;
    for (let bit = 0; bit < 8; bit++) value = (value >>> 1) ^ (value & 1 ? 0xedb88320 : 0);
    return value;
  });
  let sum = -1;
  for (let at = 0; at < bytes.length; at++) sum = (sum >>> 8) ^ table[(sum ^ bytes[at]) & 255];
  return (~sum >>> 0).toString(16).padStart(8, "0");
}
