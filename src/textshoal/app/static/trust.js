// @ts-check
// The table of how far each theme can be trusted.
import { card, h, table } from "./dom.js";
import { counted, number, percent } from "./format.js";
import { fit } from "./project.js";

/** @import { Net, Theme } from "./types.js" */

const TRUSTED = 0.7; // the precision and recall from which a theme's single texts can be quoted
const MEANINGS = {
  "count and texts": `Precision and recall are both ${percent(TRUSTED, 0)} or more. Quote the count, and its texts.`,
  "count only": "Quote the count with its interval. Many single texts are coded wrongly, so check any that you quote.",
  "interval only": "The model's count lies outside the interval. Quote the interval.",
  "code more": "The sample has too few of its texts to say more. Code more of the sample.",
  "code again": "The theme was made or split after the sample was coded. Code the texts that are listed below again.",
  carried: "The interval comes from an earlier file's sample, and holds if the model errs here as it did there.",
};

/**
 * @param {Theme} theme
 * @returns {keyof typeof MEANINGS}
 */
function verdict(theme) {
  if (theme.estimate === "not coded for") return "code again";
  if (theme.is_outside) return "interval only";
  if (theme.estimate === "carried") return "carried";
  if (theme.precision === null || theme.recall === null) return "code more";
  return Math.min(theme.precision, theme.recall) < TRUSTED ? "count only" : "count and texts";
}

/** @param {string} label */
function tag(label) {
  return h(label === "count and texts" ? "span.tag.new" : "span.tag", {}, label);
}

/** @param {Theme | Net} one */
function interval({ size_low: low, size_high: high }) {
  return low === null || high === null ? "–" : `${number(low)} to ${number(high)}`;
}

/** @param {Theme} theme */
function themeRow(theme) {
  const measures = [percent(theme.precision, 0), percent(theme.recall, 0)];
  return [h("bdi", {}, theme.name), number(theme.size), interval(theme), ...measures, tag(verdict(theme))];
}

/** @param {Net} net */
function netRow(net) {
  return [h("b", { dir: "auto" }, `${net.group_name} (net)`), number(net.size), interval(net), "", "", ""];
}

/** Make the table of intervals, or say why there is none. */
export function trustCard() {
  const { themes, nets, sample, is_weighted: isWeighted } = fit();
  if (themes.every((theme) => theme.estimate === "")) return null;
  const title = "How far to trust each theme";
  let made;
  if (themes.some((theme) => theme.estimate === "out of date")) {
    const remedy = sample.size > 0 && !sample.is_check ? "Work out the counts again." : "Draw a new sample.";
    made = card(title, "", `The intervals are out of date, since the coding or the texts have changed. ${remedy}`);
  } else {
    const advice =
      "The interval is for the count that you would reach by coding every text. Precision is how often you agreed " +
      `with the model, and recall how much of the theme it found. They rest on ${counted(sample.n_used, "random text")}.`;
    const rows = themes.toSorted((a, b) => b.size - a.size).map(themeRow);
    const netRows = nets.filter((net) => net.clusters.length > 1).map(netRow);
    const headings = ["Theme", isWeighted ? "Weighted" : "Count", "90% interval", "Precision", "Recall", "Trust"];
    const used = Object.entries(MEANINGS).filter(([label]) => themes.some((theme) => verdict(theme) === label));
    const key = used.map(([label, meaning]) => [h("dt", {}, tag(label)), h("dd", {}, meaning)]);
    made = card(title, advice, h("dl.key", {}, key), table(headings, [...rows, ...netRows]));
  }
  made.id = "trust";
  return made;
}
