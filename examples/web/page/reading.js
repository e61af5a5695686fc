// Reads the user's files and folders, within the page's limits.

const MAX_TEXT_BYTES = 10e6;
const MAX_FILES = 500;
const MAX_MODEL_BYTES = 200e6;

/**
 * @typedef {object} Source A text to tag.
 * @property {string} name The path of its file, or "" for a text that was typed or pasted.
 * @property {string} text
 */

/**
 * Read text files, and every file inside folders. Input over the limits is refused before any of it is read.
 * @param {(File | FileSystemDirectoryEntry)[]} items
 * @returns {Promise<{sources: Source[], problems: string[]}>} The texts, and messages that name what was left out.
 * @throws {Error} If there are too many files, or they are too large in all.
 */
export async function readTexts(items) {
  const files = [];
  /** @type {Map<string, string[]>} The names of the items that were left out, by the reason. */
  const leftOut = new Map();
  const leaveOut = (/** @type {string} */ name, /** @type {string} */ reason) =>
    leftOut.set(reason, [...(leftOut.get(reason) ?? []), name]);

  for (const item of items) {
    const countBefore = files.length;
    for await (const file of item instanceof File ? [{ name: item.name, file: item }] : filesIn(item)) {
      checkFileCount(files.push(file));
    }
    if (files.length === countBefore) leaveOut(item.name, "Left out, because there is no file inside");
  }
  checkTextSize(files.reduce((sum, { file }) => sum + (file?.size ?? 0), 0));

  /** @type {Source[]} */
  const sources = [];
  for (const { name, file } of files) {
    const bytes = await file?.arrayBuffer().catch(() => null);
    const text = bytes ? decodeText(bytes) : null;
    if (text !== null) sources.push({ name, text });
    else if (bytes) leaveOut(name, "Left out, because the page reads only plain text in UTF-8 or UTF-16");
    else leaveOut(name, "Left out, because the browser could not open them");
  }
  return { sources, problems: [...leftOut].map(([reason, names]) => `${reason}: ${names.join(", ")}`) };
}

/**
 * Refuse more text than the page takes.
 * @param {number} size The size of the text in bytes.
 * @throws {Error} If the size is over the limit.
 */
export function checkTextSize(size) {
  if (size > MAX_TEXT_BYTES) {
    throw new Error(
      `This page takes up to ${MAX_TEXT_BYTES / 1e6} MB of text. For more, use \`kerasner tag\`.`,
    );
  }
}

/**
 * Refuse a larger model than the page takes.
 * @param {File} file
 * @throws {Error} If the file's size is over the limit.
 */
export function checkModelSize(file) {
  if (file.size > MAX_MODEL_BYTES) {
    throw new Error(
      `This page takes models of up to ${MAX_MODEL_BYTES / 1e6} MB. \`kerasner export\` makes one smaller.`,
    );
  }
}

/**
 * Refuse more files than the page takes.
 * @param {number} count
 * @throws {Error} If the count is over the limit.
 */
function checkFileCount(count) {
  if (count > MAX_FILES) {
    throw new Error(`This page takes up to ${MAX_FILES} files at once. For more, use \`kerasner tag\`.`);
  }
}

/**
 * List the files of a dropped folder and its subfolders in the order of their names, without hidden ones.
 * @param {FileSystemDirectoryEntry} folder
 * @returns {AsyncGenerator<{name: string, file: File | null}>} Each path and its file, or null if it is unreadable.
 */
async function* filesIn(folder) {
  const reader = folder.createReader();
  /** @type {FileSystemEntry[]} */
  const entries = [];
  // The browser gives the entries in batches, and ends with an empty one.
  while (true) {
    /** @type {FileSystemEntry[] | null} */
    const batch = await new Promise((resolve) => reader.readEntries(resolve, () => resolve(null)));
    if (!batch) yield { name: folder.fullPath.slice(1), file: null };
    if (!batch?.length) break;
    entries.push(...batch.filter(({ name }) => !name.startsWith(".")));
    checkFileCount(entries.length);
  }
  for (const entry of entries.sort((a, b) => a.name.localeCompare(b.name, "en", { numeric: true }))) {
    if (entry.isDirectory) {
      yield* filesIn(/** @type {FileSystemDirectoryEntry} */ (entry));
    } else {
      const fileEntry = /** @type {FileSystemFileEntry} */ (entry);
      const file = await new Promise((resolve) => fileEntry.file(resolve, () => resolve(null)));
      yield { name: entry.fullPath.slice(1), file };
    }
  }
}

/**
 * Decode a file as Python does, so that offsets equal those of `kerasner tag`: the byte-order mark of a UTF-8
 * file stays as the text's first character, and that of a UTF-16 file is dropped.
 * @param {ArrayBuffer} bytes
 * @returns {string | null} The text, or null if the bytes are not text.
 */
function decodeText(bytes) {
  const mark = bytes.byteLength > 1 ? new DataView(bytes).getUint16(0) : 0;
  const encoding = mark === 0xfffe ? "utf-16le" : mark === 0xfeff ? "utf-16be" : "utf-8";
  try {
    const text = new TextDecoder(encoding, { fatal: true, ignoreBOM: encoding === "utf-8" }).decode(bytes);
    return text.includes("\0") ? null : text;
  } catch {
    return null;
  }
}
