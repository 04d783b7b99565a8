// @ts-check
// Tones: a theme's three counts, a text's tone in each theme, and changing it.
import { giveTone } from "./coding.js";
import { h, table } from "./dom.js";
import { themeLink } from "./evidence.js";
import { capitalised, number, percent } from "./format.js";
import { nameOf } from "./project.js";

/** @import { Choice } from "./dom.js" */
/** @import { Text, ThemeTones } from "./types.js" */

/** @type {(keyof ThemeTones)[]} */
const TONES = ["positive", "neutral", "negative"];
/** @type {Choice[]} */
export const TONE_CHOICES = [["", "Any"], ...TONES.map((tone) => /** @type {Choice} */ ([tone, capitalised(tone)]))];
export const TONE_KEYS = { "+": "positive", 0: "neutral", "-": "negative" };

/**
 * Make the list that shows and changes a text's tone in one of its themes.
 * @param {Text} text
 * @param {number} place
 * @param {number} tabIndex
 */
export function toneChoice(text, place, tabIndex) {
  const theme = text.themes[place];
  const now = text.tones[place];
  const options = TONES.map((tone) => new Option(tone, tone, false, tone === now));
  if (now === "") options.unshift(h("option", { value: "", selected: true, disabled: true }, "no tone"));
  /** @param {Event} event */
  function onchange(event) {
    const tone = /** @type {HTMLSelectElement} */ (event.target).value;
    return giveTone(text, theme, tone);
  }
  const properties = { id: `tone-${text.row}-${theme}`, "aria-label": `Tone in ${nameOf(theme)}`, onchange, tabIndex };
  return h(`select.tone.${now || "neutral"}`, properties, options);
}

/** @param {ThemeTones} tones */
function total(tones) {
  return tones.positive + tones.neutral + tones.negative;
}

/**
 * @param {ThemeTones} tones
 * @param {number} most
 */
function stackedBar(tones, most) {
  const parts = TONES.map((tone) => {
    const part = h(`i.${tone}`, {});
    part.style.width = `${(100 * tones[tone]) / most}%`;
    return part;
  });
  return h("span.tones", {}, parts);
}

/**
 * Make the line that gives a theme's three counts.
 * @param {ThemeTones | null} tones
 */
export function toneCounts(tones) {
  if (tones === null) return null;
  const counts = TONES.map((tone) => `${number(tones[tone])} ${tone} (${percent(tones[tone] / total(tones), 0)})`);
  return h("p.toned", { id: "tones" }, stackedBar(tones, total(tones)), h("span", {}, counts.join(" · ")));
}

/**
 * Make the table of some themes' counts. Each count leads to its texts.
 * @param {[number, ThemeTones][]} byTheme
 */
export function toneTable(byTheme) {
  const most = Math.max(...byTheme.map(([, tones]) => total(tones)));
  const rows = byTheme.map(([theme, tones]) => [
    themeLink(theme),
    stackedBar(tones, most),
    ...TONES.map((tone) => themeLink(theme, { tone }, number(tones[tone]))),
  ]);
  return table(["Theme", "", ...TONES.map(capitalised)], rows);
}
