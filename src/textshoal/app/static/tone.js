// @ts-check
// Tones: a theme's three counts, a text's tone in each theme, and changing it.
import { act, nameOf } from "./api.js";
import { h, number, percent, table } from "./dom.js";

/** @import { Text, ThemeTones, Tone } from "./types.js" */

/** @type {Tone[]} */
const TONES = ["positive", "neutral", "negative"];
export const TONE_CHOICES = [["", "Any"], ...TONES.map((tone) => [tone, capitalised(tone)])];
/** @type {Record<string, Tone>} */
export const TONE_KEYS = { "+": "positive", 0: "neutral", "-": "negative" };

/** @param {string} word */
function capitalised(word) {
  return word[0].toUpperCase() + word.slice(1);
}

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
  if (now === "") options.unshift(new Option("no tone", "", false, true));
  /** @param {Event} event */
  function onchange(event) {
    const tone = /** @type {HTMLSelectElement} */ (event.target).value;
    return act("tone", { rows: [text.row], theme, tone });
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
 * Make the table of every theme's counts, with the most complaints first.
 * @param {[number, ThemeTones][]} byTheme
 * @param {(theme: number) => HTMLElement} link
 */
export function toneTable(byTheme, link) {
  const most = Math.max(...byTheme.map(([, tones]) => total(tones)));
  const ranked = byTheme.toSorted(([, a], [, b]) => b.negative - a.negative);
  const rows = ranked.map(([theme, tones]) => [
    link(theme),
    stackedBar(tones, most),
    ...TONES.map((tone) => number(tones[tone])),
  ]);
  return table(["Theme", "", ...TONES.map(capitalised)], rows);
}
