// @ts-check
// The Start screen: a file's first rows, its columns, and the run.
import { addressOf, ask, Refused } from "./api.js";
import { firstCodeframe } from "./codeframe.js";
import { columnTicks, variableFields, variablesIn } from "./columns.js";
import { card, chooseFile, field, fill, h, primary, tick, waiting } from "./dom.js";
import { start } from "./home.js";
import { DETECTED, firstRows, readingFields } from "./preview.js";
import { act, address, project, session } from "./project.js";
import { dismiss } from "./status.js";

/** @import { Preview, Reading, Setup } from "./types.js" */

const OPTIONS = ["multi", "embed", "mask", "count_non_answers"];

/**
 * Make the choice of the columns with texts and, once there are several, of how they go together.
 * @param {Preview} preview
 * @param {Partial<Setup>} chosen
 */
function textFields(preview, chosen) {
  const ticked = [...(chosen.text ?? []), ...(chosen.questions ?? [])];
  const legend = "Tick the column that holds them, or each open question";
  const others = preview.guesses.other_texts.filter((name) => !ticked.includes(name));
  const hint =
    others.length > 0 && h("p.remark", {}, `These columns hold texts too: ${others.slice(0, 8).join(" · ")}`);
  const columns = columnTicks("text", legend, preview.fields, ticked, preview.titles);
  const areJoined = (chosen.text?.length ?? 0) > 1;
  const kind = { type: "radio", name: "kind" };
  const kinds = h(
    "fieldset.choices",
    {},
    h("legend", {}, "These columns are"),
    tick(
      "Separate questions",
      { ...kind, value: "questions", checked: !areJoined },
      "Each has its own themes and base",
    ),
    tick("Parts of one text", { ...kind, value: "joined", checked: areJoined }, "Such as a subject and a message"),
  );
  const sharing = h("div");
  const element = h("div", { onchange }, columns, hint, kinds, sharing);

  /** @param {string} name */
  function tickedAs(name) {
    const boxes = element.querySelectorAll(`[name=${name}]:checked`);
    return [...boxes].map((box) => /** @type {HTMLInputElement} */ (box).value);
  }
  /** @param {string[]} shared */
  function draw(shared) {
    const names = tickedAs("text");
    kinds.hidden = names.length < 2;
    const question = "Questions that share one set of themes, such as likes and dislikes (optional)";
    fill(sharing, !kinds.hidden && tickedAs("kind")[0] === "questions" && columnTicks("same", question, names, shared));
  }
  /** @param {Event} event */
  function onchange(event) {
    if (!sharing.contains(/** @type {Node} */ (event.target))) draw(tickedAs("same"));
  }
  draw(chosen.same_themes?.[0] ?? []);
  return element;
}

/**
 * @param {Preview} preview
 * @param {Partial<Setup>} chosen
 */
function themeFields(preview, chosen) {
  const { can_embed: canEmbed } = project();
  const ofMeaning = canEmbed
    ? "Slower, and usually better. It downloads a small model once, and sends nothing."
    : "This needs the embed extra, which is not installed.";
  const count = { name: "n_clusters", type: "number", min: 1, max: 2000, placeholder: "Automatic" };
  const several = { name: "multi", checked: chosen.multi };
  const nonAnswers = { name: "count_non_answers", checked: chosen.count_non_answers };
  const random = { name: "label_kind", checked: chosen.label_kind === "random" };
  const labels = h(
    "details",
    { id: "labels", open: Boolean(chosen.labels?.length) },
    h("summary", {}, "Codes that you already have"),
    columnTicks("labels", "The columns that hold them, for a single question", preview.fields, chosen.labels ?? []),
    tick("The coded rows were chosen at random", random, "They then give the counts intervals"),
  );
  return [
    tick("A text can have several themes", several, "For reviews and longer answers"),
    tick("Use meaning as well as words", { name: "embed", checked: chosen.embed, disabled: !canEmbed }, ofMeaning),
    tick("Count non-answers, such as “n/a”, as a theme", nonAnswers, "They are then in the base of the shares"),
    tick("Hide e-mail addresses and long numbers in the report and the model", { name: "mask", checked: chosen.mask }),
    h("div.grid", {}, field("How many themes", h("input", { ...count, value: chosen.n_clusters ?? "" }))),
    labels,
  ];
}

/**
 * @param {FormData} form
 * @param {Reading} reading
 */
function setupIn(form, reading) {
  const columns = form.getAll("text");
  const shared = form.getAll("same");
  const areQuestions = columns.length > 1 && form.get("kind") === "questions";
  if (columns.length === 0) throw new Error("Tick the column that holds the texts.");
  if (areQuestions && form.has("labels")) {
    throw new Error("Codes that you already have can be for only one question; tick one question, or no codes.");
  }
  return {
    ...variablesIn(form),
    ...Object.fromEntries(OPTIONS.map((name) => [name, form.has(name)])),
    text: areQuestions ? [] : columns,
    questions: areQuestions ? columns : [],
    same_themes: areQuestions && shared.length > 1 ? [shared] : [],
    labels: form.getAll("labels"),
    label_kind: form.has("label_kind") && form.has("labels") ? "random" : "picked",
    n_clusters: Number(form.get("n_clusters")) || null,
    reading,
  };
}

/**
 * @param {Preview} preview
 * @param {Reading} reading
 * @param {HTMLElement} codeframe
 */
function runForm(preview, reading, codeframe) {
  const saved = project().tried ?? project().setup;
  const fitsTheFile = saved && [...saved.text, ...saved.questions].every((name) => preview.fields.includes(name));
  /** @type {Partial<Setup>} */
  const chosen = fitsTheFile ? saved : preview.guesses;
  const form = h(
    "form.run",
    {},
    card("The texts", "", textFields(preview, chosen)),
    card(
      "For the findings",
      "All of these are optional, and can be changed later.",
      variableFields(preview.fields, chosen),
    ),
    card("The themes", "", themeFields(preview, chosen), codeframe),
    h("div.buttons.sticky", {}, h("button.primary", { type: "submit" }, "Find the themes")),
  );
  form.onsubmit = async (event) => {
    event.preventDefault();
    if (session().isBusy || session().nWaiting > 0) return;
    dismiss();
    await act("run", { setup: setupIn(new FormData(form), reading) });
  };
  return form;
}

export function setupScreen() {
  const element = h("div.narrow.wide", {}, waiting("Reading the file"));
  const codeframe = h("div");
  const { id } = session();

  /** @param {File} file */
  async function replace(file) {
    await start(file);
    await ask(addressOf(id), "DELETE");
    await ask(addressOf(id, "/erase"), "POST");
  }

  /** @param {Reading} reading */
  async function read(reading) {
    try {
      /** @type {Preview} */
      const preview = await ask(address("/preview"), "POST", reading);
      const file = card("The file", "", firstRows(preview), readingFields(reading, preview.sheets, false, read));
      fill(element, file, runForm(preview, reading, codeframe));
    } catch (error) {
      const reason = h("p.problem", { role: "alert" }, /** @type {Error} */ (error).message);
      const isUntouched = !project().undo && !project().redo;
      const another = primary("Choose another file", () => chooseFile(isUntouched ? replace : start));
      const fields = readingFields(reading, error instanceof Refused ? error.sheets : [], true, read);
      fill(element, card("This file could not be read", "", reason, another, fields));
    }
  }

  read((project().tried ?? project().setup)?.reading ?? DETECTED);
  return { element, update: () => fill(codeframe, firstCodeframe()) };
}
