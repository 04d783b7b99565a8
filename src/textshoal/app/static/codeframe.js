// @ts-check
// Giving a project a codeframe: before its run, or in place of the themes that were found.
import { dialog } from "./dialog.js";
import { button, chooseFile, h, tick } from "./dom.js";
import { act, fit, project, upload } from "./project.js";

const COLUMNS = "A table with a name column, and if you like description, keywords, examples and group.";

/**
 * @param {string} value
 * @param {string} label
 * @param {string} hint
 */
function choice(value, label, hint) {
  return tick(label, { type: "radio", name: "only", value, checked: value === "false" }, hint);
}

/** Ask for a codeframe, and then what should become of the themes that it lacks. */
export function importCodeframe() {
  chooseFile((file) => {
    const choices = h(
      "fieldset.choices",
      {},
      h("legend", {}, "The themes that it lacks"),
      choice("false", "Keep them", "They stay with their texts, marked as suggested."),
      choice("true", "End them", "The themes become exactly its rows, and the others' texts are coded again."),
    );
    const hint = h("p.soft", {}, "Rows with the same name are merged. A column that it lacks changes nothing.");
    /** @param {FormData} form */
    const submit = (form) => upload("/codeframe", file, { only: String(form.get("only")) });
    const { questions, question } = fit();
    const where = questions.length > 1 ? ` into “${questions[question - 1].name}”` : "";
    dialog(`Import ${file.name}${where}`, [choices, hint], "Import", submit);
  });
}

/** Make the Start screen's offer to code to a codeframe. */
export function firstCodeframe() {
  const name = project().first_codeframe;
  if (name === null) {
    const choose = () => chooseFile((file) => upload("/codeframe", file));
    const about = h("span", {}, "Do you have your own themes? ", h("span.soft", {}, COLUMNS));
    return h("p.spread", {}, about, button("Choose a codeframe", choose, { id: "first-codeframe" }));
  }
  const about = h("span", {}, "The texts will be coded to ", h("b", { dir: "auto" }, name), ".");
  const remove = button("Remove it", () => act("remove_codeframe"), { id: "first-codeframe" });
  return h("p.spread", {}, about, remove);
}
