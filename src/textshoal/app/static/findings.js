// What hurts the score, what changed, and who says it.
import { address, ask, nameOf, open } from "./api.js";
import { bar, button, fill, h, number, percent, table, waiting } from "./dom.js";
import { changeColumns } from "./setup.js";
import { toneTable } from "./tone.js";

const SVG = "http://www.w3.org/2000/svg";
const link = (id) => h("a", { href: `#${encodeURIComponent(open.id)}/review/${id}`, dir: "auto" }, nameOf(id));
const signed = (value, digits) => `${value < 0 ? "−" : "+"}${Math.abs(value).toFixed(digits)}`;
const card = (title, hint, ...content) => h("section.card", {}, h("h2", { dir: "auto" }, title), h("p.soft", {}, hint), content);
const fromTheMiddle = (share, kind) => bar(Math.abs(share) / 2, kind, 0.5 + Math.min(share, 0) / 2);

function shape(tag, attributes) {
  const made = document.createElementNS(SVG, tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  return made;
}

function sparkline(shares, periods, date) {
  const most = Math.max(...shares, 1e-9);
  const x = (at) => 3 + (194 * at) / Math.max(shares.length - 1, 1);
  const points = shares.flatMap((share, at) => (share === null ? [] : [`${x(at)},${41 - (38 * share) / most}`]));
  const when = x(periods.findLastIndex((period) => period <= date));
  const chart = shape("svg", { viewBox: "0 0 200 44", class: "spark", "aria-hidden": true });
  chart.append(shape("line", { x1: when, x2: when, y1: 0, y2: 44 }), shape("polyline", { points: points.join(" ") }));
  return chart;
}

function impactCard(impacts) {
  const most = Math.max(...impacts.map((one) => Math.abs(one.impact)), 1e-9);
  const row = (one) => [link(one.cluster), one.mean_score.toFixed(2), fromTheMiddle(one.impact / most, one.verdict || "faint"), `${signed(one.impact, 3)} ${one.verdict}`, `${signed(one.impact_low, 3)} to ${signed(one.impact_high, 3)}`];
  return card("What goes with the score", "Impact is the overall mean less what it would be without the theme. It is an association, and need not be a cause.", table(["Theme", "Mean", "", "Impact", "90% interval"], impacts.map(row)));
}

function changesCard({ changes, timeline }) {
  const row = (one) => h("li", {}, h("span", {}, one.text, " ", h("a", { href: link(one.cluster).hash }, "Read")), sparkline(timeline.shares[one.cluster], timeline.periods, one.date));
  return card("What changed", changes.length ? "Only changes beyond chance, the strongest first." : "Nothing, beyond chance.", h("ul.changes", {}, changes.map(row)));
}

function differencesCard([column, differences]) {
  const row = (one) => [link(one.cluster), h("bdi", {}, one.segment), `${one.differs === "higher" ? "▲" : "▼"} ${percent(one.share)}`, percent(one.share_elsewhere), `${number(one.size)} of ${number(one.base)}`];
  const rows = differences.length > 0 && table(["Theme", "Segment", "Share", "Elsewhere", "Texts"], differences.map(row));
  return card(`By ${column}`, rows ? "Only differences beyond chance, the largest first." : "No theme differs beyond chance.", rows);
}

function toneCard(tones) {
  return card("Tone", "How each theme is spoken of, in the words that earned it. Correct a text's tone under Review, and the others learn from it.", toneTable(tones, link));
}

export function findingsScreen() {
  const element = h("div.narrow.wide", {}, waiting("Working out the findings"));
  async function update() {
    const found = await ask(address("/findings"));
    const { date, score, by } = open.project.setup;
    const hint = !(date && score && by.length) && h("p.soft", {}, "With a date, a score and segments, this also says what changed, what hurts and who says it.");
    const summary = h("ul.sentences", {}, found.summary.map((sentence) => h("li", {}, sentence.text)));
    fill(
      element,
      h("section.card", {}, h("div.spread", {}, h("h2", {}, "In short"), button("Choose columns", changeColumns, { id: "columns" })), summary, hint),
      found.impacts && impactCard(found.impacts),
      found.changes && changesCard(found),
      Object.entries(found.differences).map(differencesCard),
      found.tones.length > 0 && toneCard(found.tones),
    );
  }
  return { element, update };
}
