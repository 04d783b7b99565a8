// @ts-check
// Adding a later file: its preview, its columns matched to the project's, and the rows that came before.
import { ask, checkSize, Refused } from "./api.js";
import { columnChoices } from "./columns.js";
import { dialog } from "./dialog.js";
import { field, fill, h, select, tick, waiting } from "./dom.js";
import { counted, number } from "./format.js";
import { DETECTED, firstRows, readingFields } from "./preview.js";
import { address, setup, upload } from "./project.js";

/** @import { AdditionPreview, Reading } from "./types.js" */

/**
 * @typedef {object} Choices
 * @property {Reading} [reading]
 * @property {Record<string, string | null>} [columns]
 */

/** @param {string} column */
function roleOf(column) {
  const { text, questions, id, wave, date, score, weight } = setup();
  if (text.includes(column)) return "Texts";
  if (questions.includes(column)) return "Question";
  const roles = { Id: id, Wave: wave, Date: date, Score: score, Weight: weight };
  return Object.entries(roles).find(([, own]) => own === column)?.[0] ?? "Segment";
}

/**
 * @param {AdditionPreview} found
 * @param {(choices: Choices) => unknown} look
 */
function matchFields({ columns, preview, reading }, look) {
  const fields = Object.entries(columns).map(([ours, theirs], at) => {
    const choice = select(columnChoices(preview.fields), theirs, { id: `match-${at}`, "data-column": ours });
    choice.onchange = () => look({ reading, columns: { ...columns, [ours]: choice.value || null } });
    let caution = "";
    if (theirs === null) caution = ours === setup().weight ? "Each row will count once." : "It will be blank.";
    else if (theirs.toLowerCase() !== ours.toLowerCase()) caution = "It has another name here; check that it is right.";
    const made = field(`${roleOf(ours)}: ${ours}`, choice, caution);
    made.classList.toggle("doubtful", caution !== "");
    return made;
  });
  return [h("h3", {}, "Which column is which?"), h("div.grid", {}, fields)];
}

/** @param {AdditionPreview} found */
function repeatsChoice(found) {
  if (found.n_repeats === 0) return null;
  const rows = `${number(found.n_repeats)} of its ${counted(found.preview.n_rows, "row")}`;
  const how = found.by_id ? "They have the same ids." : "They have the same words, and agree in the columns above.";
  const box = { name: "skip", checked: found.repeats_are_sure };
  if (found.repeats_are_sure) return h("div.remark", {}, tick(`Skip ${rows}, which the project already has`, box, how));
  return tick(`Skip ${rows}, which are like earlier ones`, box, "They may be other people's same answers.");
}

/** @param {File} file */
export async function addFile(file) {
  await checkSize(file);
  const content = h("div", {}, waiting("Reading the file"));
  /** @type {Choices} */
  let settled = {};
  let nLooks = 0;
  const { element, send } = dialog(`Add ${file.name}`, content, "Add", (form) => {
    const choices = { ...settled, repeats: form.has("skip") ? "skip" : "keep" };
    return upload("/files", file, { choices: JSON.stringify(choices) });
  });
  element.classList.add("wide");

  /** @param {Choices} choices */
  async function look(choices) {
    nLooks += 1;
    const turn = nLooks;
    /** @param {Reading} reading */
    const reread = (reading) => look({ reading });
    send.disabled = true;
    try {
      /** @type {AdditionPreview} */
      const found = await ask(
        address("/files/preview", { name: file.name, choices: JSON.stringify(choices) }),
        "POST",
        file,
      );
      if (turn !== nLooks) return;
      settled = { reading: found.reading, columns: found.columns };
      const fields = readingFields(found.reading, found.preview.sheets, false, reread);
      const problem = found.problem && h("p.problem", { role: "alert" }, found.problem);
      fill(content, problem, repeatsChoice(found), firstRows(found.preview), fields, matchFields(found, look));
      send.disabled = found.problem !== null;
    } catch (error) {
      if (turn !== nLooks) return;
      const fields = readingFields(
        choices.reading ?? DETECTED,
        error instanceof Refused ? error.sheets : [],
        true,
        reread,
      );
      fill(content, h("p.problem", { role: "alert" }, /** @type {Error} */ (error).message), fields);
    }
  }
  await look({});
}
