// @ts-check
// What hurts the score, what changed, and who says it.
import { ask } from "./api.js";
import { changeColumns } from "./columns.js";
import { bar, button, card, fill, h, table, waiting } from "./dom.js";
import { shortList, themeLink } from "./evidence.js";
import { number, percent, signed, signedRange } from "./format.js";
import { address, fit, setup } from "./project.js";
import { sparkline } from "./sparkline.js";
import { toneTable } from "./tone.js";
import { wavesCard } from "./waves.js";

/** @import { DescribedChange, Findings, Segment, ThemeScore, Timeline } from "./types.js" */

/** @param {ThemeScore[]} impacts */
function impactCard(impacts) {
  const most = Math.max(...impacts.map((one) => Math.abs(one.impact ?? 0)), 1e-9);
  /** @param {ThemeScore} one */
  function row(one) {
    const share = (one.impact ?? 0) / most;
    const fromTheMiddle = bar(Math.abs(share) / 2, one.verdict || "faint", 0.5 + Math.min(share, 0) / 2);
    const interval = signedRange(one.impact_low, one.impact_high, 3);
    const impact = `${signed(one.impact, 3)} ${one.verdict}`;
    return [themeLink(one.cluster), one.mean_score?.toFixed(2), fromTheMiddle, impact, interval];
  }
  /** @param {ThemeScore} one */
  const strength = (one) => Math.abs(one.impact ?? 0) + (one.verdict ? most : 0);
  const strongest = impacts.toSorted((a, b) => strength(b) - strength(a));
  const list = shortList("impacts", strongest, impacts.length, (shown) => {
    const worstFirst = impacts.filter((one) => shown.includes(one));
    return table(["Theme", "Mean", "", "Impact", "90% interval"], worstFirst.map(row));
  });
  const hint =
    `${setup().score_best === "high" ? "Higher" : "Lower"} is better. Impact is the overall mean less what it would ` +
    `be without the theme${setup().multi ? ", allowing for a text's other themes" : ""}. It is an association, and ` +
    "need not be a cause. Grey bars are within chance, allowing for the number of themes.";
  return card("What goes with the score", hint, list);
}

/**
 * @param {DescribedChange[]} changes
 * @param {number} total
 * @param {Timeline} timeline
 */
function changesCard(changes, total, timeline) {
  /** @param {DescribedChange} one */
  function item(one) {
    const period = { since: one.since, ...(one.through && { until: one.through }) };
    const text = h("span", {}, one.text, " ", themeLink(one.cluster, period, "Read them"));
    return h("li", {}, text, sparkline(timeline.shares[one.cluster], timeline.periods, one.date));
  }
  if (total === 0) return card("What changed", "Nothing, beyond chance.");
  const hint = `Only changes beyond chance, the strongest first. Each chart has the theme's share by ${timeline.unit}.`;
  const list = shortList("changes", changes, total, (shown) => h("ul.changes", {}, shown.map(item)));
  return card("What changed", hint, list);
}

/**
 * @param {string} column
 * @param {Segment[]} differences
 * @param {number} total
 */
function differencesCard(column, differences, total) {
  /** @param {Segment} one */
  function row(one) {
    const link = themeLink(one.cluster, { column, segment: one.segment });
    const share = `${one.differs === "higher" ? "▲" : "▼"} ${percent(one.share)}`;
    const count = `${number(one.size)} of ${number(one.base)}`;
    return [link, h("bdi", {}, one.segment), share, percent(one.share_elsewhere), count];
  }
  if (total === 0) return card(`By ${column}`, "No theme differs beyond chance. Banner has every share.");
  const headings = ["Theme", "Segment", "Share", "Elsewhere", fit().is_weighted ? "Weighted" : "Texts"];
  const list = shortList(`by ${column}`, differences, total, (shown) => table(headings, shown.map(row)));
  return card(`By ${column}`, "Only differences beyond chance, the largest first. Banner has every share.", list);
}

/** @param {Findings["tones"]} tones */
function toneCard(tones) {
  const ranked = tones.toSorted(([, a], [, b]) => b.negative - a.negative);
  const counts = fit().is_weighted ? " The counts are weighted." : "";
  const hint = `How each theme is spoken of, with the most complaints first.${counts} Correct a tone under Review.`;
  return card("Tone", hint, shortList("tones", ranked, ranked.length, toneTable));
}

/** @param {Findings} found */
function summaryCard(found) {
  const { date, wave, score, by } = setup();
  const hint = "With a date or a wave, a score and segments, this also says what changed, what hurts and who says it.";
  const columns = button("Choose columns", changeColumns, { id: "columns" });
  const sentences = found.summary.map((sentence) => h("li", {}, sentence.text));
  return h(
    "section.card",
    {},
    h("div.spread", {}, h("h2", {}, "In short"), columns),
    h("ul.sentences", {}, sentences),
    !((date || wave) && score && by.length > 0) && h("p.soft", {}, hint),
  );
}

export function findingsScreen() {
  const element = h("div.narrow.wide", {}, waiting("Working out the findings"));
  async function update() {
    /** @type {Findings} */
    const found = await ask(address("/findings"));
    if (!element.isConnected) return;
    const byColumn = Object.entries(found.differences).filter(([column]) => column !== setup().wave);
    fill(
      element,
      summaryCard(found),
      found.impacts && impactCard(found.impacts),
      wavesCard(found),
      found.changes && found.timeline && changesCard(found.changes, found.n_changes, found.timeline),
      byColumn.map(([column, own]) => differencesCard(column, own, found.n_differences[column])),
      found.tones.length > 0 && toneCard(found.tones),
    );
  }
  return { element, update };
}
