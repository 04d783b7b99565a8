// @ts-check
// Opening themes, and the long tables that a phone shows only the start of.
import { button, element, focusOn } from "./dom.js";
import { selectOnMap } from "./map.js";

/** @import { Question } from "./question.js" */
/** @import { Search } from "./search.js" */

const FOLDED_ROWS = 4;

/**
 * @param {Question} question
 * @param {boolean} isOpen
 */
export function openAll(question, isOpen) {
  for (const theme of question.root.querySelectorAll("details")) theme.open = isOpen;
  question.part("open-all").ariaPressed = String(isOpen);
  question.part("open-all").textContent = isOpen ? "Close all" : "Open all";
}

/**
 * Have the address and the map name the theme that was just opened, and no theme that was closed.
 * @param {Question} question
 * @param {HTMLDetailsElement} theme
 */
function followClick(question, theme) {
  const isOpening = !theme.open;
  if (isOpening) history.replaceState(null, "", `#${theme.id}`);
  else if (location.hash === `#${theme.id}`) history.replaceState(null, "", `#${question.prefix}themes`);
  else return;
  selectOnMap(question, isOpening ? Number(theme.dataset.theme) : null);
}

/**
 * Show the rest of an example. The whole of it is among the texts, unless those are a sample.
 * @param {Question} question
 * @param {HTMLElement} readAll
 */
function showWhole(question, readAll) {
  const shown = /** @type {HTMLElement} */ (readAll.previousElementSibling);
  const start = (shown.textContent ?? "").slice(0, -1);
  const whole = question.data.texts.find(([text]) => text.replace(/\r\n?/g, "\n").includes(start));
  if (whole) shown.textContent = whole[0];
  readAll.replaceWith(whole ? "" : element("span", { className: "soft" }, "The rest is in the tables."));
  focusOn(shown);
}

/** @param {Question} question */
function foldTables(question) {
  for (const table of question.root.querySelectorAll("table.cards")) {
    const rows = table.querySelectorAll("tbody tr");
    if (rows.length <= FOLDED_ROWS + 1) continue;
    const unfold = button(`Show all ${rows.length}`, () => {
      table.classList.remove("folded");
      focusOn(rows[FOLDED_ROWS]);
    });
    unfold.className = "unfold";
    table.classList.add("folded");
    table.after(unfold);
  }
}

/**
 * @param {Question} question
 * @param {Search | null} search
 */
export function startThemes(question, search) {
  const opener = question.part("open-all");
  opener.addEventListener("click", () => openAll(question, opener.ariaPressed === "false"));
  question.root.addEventListener("click", ({ target }) => {
    if (!(target instanceof HTMLElement)) return;
    const theme = target.closest("summary")?.parentElement;
    if (theme instanceof HTMLDetailsElement) followClick(question, theme);
    if (target.dataset.whole !== undefined) showWhole(question, target);
    if (target.dataset.texts !== undefined) search?.showTheme(target.dataset.texts);
  });
  foldTables(question);
}
