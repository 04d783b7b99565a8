// @ts-check
// One text in a list, with its own controls.
import { button, h, quiet } from "./dom.js";
import { number } from "./format.js";
import { nameOf } from "./project.js";
import { toneChoice } from "./tone.js";

/** @import { Text } from "./types.js" */

const LONG = 600; // characters
const [EARNED, FOUND] = [1, 2];
/** @type {Record<string, string>} */
const FLAGS = { weak: "weak fit", empty: "blank", non_answer: "no answer", no_known_words: "no known words" };
/** @type {Record<string, string>} */
const SOURCES = { keyword: " (keyword)", llm: " (language model)" };

/**
 * @typedef {object} Controls
 * @property {boolean} isSelected
 * @property {number} tabIndex only the present text's controls are stops for the Tab key
 * @property {string} acceptWord
 * @property {() => unknown} select
 * @property {() => unknown} pick
 * @property {() => unknown} accept
 */

/** @param {[string, number]} part */
function marked([words, mark]) {
  if (mark === EARNED) return h("mark", {}, words);
  return mark === FOUND ? h("mark.found", {}, words) : words;
}

/**
 * @param {Text} text
 * @param {Controls} controls
 */
function themeChips(text, { pick, tabIndex }) {
  /** @param {unknown} chips */
  const picker = (chips) => button(chips, pick, { className: "chips", title: "Change its themes", tabIndex });
  const chips = text.themes.map((theme, at) =>
    h("bdi.chip", { title: text.quotes[at] ?? "" }, nameOf(theme), SOURCES[text.sources[at]]),
  );
  if (chips.length === 0) return picker(h("span.chip.none", {}, "no theme"));
  if (text.tones.length === 0) return picker(chips);
  return chips.map((chip, at) => h("span.toned", {}, picker(chip), toneChoice(text, at, tabIndex)));
}

/** @param {Text} text */
function facts(text) {
  const before = text.before && `was ${text.before.map(nameOf).join(", ") || "without a theme"}`;
  const inFile = `file row ${number(text.number)}`;
  return [FLAGS[text.flag], before, ...text.facts, inFile].filter(Boolean).join(" · ");
}

/**
 * @param {Text} text
 * @param {Controls} controls
 */
export function textItem(text, controls) {
  const { tabIndex } = controls;
  const words = h("p", { dir: "auto" }, text.parts.map(marked));
  const isLong = words.textContent.length > LONG;
  words.classList.toggle("cut", isLong);
  const readAll = quiet("Read all", showAll, { tabIndex });
  function showAll() {
    words.classList.remove("cut");
    item.focus();
    readAll.remove();
  }
  const isSettled = text.is_coded && !text.code_again;
  const state = isSettled
    ? h("span.tag.new", {}, "✓ coded")
    : quiet(controls.acceptWord, controls.accept, { tabIndex });
  const box = h("input", {
    type: "checkbox",
    id: `select-${text.row}`,
    checked: controls.isSelected,
    onchange: controls.select,
    "aria-label": `Select row ${text.number}`,
    tabIndex,
  });
  const about = h(
    "div.about",
    {},
    themeChips(text, controls),
    state,
    isLong && readAll,
    h("span.soft", {}, facts(text)),
  );
  const item = h("li", { id: `row-${text.row}`, tabIndex }, box, h("div", {}, words, about));
  return item;
}
