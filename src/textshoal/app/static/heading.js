// @ts-check
// What stands above the texts: the open theme or group, its figures, and its buttons.
import { button, h } from "./dom.js";
import { describe, edit, renameGroup } from "./editing.js";
import { number, percent } from "./format.js";
import { amount, fit, nameOf, setup } from "./project.js";
import { tags } from "./themes.js";
import { toneCounts } from "./tone.js";

/** @import { Net, Theme } from "./types.js" */

/** @type {Record<string, string>} */
const NO_INTERVAL = {
  "out of date": "Its interval is out of date; see Sample.",
  "not coded for": "The sample was not coded for this theme as it now is, so it has no interval; see Sample.",
  "too thinly coded": "The earlier sample has too few of its texts to give it an interval here.",
};

/** @param {Theme | Net} one */
function interval({ size_low: low, size_high: high }) {
  return low === null || high === null ? "" : `You would count ${number(low)} to ${number(high)} (90% interval)`;
}

/** @param {Theme} theme */
function trust(theme) {
  if (theme.size_low === null) return NO_INTERVAL[theme.estimate] ?? "";
  const range = `${interval(theme)}${theme.is_outside ? ", so quote that and not the count" : ""}`;
  if (theme.estimate === "carried") return `${range}, if the model errs as it did on the earlier sample.`;
  if (theme.precision === null) return `${range}; too thinly coded to say more.`;
  return `${range}; precision ${percent(theme.precision, 0)}, recall ${percent(theme.recall, 0)}.`;
}

/**
 * @param {Theme | Net} one
 * @param {string} more
 */
function figures(one, more) {
  const share = h("span.soft", {}, ` · ${percent(one.share)} of ${fit().described_base}. `);
  return h("p", {}, h("b", {}, amount(one.size)), share, more);
}

/** @param {Theme} theme */
export function themeHeading(theme) {
  const id = theme.cluster;
  const buttons = [
    button("Rename or describe", () => describe(theme), { id: "edit" }),
    button("Split", () => edit("Split in two", "split", { theme: id }), { id: "split" }),
    button("Drop", () => edit(`Dropped “${theme.name}”`, "drop", { themes: [id] })),
  ];
  const rules = theme.rules.map((word) => h("bdi.rule", { title: "Your keyword" }, word));
  const words = theme.keywords.map((word) => h("bdi", {}, word));
  return [
    h("div.spread", {}, h("h2", { dir: "auto" }, theme.name, tags(theme)), h("div.buttons", {}, buttons)),
    figures(theme, trust(theme)),
    toneCounts(theme.tones),
    theme.description && h("p", { dir: "auto" }, theme.description),
    theme.mixed && h("p.soft", {}, "These texts have little in common, and the name fits only some."),
    h("p.words", {}, rules, words),
  ];
}

/** @param {Net} net */
export function groupHeading(net) {
  const buttons = [
    button("Rename", () => renameGroup(net), { id: "rename-group" }),
    button("Ungroup", () => edit("Ungrouped", "ungroup", { themes: net.clusters }), { id: "ungroup" }),
  ];
  const title = h("h2", { dir: "auto" }, net.group_name, h("span.tag", {}, "group"));
  const names = net.clusters.map((theme) => h("bdi", {}, nameOf(theme)));
  return [
    h("div.spread", {}, title, h("div.buttons", {}, buttons)),
    figures(net, interval(net) && `${interval(net)}.`),
    h("p.soft", {}, "A text counts once here, however many of these themes it has."),
    h("p.words", {}, names),
  ];
}

/** @param {boolean} hasOnlyTheUncoded */
export function generalHeading(hasOnlyTheUncoded) {
  const { described_base: base, n_without: nWithout, n_silent: nSilent, questions, question } = fit();
  let others = `Rows with no theme: ${number(nWithout)}.`;
  if (setup().multi) {
    others = `Rows with no theme: ${number(nWithout)}, counting ${number(nSilent)} with no real answer.`;
  }
  const sharing = questions[question - 1]?.shares_themes_with ?? [];
  return [
    h("h2", {}, hasOnlyTheUncoded ? "Texts with no theme" : "All texts"),
    questions.length > 0 && h("p", { dir: "auto" }, questions[question - 1].title),
    h("p.soft", {}, `Shares are of ${base}. ${others}`),
    sharing.length > 0 && h("p.soft", {}, `An edit here is made under ${sharing.join(" and ")} too.`),
  ];
}
