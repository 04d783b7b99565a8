// @ts-check
// What the screens of findings share: links to the texts behind a figure, and lists that start short.
import { button, fill, h } from "./dom.js";
import { number } from "./format.js";
import { linkTo } from "./place.js";
import { nameOf, session } from "./project.js";

const FIRST_SHOWN = 12;
/** @type {Set<string>} the lists that the user has opened, which Back finds open */
const opened = new Set();

/**
 * Link to a theme's texts: all of them, or those of a period, a segment or a tone.
 * @param {number} theme
 * @param {Record<string, string>} filters
 */
export function themeLink(theme, filters = {}, label = nameOf(theme)) {
  return h("a", { href: linkTo({ tab: "review", theme, filters }), dir: "auto" }, label);
}

/**
 * Show the first of some entries, and say how many more there are.
 * @template Entry
 * @param {string} name
 * @param {Entry[]} entries
 * @param {number} total how many there are, which may be more than the server sent
 * @param {(entries: Entry[]) => unknown} draw
 */
export function shortList(name, entries, total, draw) {
  const key = JSON.stringify([session().id, session().question, name]);
  const element = h("div", { tabIndex: -1 });
  function showAll() {
    opened.add(key);
    redraw();
    element.focus({ preventScroll: true });
  }
  function redraw() {
    const shown = opened.has(key) ? entries : entries.slice(0, FIRST_SHOWN);
    const count = h("span.soft", {}, `These are ${number(shown.length)} of ${number(total)}.`);
    const rest = shown.length < entries.length ? button("Show more", showAll) : "The tables have them all.";
    fill(element, draw(shown), shown.length < total && h("p.buttons.more", {}, count, rest));
  }
  redraw();
  return element;
}
