// Keeps track of the inputs (the texts, the model and the recall setting), and tags again when one changes.

import { stopWorker, tagAll, useModel } from "./client.js";
import { editor, watchEditor } from "./editor.js";
import { byId, ignoreStrayDoubleClicks, onClick } from "./elements.js";
import { clearErrors, showError } from "./messages.js";
import { checkModelSize, checkTextSize, readTexts } from "./reading.js";
import { openRedaction } from "./redaction.js";
import { markOutOfDate, showResults, showTypes } from "./results.js";
import { fileListEntry } from "./view.js";

/** @typedef {import("./reading.js").Source} Source */

const TYPING_DELAY_MS = 60;

const recallSlider = byId("recall", HTMLInputElement);
const progress = byId("progress", HTMLProgressElement);
const loadFailure = byId("load-failure", HTMLElement);

/** @type {Source[]} The files, or the pasted text, that are open in place of the text box. */
let openSources = [];
/** @type {number | undefined} Where in the first text the next results open. Undefined keeps the place. */
let offsetToShow;
/** @type {import("./formats.js").Tagged[] | undefined} The last results, until an input changes. */
let results;
let hasModel = false;
let modelsLoading = 0;
/** @type {symbol | undefined} Identifies the newest request to read files, until that request ends. */
let currentRead;
/** Counts the calls of `refresh`, so that results which arrive after a later call can be dropped. */
let version = 0;
let timer = 0;

/**
 * Bring the results up to date. Until they are, they cannot be saved. While a model is loading or files are being
 * read, this only says so, and it is called again afterwards.
 * @param {number} [delay] How many milliseconds to wait for further changes before tagging.
 */
function refresh(delay = 0) {
  version++;
  clearTimeout(timer);
  progress.removeAttribute("value");
  progress.hidden = !modelsLoading && !currentRead;
  if (modelsLoading) markOutOfDate("Loading the model…");
  else if (currentRead) markOutOfDate("Reading…");
  else if (!hasModel) markOutOfDate("No model");
  else if (results) showResults(results);
  else {
    markOutOfDate("Tagging…");
    timer = window.setTimeout(tagInputs, delay);
  }
}

/**
 * Forget the last results, and tag again.
 * @param {number} [delay] How many milliseconds to wait for further changes before tagging.
 */
function inputChanged(delay) {
  results = undefined;
  refresh(delay);
}

/** Tag the open texts, and show the results unless an input has changed in the meantime. */
async function tagInputs() {
  const startVersion = version;
  const sources = openSources.length ? openSources : [{ name: "", text: editor.value }];
  const texts = sources.map(({ text }) => text);
  try {
    const entities = await tagAll(texts, recallSlider.valueAsNumber, (value) => {
      if (version === startVersion && value < 1) Object.assign(progress, { value, hidden: false });
    });
    if (version !== startVersion) return;
    results = sources.map((source, index) => ({ ...source, entities: entities[index] }));
    showResults(results, offsetToShow);
    offsetToShow = undefined;
  } catch (error) {
    if (version !== startVersion) return;
    showResults([], 0);
    markOutOfDate("Not tagged");
    clearErrors();
    showError(error);
  }
  progress.hidden = true;
}

/**
 * Switch to another model. If it cannot be loaded, the previous one stays in use.
 * @param {File | null} file A model file, or null for the built-in model.
 */
async function switchModel(file) {
  modelsLoading++;
  loadFailure.hidden = true;
  refresh();
  try {
    if (file) checkModelSize(file);
    const labels = await useModel(file);
    hasModel = true;
    results = undefined;
    showTypes(labels);
    byId("model-name", HTMLElement).textContent = file?.name ?? "built in";
    byId("built-in-model", HTMLElement).hidden = !file;
  } catch (error) {
    if (file) showError(error, file.name);
    else if (hasModel) showError("The built-in model could not be loaded. Check your connection.");
  }
  modelsLoading--;
  loadFailure.hidden = hasModel || modelsLoading > 0;
  refresh();
}

/**
 * Open texts in place of the text box, which keeps its content. Files that are still being read are abandoned.
 * @param {Source[]} sources With none, the text box comes back.
 */
