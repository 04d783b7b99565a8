// @ts-check
// A file's first rows, and the choices of how it is read.
import { field, h, select, table, textIn, tick } from "./dom.js";
import { counted } from "./format.js";

/** @import { Choice } from "./dom.js" */
/** @import { Preview, Reading } from "./types.js" */

/** @type {Reading} */
export const DETECTED = { encoding: null, delimiter: null, header_row: null, sheet: null, quotes: true };

/** @param {Preview} preview */
export function firstRows(preview) {
  const size = `${counted(preview.n_rows, "row")} and ${counted(preview.columns.length, "column")}`;
  return [
    h("p", { id: "file-size" }, `The file has ${size}. These are the first.`),
    preview.messages.map((message) => h("p.remark", {}, message)),
    h("div.preview", {}, table(preview.columns.slice(0, preview.rows[0]?.length), preview.rows)),
  ];
}

/**
 * Make the fields that say how a file is read. A change to any of them reads it again.
 * @param {Reading} reading
 * @param {string[]} sheets
 * @param {boolean} isOpen
 * @param {(reading: Reading) => unknown} reread
 */
export function readingFields(reading, sheets, isOpen, reread) {
  /**
   * @param {"header_row" | "delimiter" | "encoding"} name
   * @param {string} label
   */
  function input(name, label, hint = "") {
    const type = name === "header_row" ? "number" : "text";
    const properties = { id: name, name, type, min: 0, placeholder: "Detect", value: reading[name] ?? "" };
    return field(label, h("input", properties), hint);
  }
  /** @type {Choice[]} */
  const choices = [["", "Detect"], ...sheets.map((name) => /** @type {Choice} */ ([name, name]))];
  const sheet = field("Sheet", select(choices, reading.sheet, { id: "sheet", name: "sheet" }));
  const fields = [
    input("header_row", "Header row", "0 if there is none"),
    input("delimiter", "Delimiter", "Such as ; or tab"),
    input("encoding", "Encoding", "Such as cp1252"),
  ];
  const quotes = tick("No quotes", { name: "no_quotes", checked: !reading.quotes }, "Quotation marks are plain text");
  const isChosen = JSON.stringify({ ...reading, sheet: null }) !== JSON.stringify(DETECTED);
  const details = h("details", { open: isOpen || isChosen }, h("summary", {}, "How the file is read"));
  details.append(h("div.grid", {}, fields), quotes);
  const made = h("div", {}, sheets.length > 1 && h("div.grid", {}, sheet), details);

  made.onchange = (event) => {
    event.stopPropagation();
    const form = new FormData();
    for (const control of made.querySelectorAll("input, select")) {
      const { name, value, type, checked } = /** @type {HTMLInputElement} */ (control);
      if (type !== "checkbox" || checked) form.set(name, value);
    }
    const row = textIn(form, "header_row");
    reread({
      encoding: textIn(form, "encoding"),
      delimiter: textIn(form, "delimiter"),
      header_row: row === null ? null : Number(row),
      sheet: textIn(form, "sheet"),
      quotes: !form.has("no_quotes"),
    });
  };
  made.onkeydown = (event) => {
    if (event.key !== "Enter" || !(event.target instanceof HTMLInputElement)) return;
    event.preventDefault(); // it would submit the form around these fields
    event.target.blur();
  };
  return made;
}
