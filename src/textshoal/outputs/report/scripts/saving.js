// @ts-check
// Saving a chart as a picture, and a chart or a table as CSV.
import { element } from "./dom.js";
import { impactPicture, sizesPicture, timelineFigure, titled } from "./figures.js";
import { mapPicture } from "./map.js";

/** @import { Question } from "./question.js" */
/** @import { Cell, Figure } from "./types.js" */

/**
 * @param {string} name
 * @param {Blob} blob
 */
function saveFile(name, blob) {
  const href = URL.createObjectURL(blob);
  element("a", { href, download: name }).click();
  setTimeout(URL.revokeObjectURL, 60000, href);
}

/**
 * Write a cell as CSV. As in the command's tables, one that a spreadsheet would run gets an apostrophe.
 * @param {Cell} cell
 */
function csvCell(cell) {
  if (typeof cell !== "string") return cell;
  return `"${cell.replace(/^(?='*[=+\-@\t\r])/, "'").replaceAll('"', '""')}"`;
}

/**
 * @param {string} name
 * @param {Cell[][]} rows
 */
export function saveTable(name, rows) {
  const lines = rows.map((row) => `${row.map(csvCell).join(",")}\r\n`);
  saveFile(`${name}.csv`, new Blob(["\ufeff", ...lines], { type: "text/csv" }));
}

/**
 * Return what a cell of the page stands for: its number, or else its words.
 * @param {HTMLTableCellElement} cell
 */
function cellValue(cell) {
  const { number, value } = cell.dataset;
  if (number === undefined) return value ?? cell.textContent;
  return Number.isNaN(Number(number)) ? null : Number(number);
}

/**
 * @param {Question} question
 * @param {string} name
 * @returns {Cell[][]}
 */
function tableOf(question, name) {
  const { clusters, codeframe, impacts, points, texts, timeline } = question.data;
  if (name === "codeframe") return codeframe;
  if (name === "sizes") {
    return [
      ["theme", "size", "share", "mark"],
      ...question.largest.map((one) => [one.name, one.size, one.share, one.mark]),
    ];
  }
  if (name === "map") {
    return [["x", "y", "theme"], ...points.map(([x, y, text]) => [x, y, question.cluster(texts[text][1][0]).name])];
  }
  if (name === "impact") {
    const names = /** @type {const} */ (["n_scored", "mean_score", "impact", "impact_low", "impact_high"]);
    const rows = impacts.map((one) => [question.cluster(one.cluster).name, ...names.map((own) => one[own])]);
    return [["theme", ...names], ...rows];
  }
  if (name === "timeline" && timeline !== null) {
    const { periods, counts, totals } = timeline;
    const rows = periods.map((period, at) => [period, totals[at], ...counts.map((own) => own[at])]);
    return [["period", "base", ...counts.map((_, place) => clusters[place].name)], ...rows];
  }
  const table = /** @type {HTMLTableElement} */ (question.part(name));
  const isKept = (/** @type {HTMLElement} */ part) => part.dataset.skipped === undefined;
  return [...table.rows].filter(isKept).map((row) => [...row.cells].filter(isKept).map(cellValue));
}

/**
 * @param {Question} question
 * @param {string} name
 * @returns {Figure}
 */
function pictureOf(question, name) {
  const { timeline } = question.data;
  if (name === "timeline" && timeline !== null) {
    const remark = "The bars are the base of the shares.";
    return titled(question, timelineFigure(question, timeline), `Shares by ${timeline.unit}`, remark);
  }
  if (name === "map") return mapPicture(question);
  return name === "impact" ? impactPicture(question) : sizesPicture(question);
}

/**
 * @param {Question} question
 * @param {string} name
 */
async function savePicture(question, name) {
  const figure = pictureOf(question, name);
  const url = await Plotly.toImage(figure, {
    format: "png",
    width: 1000,
    height: figure.layout.height ?? 560,
    scale: 2,
  });
  const bytes = Uint8Array.from(atob(url.split(",")[1]), (letter) => letter.charCodeAt(0));
  saveFile(`${question.prefix}${name}.png`, new Blob([bytes], { type: "image/png" }));
}

/** @param {Question} question */
export function startSaving(question) {
  question.root.addEventListener("click", (event) => {
    if (!(event.target instanceof HTMLButtonElement)) return;
    const { picture, table } = event.target.dataset;
    if (picture) savePicture(question, picture);
    if (table) saveTable(question.prefix + table, tableOf(question, table));
  });
}
