// Error messages. They stand above the rest of the page, so they cover nothing, and each can be closed.

import { byId, createElement } from "./elements.js";

const messages = byId("messages", HTMLElement);

/**
 * Add a message, and scroll to it.
 * @param {unknown} error An error or a string. Words between backticks are shown as code.
 * @param {string} [fileName] The file that the message is about.
 */
export function showError(error, fileName) {
  const text = error instanceof Error ? error.message : `${error}`;
  const parts = text.split("`").map((part, index) => (index % 2 ? createElement("code", part) : part));
  const close = createElement("button", "Close");
  const message = createElement("div", createElement("p", fileName ? `${fileName}: ` : "", ...parts), close);
  message.className = "message";
  close.addEventListener("click", () => message.remove());
  messages.append(message);
  message.scrollIntoView({ block: "nearest" });
}

/** Remove the messages about earlier actions. */
export function clearErrors() {
  messages.replaceChildren();
}
