// @ts-check
// The line at the foot of the page. What it says stays until something else is said, and an error until it is dismissed.
import { button, byId, fill, h } from "./dom.js";

/**
 * @param {string} text
 * @param {unknown[]} more
 */
export function say(text, ...more) {
  fill(byId("said"), text && h("span", {}, text), more);
}

/** @param {{ message: string }} error */
export function fail(error) {
  say("");
  fill(byId("failed"), h("span", {}, error.message), button("Dismiss", dismiss));
}

export function dismiss() {
  fill(byId("failed"));
}
