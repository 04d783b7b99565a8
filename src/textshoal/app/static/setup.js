// Choosing a file's columns, before the run and after it.
import { act, address, ask, open } from "./api.js";
import { button, chooseFile, dialog, field, fill, h, primary, select, table, tick, waiting } from "./dom.js";
import { firstCodeframe } from "./codeframe.js";
import { start } from "./home.js";

const columnsOr = (none, columns) => [["", none], ...columns.map((name) => [name, name])];
const ticks = (name, legend, columns, chosen) =>
  h("fieldset.ticks", {}, h("legend", {}, legend), columns.map((column) => tick(column, { name, value: column, checked: chosen.includes(column) })));

function questionFields(columns, chosen) {
  const pick = (name, label, options) => field(label, select(options, chosen[name] ?? options[0][0], { name }));
  return [
    h(
      "div.grid",
      {},
      pick("date", "Date", columnsOr("None", columns)),
      pick("score", "Score", columnsOr("None", columns)),
      pick("weight", "Weight", columnsOr("None", columns)),
      pick("date_order", "Dates start with", [["", "Detect"], ["dmy", "The day"], ["mdy", "The month"]]),
      pick("score_best", "The best score is", [["high", "The highest"], ["low", "The lowest"]]),
      pick("weight_kind", "The weights are", [["survey", "Survey weights"], ["count", "Counts of rows"]]),
    ),
    ticks("by", "Segments to compare", columns, chosen.by),
    tick("Count praise and complaint in each theme", { name: "sentiment", checked: Boolean(chosen.sentiment) }, "Outside English, it learns from the score or from your corrections"),
  ];
}

function questionsIn(form) {
  const single = ["date", "date_order", "score", "score_best", "weight", "weight_kind"].map((name) => [name, form.get(name) || null]);
  return { ...Object.fromEntries(single), by: form.getAll("by"), sentiment: form.has("sentiment") };
}

export async function changeColumns() {
  const { setup, files } = open.project;
  const { columns } = await ask(address("/preview"), "POST", setup.reading);
  const fields = questionFields([...new Set([...columns, ...(files.length > 1 ? ["source_file"] : [])])], setup);
  dialog("Columns", fields, "Save", (form) => act("configure", { setup: { ...setup, ...questionsIn(form) } }));
}

function readingFields(reading, isOpen, reread) {
  const input = (name, label, placeholder, type = "text") => field(label, h("input", { name, placeholder, type, min: 0, value: reading[name] ?? "" }));
  const onsubmit = (event) => {
    event.preventDefault();
    const form = new FormData(event.target);
    const [encoding, delimiter, sheet, row] = ["encoding", "delimiter", "sheet", "header_row"].map((name) => form.get(name) || null);
    reread({ encoding, delimiter, sheet, header_row: row === null ? null : Number(row), quotes: !form.has("no_quotes") });
  };
  const fields = [input("sheet", "Sheet", "Detect"), input("header_row", "Header row (0 for none)", "Detect", "number"), input("delimiter", "Delimiter", "Detect"), input("encoding", "Encoding", "Detect")];
  const form = h("form", { onsubmit }, h("div.grid", {}, fields), tick("No quotes: read quotation marks as plain text", { name: "no_quotes", checked: reading.quotes === false }), button("Read again", null, { type: "submit" }));
  return h("details", { open: isOpen }, h("summary", {}, "How the file is read"), form);
}

function choices(preview, reading, codeframe) {
  const saved = open.project.setup;
  const chosen = saved?.text.every((name) => preview.fields.includes(name)) ? saved : preview.guesses;
  const onsubmit = async (event) => {
    event.preventDefault();
    const form = new FormData(event.target);
    if (!form.has("text")) throw new Error("Choose the column that holds the texts.");
    const options = Object.fromEntries(["multi", "embed", "mask", "count_non_answers"].map((name) => [name, form.has(name)]));
    const setup = { ...questionsIn(form), ...options, text: form.getAll("text"), n_clusters: Number(form.get("n_clusters")) || null, reading };
    await act("configure", { setup });
    await act("run");
  };
  const option = (name, label, hint, disabled = false) => tick(label, { name, checked: Boolean(chosen[name]), disabled }, hint);
  const { can_embed: canEmbed } = open.project;
  return h(
    "form",
    { onsubmit },
    h("section.card", {}, h("h2", {}, "The texts"), ticks("text", "Their column; several are joined", preview.fields, chosen.text), h("p.soft", {}, "For a second open question, start another project from this file afterwards, under Share.")),
    h("section.card", {}, h("h2", {}, "For the findings"), questionFields(preview.columns, chosen)),
    h(
      "section.card",
      {},
      h("h2", {}, "The themes"),
      option("multi", "A text can have several themes", "For reviews and longer answers"),
      option("embed", "Use meaning as well as words", canEmbed ? "Slower and usually better. It downloads a language model once, and sends nothing." : "Needs the embed extra", !canEmbed),
      option("count_non_answers", "Count non-answers, such as “n/a”, as a theme", "They are then in the base of the shares"),
      option("mask", "Hide e-mail addresses and long numbers in the report and the model"),
      h("div.grid", {}, field("How many themes", h("input", { name: "n_clusters", type: "number", min: 1, max: 2000, placeholder: "Automatic", value: chosen.n_clusters ?? "" }))),
      codeframe,
    ),
    h("div.buttons.sticky", {}, primary("Find the themes", null, { type: "submit" })),
  );
}

export function setupScreen() {
  const element = h("div.narrow.wide");
  const codeframe = h("div");
  const replace = () => {
    const discarded = address();
    chooseFile((file) => start(file).then(() => ask(discarded, "DELETE")));
  };
  async function read(reading) {
    fill(element, waiting("Reading the file"));
    try {
      const preview = await ask(address("/preview"), "POST", reading);
      const rows = table(preview.columns.slice(0, preview.rows[0].length), preview.rows);
      const notes = preview.messages.map((message) => h("p.remark", {}, message));
      fill(element, h("section.card.preview", {}, h("h2", {}, "The first rows"), notes, rows, readingFields(reading, false, read)), choices(preview, reading, codeframe));
    } catch (error) {
      const reason = h("p.problem", { role: "alert" }, error.message);
      fill(element, h("section.card", {}, h("h2", {}, "This file could not be read"), reason, primary("Choose another file", replace), readingFields(reading, true, read)));
    }
  }
  read(open.project.setup?.reading ?? {});
  return { element, update: () => fill(codeframe, firstCodeframe()) };
}
