// @ts-check
// The charts of sizes, impacts and time, as Plotly's figures.

/** @import { Question } from "./question.js" */
/** @import { Cluster, Figure, Timeline } from "./types.js" */

export const FONT = { family: getComputedStyle(document.body).fontFamily, color: "#1c2530" };
export const CONFIG = { displayModeBar: false, responsive: true, showTips: false };
const PICTURE_BARS = 25;
const MOST_LINES = 5;

/**
 * Escape a user's text for Plotly, which reads tags and entities in labels.
 * @param {string} text
 */
export function escaped(text) {
  return text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
}

/**
 * Give a figure the title that it needs once it is out of the page.
 * @param {Question} question
 * @param {Figure} figure
 * @param {string} title
 * @param {string} remark
 * @returns {Figure}
 */
export function titled(question, figure, title, remark) {
  const text = `<b>${title}</b><br><sub>${escaped(question.data.title)} · ${remark}</sub>`;
  const margin = { t: 90, b: 50, l: 60, r: 30 };
  return { data: figure.data, layout: { ...figure.layout, title: { text, x: 0.02 }, margin, font: FONT } };
}

/**
 * @param {Question} question
 * @param {Cluster[]} themes
 * @param {object} bars
 * @param {object} xaxis
 * @returns {Figure}
 */
function barFigure(question, themes, bars, xaxis) {
  const y = themes.map((_, at) => at);
  const ticktext = themes.map((one) => `${escaped(one.name)}${one.mark ? ` (${one.mark})` : ""} `);
  const yaxis = { tickvals: y, ticktext, autorange: "reversed", automargin: true };
  const trace = { type: "bar", orientation: "h", y, marker: { color: question.data.colours[0] }, ...bars };
  return { data: [trace], layout: { xaxis, yaxis, height: 170 + 26 * themes.length } };
}

/** @param {Question} question */
export function sizesPicture(question) {
  const themes = question.data.clusters.toSorted((a, b) => b.size - a.size).slice(0, PICTURE_BARS);
  const bars = {
    x: themes.map((one) => one.share),
    texttemplate: "%{x:.1%}",
    textposition: "outside",
    cliponaxis: false,
  };
  const figure = barFigure(question, themes, bars, { tickformat: ".0%" });
  const weights = question.data.isWeighted ? ", weighted" : "";
  return titled(question, figure, "Largest themes", `${themes.length} of ${question.largest.length} themes${weights}.`);
}

/** @param {Question} question */
export function impactPicture(question) {
  const { impacts } = question.data;
  const strongest = impacts.toSorted((a, b) => Math.abs(b.impact) - Math.abs(a.impact)).slice(0, PICTURE_BARS);
  const shown = impacts.filter((one) => strongest.includes(one));
  const themes = shown.map((one) => question.cluster(one.cluster));
  const errors = { array: shown.map((one) => one.impact_high - one.impact) };
  const figure = barFigure(question, themes, { x: shown.map((one) => one.impact), error_x: errors }, {});
  return titled(question, figure, "Impact on the overall score", "The worst come first. The lines are 90% intervals.");
}

/**
 * Return the themes that the timeline has counts for, the largest first.
 * @param {Question} question
 * @param {Timeline} timeline
 */
export function followable(question, timeline) {
  const counted = new Set(question.data.clusters.slice(0, timeline.counts.length));
  return question.largest.filter((cluster) => counted.has(cluster));
}

/**
 * @param {Question} question
 * @param {Timeline} timeline
 * @returns {Figure}
 */
export function timelineFigure(question, timeline) {
  const { periods, counts, totals, thin } = timeline;
  const chosen = question.control("followed").value;
  const known = followable(question, timeline);
  const ids = chosen ? [Number(chosen)] : [...timeline.changed, ...known.map((cluster) => cluster.id)];
  const themes = [...new Set(ids)].map((id) => question.cluster(id)).filter((cluster) => known.includes(cluster));
  const lines = themes.slice(0, MOST_LINES).map((cluster, at) => {
    const own = counts[question.data.clusters.indexOf(cluster)];
    return {
      x: periods,
      y: own.map((count, period) => (thin[period] ? null : count / totals[period])),
      text: own.map((count, period) => `${count} of ${totals[period]}`),
      name: escaped(cluster.name),
      hovertemplate: "%{y:.1%} (%{text})",
      mode: "lines+markers",
      line: { color: question.data.colours[at], width: 2 },
      marker: { size: periods.length > 40 ? 3 : 6 },
    };
  });
  const hasRoomForCounts = periods.length * 32 < question.part("timeline").clientWidth;
  const base = question.data.isWeighted ? "weighted base" : "texts";
  const bars = {
    type: "bar",
    x: periods,
    y: totals,
    yaxis: "y2",
    name: base,
    marker: { color: thin.map((isThin) => (isThin ? "#dde2e8" : "#8794a3")) },
    text: hasRoomForCounts ? totals.map((total) => total.toFixed(0)) : [],
    textposition: "outside",
    cliponaxis: false,
    hovertemplate: "%{y}",
    showlegend: false,
  };
  const layout = {
    xaxis: { type: "date", fixedrange: true, showgrid: false, anchor: "y2" },
    yaxis: { tickformat: ".0%", rangemode: "tozero", fixedrange: true, domain: [0.28, 1] },
    yaxis2: { title: { text: base }, fixedrange: true, domain: [0, 0.18], nticks: 3 },
    margin: { l: 55, r: 10, t: 10, b: 30 },
    showlegend: true,
    legend: { orientation: "h" },
    hovermode: "x unified",
    font: FONT,
  };
  return { data: [...lines, bars], layout };
}

/** @param {Question} question */
export function startTimeline(question) {
  const { timeline } = question.data;
  if (timeline === null) return;
  const choice = question.control("followed");
  const draw = () => {
    const { data, layout } = timelineFigure(question, timeline);
    Plotly.react(question.part("timeline"), data, layout, CONFIG);
  };
  choice.append(...followable(question, timeline).map((cluster) => new Option(cluster.name, String(cluster.id))));
  choice.addEventListener("change", draw);
  draw();
}
