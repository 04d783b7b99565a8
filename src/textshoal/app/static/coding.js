// @ts-check
// Sending a person's coding of one text, or of a selection.
import { isConflict } from "./api.js";
import { dialog } from "./dialog.js";
import { h } from "./dom.js";
import { act, session, setup } from "./project.js";
import { say } from "./status.js";

/** @import { Picked } from "./picker.js" */
/** @import { Text } from "./types.js" */

/**
 * @param {string} action
 * @param {object} details
 * @param {boolean} isSafeToRepeat
 */
async function sendCoding(action, details, isSafeToRepeat) {
  const project = await act(action, details, isSafeToRepeat);
  if (!project.job?.is_running) say(project.messages.join(" "));
}

/**
 * Give one text these themes, and perhaps a new one. If another tab has coded it otherwise, the user chooses.
 * @param {Text} text
 * @param {number[]} themes
 */
export async function codeOne(text, themes, newName = "") {
  const action = newName ? "found" : "correct";
  const details = { rows: [text.row], themes, ...(newName && { name: newName }) };
  const was = text.themes;
  showAsCoded(text, themes);
  try {
    await sendCoding(action, { ...details, was }, true);
  } catch (error) {
    if (!isConflict(error)) throw error;
    const choice = h("p", {}, `${error.message} Cancel keeps that.`);
    dialog("This text was coded twice", choice, "Use mine", () => sendCoding(action, details, true));
  }
}

/**
 * Give one text a tone, in one of its themes or in all. That confirms the themes that the user sees.
 * @param {Text} text
 * @param {number | null} theme
 * @param {string} tone
 */
export function giveTone(text, theme, tone) {
  return sendCoding("tone", { rows: [text.row], themes: text.themes, was: text.themes, theme, tone }, true);
}

/**
 * Change a text as the page has it, until the server answers.
 * @param {Text} text
 * @param {number[]} themes
 */
function showAsCoded(text, themes) {
  if (text.tones.length > 0) text.tones = themes.map((theme) => text.tones[text.themes.indexOf(theme)] ?? "");
  Object.assign(text, { themes, quotes: [], sources: [], is_coded: true, code_again: false });
}

/**
 * Code a selection, given as its rows or as a filter.
 * @param {number[] | object} rows
 * @param {object} details
 */
export function codeMany(rows, details, action = "correct") {
  const dependsOnTheModel = !Array.isArray(rows) || !("themes" in details || ("add" in details && !setup().multi));
  if (dependsOnTheModel && session().isBusy) {
    throw new Error("The work that is running may change these texts' themes. Look at them again once it is done.");
  }
  return sendCoding(action, { rows, ...details }, false);
}

/**
 * @param {number[] | object} rows
 * @param {Picked} picked
 */
export function codeManyAsPicked(rows, { themes, newName, areRemoved }) {
  const details = areRemoved ? { remove: themes } : { add: themes };
  return newName ? codeMany(rows, { ...details, name: newName }, "found") : codeMany(rows, details);
}
