// @ts-check
// Choosing the columns that the themes are set against, before the run and after it.
import { ask } from "./api.js";
import { dialog } from "./dialog.js";
import { field, h, select, textIn, tick } from "./dom.js";
import { act, address, project, setup } from "./project.js";
import { say } from "./status.js";

/** @import { Choice } from "./dom.js" */
/** @import { Preview, Setup } from "./types.js" */

const SOURCE_FILE = "source_file";
const SINGLE = ["date", "date_order", "score", "score_best", "weight", "weight_kind", "id", "wave"];

/**
 * @param {string[]} columns
 * @returns {Choice[]}
 */
export function columnChoices(columns) {
  return [["", "None"], ...columns.map((name) => /** @type {Choice} */ ([name, labelOf(name)]))];
}

/** @param {string} column */
function labelOf(column) {
  return column === SOURCE_FILE ? "The file that a row is from" : column;
}

/**
 * @param {string} name
 * @param {string} legend
 * @param {string[]} columns
 * @param {string[]} chosen
 * @param {Record<string, string>} titles
 */
export function columnTicks(name, legend, columns, chosen, titles = {}) {
  const ticks = columns.map((value) =>
    tick(labelOf(value), { name, value, checked: chosen.includes(value) }, titles[value]?.slice(0, 80)),
  );
  return h("fieldset.ticks", {}, h("legend", {}, legend), ticks);
}

/**
 * @param {string[]} columns
 * @param {Partial<Setup>} chosen
 */
export function variableFields(columns, chosen) {
  /**
   * @param {"date" | "score" | "weight" | "id" | "wave"} name
   * @param {string} label
   * @param {string} hint
   */
  function column(name, label, hint) {
    const own = name === "wave" ? columns : columns.filter((one) => one !== SOURCE_FILE);
    return field(label, select(columnChoices(own), chosen[name] ?? null, { name }), hint);
  }
  /**
   * @param {"date_order" | "score_best" | "weight_kind"} name
   * @param {string} label
   * @param {Record<string, string>} choices
   */
  function option(name, label, choices) {
    return field(label, select(Object.entries(choices), chosen[name] ?? Object.keys(choices)[0], { name }));
  }
  const main = [
    column("date", "Date", "For what changed over time"),
    column("wave", "Wave", "For a survey that is repeated"),
    column("score", "Score", "A rating, or NPS from 0 to 10"),
    option("score_best", "The best score is", { high: "The highest", low: "The lowest" }),
    column("weight", "Weight", ""),
    column("id", "Id", "Shown with quotes; a row that comes again counts once"),
  ];
  const missing = h("input", { name: "missing", value: chosen.missing?.join(", ") ?? "", placeholder: "None" });
  const least = { name: "min_confidence", type: "number", min: 0, max: 1, step: "any", placeholder: "None" };
  const leastInput = h("input", { ...least, value: chosen.min_confidence || "" });
  const others = [
    option("date_order", "Dates start with", { "": "Detect", dmy: "The day", mdy: "The month", ymd: "The year" }),
    option("weight_kind", "The weights are", { survey: "Survey weights", count: "Counts of rows" }),
    field("Codes for no answer", missing, "Joined by commas, such as 99, -1"),
    field("Least confidence", leastInput, "From 0 to 1; a text below it gets no theme"),
  ];
  const tones = { name: "sentiment", checked: Boolean(chosen.sentiment) };
  return [
    h("div.grid", {}, main),
    columnTicks("by", "Segments to compare", columns, chosen.by ?? []),
    tick("Count praise and complaint", tones, "Outside English, it learns from the score or from your corrections"),
    h("details", { id: "more-options" }, h("summary", {}, "More options"), h("div.grid", {}, others)),
  ];
}

/** @param {FormData} form */
export function variablesIn(form) {
  const codes = (textIn(form, "missing") ?? "").split(",").map((code) => code.trim());
  return {
    ...Object.fromEntries(SINGLE.map((name) => [name, textIn(form, name)])),
    by: form.getAll("by"),
    sentiment: form.has("sentiment"),
    missing: codes.filter(Boolean),
    min_confidence: Number(form.get("min_confidence")),
  };
}

export async function changeColumns() {
  const before = setup();
  /** @type {Preview} */
  const preview = await ask(address("/preview"), "POST", before.reading);
  const used = [before.date, before.score, before.weight, before.id, before.wave, ...before.by];
  const columns = new Set([...preview.fields, ...used.filter((name) => name !== null)]);
  if (project().files.length > 1) columns.add(SOURCE_FILE);
  const texts = [...before.text, ...before.questions];
  const others = [...columns].filter((name) => !texts.includes(name));
  const { element } = dialog("Columns", variableFields(others, before), "Save", async (form) => {
    await act("configure", { setup: { ...before, ...variablesIn(form) } });
    say("Saved.");
  });
  element.classList.add("wide");
}