function openTexts(sources) {
  openSources = sources;
  currentRead = undefined;
  offsetToShow = 0;
  editor.hidden = sources.length > 0;
  byId("editor-buttons", HTMLElement).hidden = editor.hidden;
  byId("open-texts", HTMLElement).hidden = !editor.hidden;
  byId("back", HTMLElement).hidden = !editor.hidden;
  byId("paste-note", HTMLElement).hidden = sources[0]?.name !== "";
  byId("files", HTMLElement).replaceChildren(...sources.map(fileListEntry));
  showResults([], 0);
  inputChanged();
}

/**
 * Open what the user dropped or picked. If the user opens other texts before these are read, the later ones win.
 * @param {(File | FileSystemDirectoryEntry)[]} items Text files, folders of text files, and perhaps a model.
 */
async function openItems(items) {
  clearErrors();
  const models = items
    .filter((item) => item instanceof File)
    .filter(({ name }) => /\.(onnx|keras)$/i.test(name));
  if (models.length) switchModel(models[0]);
  for (const { name } of models.slice(1)) showError("Only one model can be used at a time.", name);
  const textItems = items.filter((item) => !(item instanceof File && models.includes(item)));
  if (!textItems.length) return;

  const thisRead = Symbol();
  currentRead = thisRead;
  refresh();
  const { sources, problems } = await readTexts(textItems).catch((error) => ({
    sources: [],
    problems: [error],
  }));
  if (currentRead !== thisRead) return;
  currentRead = undefined;
  for (const problem of problems) showError(problem);
  if (sources.length) openTexts(sources);
  else refresh();
}

/** @param {string} text A pasted text that is not going into the text box. */
function openPastedText(text) {
  clearErrors();
  try {
    checkTextSize(new Blob([text]).size);
  } catch (error) {
    return showError(error);
  }
  openTexts([{ name: "", text }]);
  byId("files", HTMLElement).querySelector("input")?.focus();
}

/**
 * Make a button open the browser's file picker.
 * @param {string} name The button's id is `NAME-button`, and that of its hidden input is `NAME-input`.
 * @param {(files: File[]) => unknown} action Receives the files that were picked.
 */
function connectFilePicker(name, action) {
  const input = byId(`${name}-input`, HTMLInputElement);
  onClick(`${name}-button`, () => input.click());
  input.addEventListener("change", () => {
    const picked = [...(input.files ?? [])];
    input.value = ""; // The same file can then be picked again.
    clearErrors();
    if (picked.length) action(picked);
  });
}

/**
 * @param {DataTransfer} transfer It can be read only during its drop event.
 * @returns {(File | FileSystemDirectoryEntry)[]} The files and folders that were dropped.
 */
function droppedItems(transfer) {
  return [...transfer.items]
    .map((item) => {
      const entry = item.webkitGetAsEntry();
      return entry?.isDirectory ? /** @type {FileSystemDirectoryEntry} */ (entry) : item.getAsFile();
    })
    .filter((item) => item !== null);
}

ignoreStrayDoubleClicks();
connectFilePicker("files", openItems);
connectFilePicker("model", ([file]) => switchModel(file));
watchEditor((offset) => {
  offsetToShow = Math.min(offset, offsetToShow ?? offset);
  inputChanged(TYPING_DELAY_MS);
}, openPastedText);
recallSlider.addEventListener("input", () => {
  byId("recall-value", HTMLElement).textContent = recallSlider.value;
  inputChanged(TYPING_DELAY_MS);
});
onClick("back", () => {
  clearErrors();
  openTexts([]);
  editor.focus();
});
onClick("built-in-model", () => {
  clearErrors();
  switchModel(null);
  byId("model-button", HTMLElement).focus();
});
onClick("redact", () => results && openRedaction(results.map(({ name, text }) => ({ name, text }))));
onClick("retry", () => {
  stopWorker();
  switchModel(null);
});
for (const type of /** @type {const} */ (["dragover", "dragleave", "drop"])) {
  addEventListener(type, (event) => {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    document.body.classList.toggle("dropping", type === "dragover");
    if (type === "drop") openItems(droppedItems(event.dataTransfer));
  });
}
switchModel(null);
