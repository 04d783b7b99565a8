// @ts-check
// Searching and browsing the texts. They are in random order, so every page is a fair spread.
import { button, counted, element, focusOn } from "./dom.js";
import { folded, patternsOf } from "./query.js";
import { saveTable } from "./saving.js";

/** @import { Question } from "./question.js" */
/** @import { Text } from "./types.js" */

const FIRST_PAGE = 20;
const NEXT_PAGE = 100;
const PREVIEW = 400;
/** @type {Record<string, string>} */
const REASONS = {
  empty: "blank",
  non_answer: "a non-answer",
  no_known_words: "no theme: only very common or unknown words",
  weak: "no theme: it fits none well",
};

/**
 * @param {string} text
 * @param {RegExp[]} patterns
 */
function withMarks(text, patterns) {
  if (patterns.length === 0) return [text];
  const anyOfThem = new RegExp(patterns.map((pattern) => pattern.source).join("|"), "gu");
  const parts = [];
  let done = 0;
  for (const match of folded(text).matchAll(anyOfThem)) {
    const end = match.index + match[0].length;
    parts.push(text.slice(done, match.index), element("mark", {}, text.slice(match.index, end)));
    done = end;
  }
  return [...parts, text.slice(done)];
}

/**
 * Show a text, or of a long one the part that was found and a way to the rest.
 * @param {string} text
 * @param {RegExp[]} patterns
 */
function preview(text, patterns) {
  if (text.length <= PREVIEW) return element("span", { dir: "auto" }, ...withMarks(text, patterns));
  const start = patterns.length ? Math.max(folded(text).search(patterns[0]) - PREVIEW / 2, 0) : 0;
  const part = `${start ? "…" : ""}${text.slice(start, start + PREVIEW)}${start + PREVIEW < text.length ? "…" : ""}`;
  const readAll = button("Read all", () => {
    shown.replaceChildren(...withMarks(text, patterns));
    focusOn(shown);
  });
  const shown = element("span", { dir: "auto" }, ...withMarks(part, patterns), " ", readAll);
  return shown;
}

export class Search {
  /** @param {Question} question */
  constructor(question) {
    this.question = question;
    /** @type {string[] | null} */
    this.foldedTexts = null;
    /** @type {Text[]} */
    this.found = [];
    /** @type {RegExp[]} */
    this.patterns = [];
    question.control("filter").append(...question.largest.map((one) => new Option(one.name, String(one.id))));
    question.control("fit").addEventListener("input", () => {
      if (question.control("fit").value === "out") question.control("filter").value = "";
    });
    question.part("texts").addEventListener("input", () => this.run());
    question.part("more").addEventListener("click", () => focusOn(this.list(NEXT_PAGE)[0]));
    question.part("save-texts").addEventListener("click", () => this.save());
    this.run();
  }

  /** @param {string} id */
  showTheme(id) {
    const { question } = this;
    question.control("filter").value = id;
    question.control("search").value = "";
    question.control("fit").value = "";
    this.run();
    location.hash = `${question.prefix}texts`;
    question.part("texts").scrollIntoView();
    focusOn(question.control("filter"));
  }

  run() {
    const { question } = this;
    const { texts, flags } = question.data;
    const theme = question.control("filter").value;
    const fit = question.control("fit").value;
    const tone = question.has("tone") ? question.control("tone").value : "";
    const isWanted = (/** @type {number} */ id) => theme === "" || id === Number(theme);
    this.patterns = patternsOf(question.control("search").value);
    if (this.patterns.length) this.foldedTexts ??= texts.map(([text]) => folded(text));

    const matching = texts.filter(([, ids, flag, , signs], at) => {
      if (fit === "weak" && flags[flag] !== "weak") return false;
      if (fit === "out" && ids.length > 0) return false;
      if (tone && !ids.some((id, place) => signs[place] === tone && isWanted(id))) return false;
      return this.patterns.every((pattern) => pattern.test(this.foldedTexts?.[at] ?? ""));
    });
    this.found = matching.filter(([, ids]) => theme === "" || ids.some(isWanted));
    const count = question.part("found");
    count.textContent = counted(this.found.length) + (count.dataset.sample === "True" ? " in the sample" : "");
    this.countByTheme((this.patterns.length > 0 || fit !== "") && tone === "" ? matching : []);
    question.part("results").replaceChildren();
    this.list(FIRST_PAGE);
  }

  /**
   * Add so many more of the texts that were found to the list, and return their items.
   * @param {number} count
   */
  list(count) {
    const results = this.question.part("results");
    const items = this.found
      .slice(results.children.length, results.children.length + count)
      .map((one) => this.item(one));
    results.append(...items);
    this.question.part("more").hidden = results.children.length >= this.found.length;
    return items;
  }

  /** @param {Text} text */
  item([text, ids, flag]) {
    const reason = this.question.data.flags[flag];
    const about = element("span", { className: "soft" });
    about.append(...ids.flatMap((id) => ["; ", this.question.linkTo(id)]).slice(1));
    if (ids.length === 0) about.append(REASONS[reason] ?? "no theme");
    else if (reason === "weak") about.append(" (a weak fit)");
    return element("li", {}, preview(text, this.patterns), about);
  }

  /** @param {Text[]} texts */
  countByTheme(texts) {
    const { question } = this;
    const filter = question.control("filter");
    /** @type {Map<number, number>} */
    const counts = new Map();
    for (const id of texts.flatMap(([, ids]) => ids)) counts.set(id, (counts.get(id) ?? 0) + 1);
    const choices = [...counts]
      .sort((a, b) => b[1] - a[1])
      .map(([id, count]) => {
        const choice = button("", () => {
          filter.value = filter.value === String(id) ? "" : String(id);
          this.run();
          focusOn(question.part(`count-${id}`));
        });
        choice.id = `${question.prefix}count-${id}`;
        choice.ariaPressed = String(filter.value === String(id));
        choice.append(element("bdi", {}, question.cluster(id).name), " ", element("b", {}, count.toLocaleString("en")));
        return choice;
      });
    question.part("by-theme").replaceChildren(...choices);
  }

  save() {
    const { question } = this;
    const rows = this.found
      .toSorted((a, b) => a[3] - b[3])
      .map(([text, ids, flag, row]) => {
        return [row, text, ids.map((id) => question.cluster(id).name).join("|"), question.data.flags[flag]];
      });
    saveTable(`${question.prefix}texts`, [["row", "text", "themes", "flag"], ...rows]);
  }
}
