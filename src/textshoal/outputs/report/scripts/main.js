// @ts-check
// Showing the question, and opening the theme, that the address names.
import { focusOn } from "./dom.js";
import { startTimeline } from "./figures.js";
import { selectOnMap, startMap } from "./map.js";
import { Question } from "./question.js";
import { startSaving } from "./saving.js";
import { Search } from "./search.js";
import { openAll, startThemes } from "./themes.js";

const PRINTED_OPEN = 40; // themes; paper has no clicks, so a short report prints every one open
const PAPER_WIDTH = 680;
const roots = /** @type {HTMLElement[]} */ ([...document.querySelectorAll(".question")]);
/** @type {Map<HTMLElement, Question>} */
const started = new Map();

/**
 * Draw a question's charts the first time that it is shown, since they need its width.
 * @param {HTMLElement} root
 */
function show(root) {
  root.hidden = false;
  const known = started.get(root);
  if (known) return known;
  const question = new Question(root);
  started.set(root, question);
  startMap(question);
  startTimeline(question);
  startSaving(question);
  startThemes(question, question.has("search") ? new Search(question) : null);
  return question;
}

function followAddress() {
  const target = document.getElementById(location.hash.slice(1));
  const root = roots.find((one) => one.contains(target)) ?? roots[0];
  const wasShown = started.has(root) && !root.hidden;
  for (const other of roots) other.hidden = other !== root;
  for (const link of document.querySelectorAll(".questions a")) {
    link.ariaCurrent = String(link.getAttribute("href") === `#${root.id}`);
  }
  const question = show(root);
  if (target instanceof HTMLDetailsElement) {
    target.open = true;
    selectOnMap(question, Number(target.dataset.theme));
    focusOn(target.querySelector("summary"));
  }
  if (!wasShown) target?.scrollIntoView();
}

addEventListener("hashchange", followAddress);
document.addEventListener("click", ({ target }) => {
  const isToTheSamePlace = target instanceof Element && target.closest("a")?.hash === location.hash;
  if (isToTheSamePlace) followAddress();
});
addEventListener("beforeprint", () => {
  for (const question of roots.map(show)) {
    if (question.largest.length <= PRINTED_OPEN) openAll(question, true);
  }
  for (const chart of document.querySelectorAll(".js-plotly-plot")) Plotly.relayout(chart, { width: PAPER_WIDTH });
});
addEventListener("afterprint", () => {
  for (const chart of document.querySelectorAll(".js-plotly-plot"))
    Plotly.relayout(chart, { width: null, autosize: true });
  followAddress();
});
followAddress();
