// Finds and creates elements. The user's text, file names and a model's labels only ever become text nodes.

/**
 * Find one of the page's elements.
 * @template {HTMLElement} T
 * @param {string} id
 * @param {new () => T} type The element's class, such as HTMLInputElement.
 * @returns {T}
 * @throws {Error} If the page has no such element.
 */
export function byId(id, type) {
  const found = document.getElementById(id);
  if (!(found instanceof type)) throw new Error(`the page has no ${type.name} named ${id}`);
  return found;
}

/**
 * Create an element.
 * @template {keyof HTMLElementTagNameMap} K
 * @param {K} tag
 * @param {(string | Node)[]} children Strings are added as text, never as HTML.
 * @returns {HTMLElementTagNameMap[K]}
 */
export function createElement(tag, ...children) {
  const element = document.createElement(tag);
  element.append(...children);
  return element;
}

/**
 * Say what one of the page's buttons does.
 * @param {string} id
 * @param {() => unknown} action
 */
export function onClick(id, action) {
  byId(id, HTMLButtonElement).addEventListener("click", () => action());
}

/**
 * Scroll a box so that one of its descendants is in the middle, unless it is in view already. Unlike
 * `scrollIntoView`, this never moves the page itself.
 * @param {HTMLElement} box
 * @param {Element | Range} target
 */
export function scrollWithin(box, target) {
  const [outer, inner] = [box.getBoundingClientRect(), target.getBoundingClientRect()];
  const margin = outer.height / 8;
  if (inner.top < outer.top + margin || inner.bottom > outer.bottom - margin) {
    box.scrollTop += inner.top - outer.top - outer.height / 2;
  }
}

/**
 * Make sure that a double click presses only one button. When the first click makes its button disappear, the
 * second would otherwise press whichever button has taken that place.
 */
export function ignoreStrayDoubleClicks() {
  /** @type {Element | null} */
  let firstButton = null;
  const check = (/** @type {MouseEvent} */ event) => {
    const button = event.target instanceof Element ? event.target.closest("button") : null;
    if (event.detail <= 1) firstButton = button;
    else if (button && button !== firstButton) event.stopPropagation();
  };
  addEventListener("click", check, { capture: true });
}

/**
 * Have the browser save a file.
 * @param {string} name
 * @param {string} type Its media type.
 * @param {string | Blob} content
 */
export function saveFile(name, type, content) {
  const href = URL.createObjectURL(new Blob([content], { type }));
  Object.assign(createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
