// The controls that turn the pages of the highlighted text and of the table.

import { byId, onClick } from "./elements.js";

/**
 * Connect a pager: a "previous" button, a field for the page's number, and a "next" button.
 * @param {string} name The id of the number field. The other elements' ids are this name with a suffix.
 * @param {(page: number) => void} onTurn Receives the page that the user asks for, counted from 0.
 * @returns {(page: number, count: number) => void} A function that shows the current page and the number of pages.
 */
export function connectPager(name, onTurn) {
  const field = byId(name, HTMLInputElement);
  let [current, last] = [0, 0];
  const turnTo = (/** @type {number} */ page) => onTurn(Math.max(0, Math.min(page, last)));
  onClick(`${name}-previous`, () => turnTo(current - 1));
  onClick(`${name}-next`, () => turnTo(current + 1));
  field.addEventListener("change", () => turnTo(Math.round(field.valueAsNumber || 1) - 1));
  return (page, count) => {
    [current, last] = [page, count - 1];
    Object.assign(field, { value: page + 1, max: count });
    byId(`${name}-pager`, HTMLElement).hidden = count <= 1;
    byId(`${name}-count`, HTMLElement).textContent = `of ${count.toLocaleString("en")}`;
    // Unlike `disabled`, this leaves the keyboard's focus on a button that has reached the end.
    byId(`${name}-previous`, HTMLElement).setAttribute("aria-disabled", `${page === 0}`);
    byId(`${name}-next`, HTMLElement).setAttribute("aria-disabled", `${page === last}`);
  };
}
