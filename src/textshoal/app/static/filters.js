// @ts-check
// The search and the filters above the texts. Their values are those in the address.
import { button, field, fill, h, quiet, select } from "./dom.js";
import { day } from "./format.js";
import { fit, project, setup } from "./project.js";
import { TONE_CHOICES } from "./tone.js";

/** @import { Choice } from "./dom.js" */
/** @typedef {Record<string, string>} Filters */

/** @type {Record<string, string>} */
const SHOW = {
  "": "All",
  doubtful: "Doubtful, worst first",
  none: "With no theme",
  coded: "Coded by you",
  moved: "Moved by learning",
};
const RULE =
  'A text must hold every word, with any ending. Put "a phrase" in quotation marks; a star stands for any letters.';
const TYPING_MILLISECONDS = 150;
/** @type {Record<string, (value: string, all: Filters) => string>} */
const DESCRIPTIONS = {
  search: (value) => `Search: ${value}`,
  show: (value) => SHOW[value] ?? "Would follow this theme",
  tone: (value) => `Tone: ${value}`,
  segment: (value, all) => `${all.column}: ${value}`,
  file: (value) => `File: ${value}`,
  since: (value) => `From ${day(value)}`,
  until: (value) => `To ${day(value)}`,
  least: (value) => `Score from ${value}`,
  most: (value) => `Score to ${value}`,
};

/**
 * Turn the address's filters into those that the server takes.
 * @param {Filters} filters
 */
export function asFilter(filters) {
  const known = Object.entries(filters).filter(([name]) => name in DESCRIPTIONS || ["column", "group"].includes(name));
  const isNumber = (/** @type {string} */ name) => ["least", "most", "group"].includes(name);
  return Object.fromEntries(known.map(([name, value]) => [name, isNumber(name) ? Number(value) : value]));
}

/**
 * Say whether any filter narrows the texts, apart from the open theme or group.
 * @param {Filters} filters
 */
export function narrows(filters) {
  return Object.keys(filters).some((name) => name in DESCRIPTIONS);
}

function columnFields() {
  const { files } = project();
  /** @type {Choice[]} */
  const segments = Object.entries(fit().segments).flatMap(([column, names]) =>
    names.map((name) => /** @type {Choice} */ ([JSON.stringify([column, name]), `${column}: ${name}`])),
  );
  const fileChoices = files.map((name) => /** @type {Choice} */ ([name, name]));
  const date = { type: "date", max: "9999-12-31" };
  const score = { type: "number", step: "any" };
  const fields = [];
  if (segments.length > 0) fields.push(field("Segment", select([["", "Any"], ...segments], "", { name: "segment" })));
  if (files.length > 1) fields.push(field("File", select([["", "Any"], ...fileChoices], "", { name: "file" })));
  if (setup().date) {
    fields.push(field("From", h("input", { name: "since", ...date })));
    fields.push(field("To", h("input", { name: "until", ...date })));
  }
  if (setup().score) {
    fields.push(field("Score from", h("input", { name: "least", ...score })));
    fields.push(field("Score to", h("input", { name: "most", ...score })));
  }
  return fields;
}

/** @param {(filters: Filters) => void} onchange */
export function filterForm(onchange) {
  const properties = { type: "search", dir: "auto", autocomplete: "off", title: RULE };
  const search = h("input", { id: "search", name: "search", placeholder: 'Words, or "a phrase"', ...properties });
  const show = field("Show", select(Object.entries(SHOW), "", { name: "show" }));
  const tone = field("Tone", select(TONE_CHOICES, "", { name: "tone", id: "tone" }));
  const others = h("div");
  const active = h("div.buttons", { id: "active-filters" });
  const first = h("div.first", {}, field("Search", search), show, tone);
  const element = h("form.filters", { role: "search" }, first, others, active);
  let columns = "";
  /** @type {number | undefined} */
  let typing;

  function read() {
    typing = undefined;
    const entries = [...new FormData(element)].filter(([, value]) => value !== "");
    const { segment, ...filters } = Object.fromEntries(entries.map(([name, value]) => [name, String(value)]));
    if (segment) [filters.column, filters.segment] = JSON.parse(segment);
    if (element.isConnected) onchange(filters);
  }

  /** @param {Filters} filters */
  function write(filters) {
    /** @type {Filters} */
    const values = { ...filters, segment: filters.segment ? JSON.stringify([filters.column, filters.segment]) : "" };
    for (const control of element.querySelectorAll("input, select")) {
      const own = /** @type {HTMLInputElement} */ (control);
      const value = values[own.name] ?? "";
      if (own.value !== value) own.value = value;
    }
  }

  /** @param {Filters} filters */
  function drawActive(filters) {
    const chips = Object.keys(DESCRIPTIONS)
      .filter((name) => name in filters)
      .map((name) => {
        const gone = name === "segment" ? ["column", name] : [name];
        const rest = Object.fromEntries(Object.entries(filters).filter(([other]) => !gone.includes(other)));
        const label = DESCRIPTIONS[name](filters[name], filters);
        const properties = { className: "filter", "aria-label": `Remove the filter ${label}` };
        return button([h("bdi", {}, label), " ✕"], () => onchange(rest), properties);
      });
    fill(active, chips, chips.length > 1 && quiet("Clear all", () => onchange({})));
  }

  /** @param {Filters} filters */
  function update(filters) {
    tone.hidden = !setup().sentiment;
    const now = JSON.stringify([setup(), project().files]);
    if (now !== columns) {
      columns = now;
      const fields = columnFields();
      fill(others, fields.length > 0 && h("details", {}, h("summary", {}, "More filters"), h("div.grid", {}, fields)));
    }
    if (typing === undefined) write(filters);
    drawActive(filters);
  }

  element.oninput = (event) => {
    clearTimeout(typing);
    if (event.target instanceof HTMLSelectElement) read();
    else typing = setTimeout(read, TYPING_MILLISECONDS);
  };
  element.onsubmit = (event) => event.preventDefault();
  return { element, update };
}
