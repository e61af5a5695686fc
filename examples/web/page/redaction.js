// The dialog that redacts the open texts, saves the copies and the key, and restores an answer.
// It uses the `pii` model alone, so the page's filters and its choice of model cannot expose anything.

import { Key } from "../tagger/redaction/key.js";
import { redactAll } from "./client.js";
import { byId, onClick, saveFile } from "./elements.js";
import { countWithNoun } from "./view.js";
import { zip } from "./zip.js";

/** @typedef {import("./reading.js").Source} Source */

const MOST_SHOWN = 50_000;

const dialog = byId("redaction", HTMLDialogElement);
const status = byId("redaction-status", HTMLElement);
const controls = byId("redaction-controls", HTMLFieldSetElement);
const preview = byId("redacted", HTMLTextAreaElement);
const answer = byId("answer", HTMLTextAreaElement);

/** @type {Source[]} */
let copies = [];
/** The key lasts as long as the page, so that a value keeps its placeholder throughout a conversation. */
let key = new Key();
let newestRequest = 0;

/**
 * Open the dialog with redacted copies of some texts. Nothing can be saved until all of them are ready.
 * @param {Source[]} sources
 */
export async function openRedaction(sources) {
  const request = ++newestRequest;
  controls.disabled = true;
  preview.value = "";
  status.textContent = "Redacting…";
  dialog.showModal();
  try {
    const result = await redactAll(sources, key.serialize());
    if (request !== newestRequest) return;
    if (!result) return dialog.close(); // Other texts were dropped on the page meanwhile.
    [copies, key] = [result.copies, Key.parse(result.key)];
    const all = copies
      .map(({ name, text }) => (copies.length > 1 ? `── ${name} ──\n${text}` : text))
      .join("\n\n");
    preview.value = all.slice(0, MOST_SHOWN);
    status.textContent = [
      `Hid ${countWithNoun(result.hidden, "value")}${copies.length > 1 ? ` in ${copies.length} files` : ""}.`,
      result.hasEncoded
        ? "Encoded content, such as base64, cannot be read: <ENCODED_n> stands in its place."
        : "",
      all.length > MOST_SHOWN ? "Only the start is shown here. Save the copy for the whole." : "",
    ].join(" ");
    controls.disabled = false;
    showRestored();
  } catch (error) {
    if (request === newestRequest) status.textContent = /** @type {Error} */ (error).message;
  }
}

/** Show the answer with the hidden values put back. */
function showRestored() {
  /** @type {string[]} */
  const unknown = [];
  byId("restored", HTMLTextAreaElement).value = key.restore(answer.value, (name) => unknown.push(name));
  byId("unknown", HTMLElement).textContent = unknown.length
    ? `The key does not know ${unknown.join(", ")}.`
    : "";
}

answer.addEventListener("input", showRestored);
onClick("close-redaction", () => dialog.close());
onClick("save-key", () => saveFile("key.json", "application/json", key.serialize()));
onClick("save-redacted", () => {
  if (copies.length > 1) return saveFile("redacted.zip", "application/zip", zip(copies));
  saveFile(copies[0].name.split("/").at(-1) || "redacted.txt", "application/octet-stream", copies[0].text);
});
