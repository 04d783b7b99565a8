// @ts-check
// The dialog that chooses themes for one text or many, or names a new one.
import { dialog } from "./dialog.js";
import { button, field, fill, h, tick } from "./dom.js";
import { counted } from "./format.js";
import { fit, setup } from "./project.js";

/** @import { Theme } from "./types.js" */

/**
 * @typedef {object} Picked
 * @property {number[]} themes
 * @property {string} newName that of a theme to make, or ""
 * @property {boolean} areRemoved
 */

const SHORTEST_MISTYPED = 3;

/**
 * Say whether some word of a name is what was typed, but for one letter.
 * @param {string} name
 * @param {string} typed
 */
function isNearly(name, typed) {
  /** @param {string} word */
  const shortened = (word) => [word, ...[...word].map((_, at) => word.slice(0, at) + word.slice(at + 1))];
  const forms = new Set(shortened(typed));
  const words = [name, ...name.split(/\s+/)];
  return typed.length >= SHORTEST_MISTYPED && words.some((word) => shortened(word).some((form) => forms.has(form)));
}

/**
 * Find the themes whose names hold what was typed, the likeliest first; and those that nearly do.
 * @param {string} typed in lower case
 * @param {Set<number>} chosen
 */
function matches(typed, chosen) {
  /** @param {Theme} theme */
  function rank(theme) {
    const name = theme.name.toLowerCase();
    if (typed === "") return chosen.has(theme.cluster) ? 0 : 1;
    if (name === typed) return 0;
    return name.startsWith(typed) ? 1 : 2;
  }
  const themes = fit().themes.toSorted((a, b) => rank(a) - rank(b) || a.name.localeCompare(b.name));
  const holding = themes.filter((theme) => theme.name.toLowerCase().includes(typed));
  const near = themes.filter((theme) => !holding.includes(theme) && isNearly(theme.name.toLowerCase(), typed));
  return { holding, near, exact: holding.find((theme) => theme.name.toLowerCase() === typed) };
}

/**
 * @param {number} count how many texts it is for
 * @param {number[] | null} own the themes of the one text, if it is for one
 * @param {(picked: Picked) => unknown} save is called once the dialog has closed
 */
export function pickThemes(count, own, save, words = "") {
  const isMulti = setup().multi;
  const chosen = new Set(own ?? []);
  const input = h("input", { id: "find-theme", oninput: draw, maxLength: 200, dir: "auto", autocomplete: "off" });
  const list = h("div.options", { role: "group", "aria-label": "Themes" });
  const advice = h("p.soft", { role: "status" });
  const removing = tick("Take these themes away, and do not add them", { name: "removes" });
  const search = field("Find a theme, or name a new one", input);
  const content = h(
    "div",
    { onkeydown },
    words && h("blockquote", { dir: "auto", tabIndex: -1 }, words),
    search,
    advice,
    list,
    isMulti && own === null && removing,
  );
  const { form, send, close } = dialog(`Code ${counted(count, "text")}`, content, isMulti ? "Save" : "", saveAll);

  function typed() {
    return input.value.trim().replace(/\s+/g, " ");
  }

  function found() {
    return matches(typed().toLowerCase(), chosen);
  }

  /**
   * @param {number[]} themes
   * @param {string} newName
   */
  function finish(themes, newName) {
    const areRemoved = new FormData(form).has("removes");
    if (themes.length === 0 && newName === "" && own === null) {
      advice.textContent = "Tick one theme or more first.";
      return;
    }
    close();
    return save({ themes, newName, areRemoved });
  }

  /** Save the ticks, and the name that was typed: a theme's own, or that of a new one. */
  function saveAll() {
    const { exact } = found();
    if (exact) chosen.add(exact.cluster);
    if (chosen.size === 0 && typed() === "" && own === null) throw new Error("Tick one theme or more first.");
    return finish(isMulti ? [...chosen] : [], exact ? "" : typed());
  }

  /** @param {Theme} theme */
  function take(theme) {
    return finish(isMulti ? [...new Set([...chosen, theme.cluster])] : [theme.cluster], "");
  }

  /** @param {Theme} theme */
  function toggle(theme) {
    if (!chosen.delete(theme.cluster)) chosen.add(theme.cluster);
    input.value = "";
    draw();
    input.focus();
  }

  /** @param {Theme} theme */
  function option(theme) {
    const properties = { dir: "auto", "aria-pressed": chosen.has(theme.cluster) };
    return button(theme.name, () => (isMulti ? toggle(theme) : take(theme)), properties);
  }

  function draw() {
    const { holding, near, exact } = found();
    const isNew = typed() !== "" && !exact;
    const make = button(`Make a new theme “${typed()}”`, saveAll, { id: "new-theme", className: "new" });
    fill(list, [...holding, ...near].map(option), isNew && make);
    send.textContent = isNew ? "Save, with a new theme" : "Save";
    if (holding.length === 0) advice.textContent = "No theme has that name. Click your choice, or press ↓ and Enter.";
    else if (isMulti) advice.textContent = "Enter adds the first in the list, and saves. Shift-Enter only ticks it.";
    else advice.textContent = "Enter takes the first in the list.";
  }

  /** @param {KeyboardEvent} event */
  function onkeydown(event) {
    if (event.key === "ArrowDown" || event.key === "ArrowUp") {
      event.preventDefault();
      const stops = [input, ...list.querySelectorAll("button")];
      const at = stops.indexOf(/** @type {HTMLButtonElement} */ (event.target));
      stops[at + (event.key === "ArrowDown" ? 1 : -1)]?.focus();
    } else if (event.key === "Enter" && event.target === input && !event.isComposing) {
      event.preventDefault();
      onEnter(event.shiftKey);
    }
  }

  /**
   * Take the first theme that holds what was typed. Enter alone never makes a theme.
   * @param {boolean} staysOpen
   */
  function onEnter(staysOpen) {
    const [first] = found().holding;
    if (typed() === "") {
      if (isMulti) finish([...chosen], "");
    } else if (first && isMulti && staysOpen) {
      toggle(first);
    } else if (first) {
      take(first);
    }
  }

  draw();
  input.focus();
}
