// The text box: typing, pasting, and clearing in a way that can be undone.

import { byId, onClick } from "./elements.js";

// A browser takes many seconds to put much more than this into a text box.
const MAX_EDITABLE_LENGTH = 100_000;
const MAX_EDITABLE_LINES = 2_000;

/** The text box. */
export const editor = byId("text", HTMLTextAreaElement);
const clearButton = byId("clear", HTMLButtonElement);
const undoButton = byId("undo-clear", HTMLButtonElement);
/** What "Undo" brings back. The browser's own history is not enough, since Firefox drops it when the box is hidden. */
let clearedText = "";

/**
 * Report the user's typing and pasting.
 * @param {(offset: number) => void} onEdit Is called after each change to the box, with where the change began.
 * @param {(text: string) => void} onReadOnlyText Receives a pasted text that does not go into the box, because
 *   it would make the box's text too long or because the box is hidden. The box keeps what it had.
 */
export function watchEditor(onEdit, onReadOnlyText) {
  /**
   * @param {Event} event The event that is about to insert text.
   * @param {string} inserted
   */
  const divertIfNeeded = (event, inserted) => {
    if (!inserted) return;
    // A text box turns every line end into "\n". Doing the same here gives a paste of any length the same offsets.
    let text = inserted.replace(/\r\n?/g, "\n");
    if (!editor.hidden) {
      text = editor.value.slice(0, editor.selectionStart) + text + editor.value.slice(editor.selectionEnd);
      if (inserted.length === 1 || isEditable(text)) return;
    }
    event.preventDefault();
    onReadOnlyText(text);
  };

  addEventListener("paste", (event) => {
    if (event.target instanceof HTMLInputElement && event.target.type === "number") return;
    if (!editor.hidden) editor.focus(); // A paste anywhere on the page is meant for the box.
    divertIfNeeded(event, event.clipboardData?.getData("text/plain") ?? "");
  });

  let editStart = 0;
  editor.addEventListener("beforeinput", (event) => {
    editStart = editor.selectionStart;
    // Dragged text, and the clipboard of a phone's keyboard, arrive with no paste event.
    if (event.cancelable) divertIfNeeded(event, event.data ?? "");
  });
  editor.addEventListener("input", () => {
    offerUndo(false);
    onEdit(Math.min(editStart, editor.selectionStart));
    editStart = 0;
  });
}

/**
 * @param {string} text
 * @returns {boolean} Whether the text is short enough for the box.
 */
function isEditable(text) {
  return text.length <= MAX_EDITABLE_LENGTH && text.split("\n").length <= MAX_EDITABLE_LINES;
}

/** @param {boolean} isOffered Whether "Undo" stands in the place of "Clear". */
function offerUndo(isOffered) {
  undoButton.hidden = !isOffered;
  clearButton.hidden = isOffered;
}

// Setting the box's value would erase its undo history. execCommand is the only way to edit it as the user does.
onClick("clear", () => {
  editor.focus();
  if (!editor.value) return;
  clearedText = editor.value;
  editor.select();
  document.execCommand("delete");
  offerUndo(true);
});
onClick("undo-clear", () => {
  editor.focus();
  editor.value = clearedText;
  editor.dispatchEvent(new InputEvent("input"));
});
