// @ts-check
// Building the page. Strings only ever become text nodes.
import { percent } from "./format.js";

/** @typedef {Record<string, unknown>} Properties */
/** @typedef {[value: string, label: string]} Choice */

/** @param {string} id */
export function byId(id) {
  const found = document.getElementById(id);
  if (found === null) throw new Error(`The page has no element ${id}.`);
  return found;
}

/**
 * Flatten some children, and leave out those that are absent.
 * @param {unknown[]} children
 */
function present(children) {
  return /** @type {(Node | string)[]} */ (children.flat(Number.POSITIVE_INFINITY).filter(Boolean));
}

/**
 * Make an element, as in h("button.primary", { onclick }, "Save").
 * A name with a hyphen is an attribute, and so are `role` and `list`. Any other is a property.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag | `${Tag}.${string}`} selector
 * @param {Properties} properties
 * @param {unknown[]} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function h(selector, properties = {}, ...children) {
  const [tag, ...classes] = selector.split(".");
  const made = document.createElement(/** @type {Tag} */ (tag));
  made.classList.add(...classes.filter(Boolean));
  made.append(...present(children));
  for (const [name, value] of Object.entries(properties)) {
    if (name.includes("-") || name === "role" || name === "list") made.setAttribute(name, String(value));
    else Reflect.set(made, name, value);
  }
  return made;
}

/**
 * Replace an element's children. Whatever had the focus has it again afterwards, if it has an id.
 * @param {Element} parent
 * @param {unknown[]} children
 */
export function fill(parent, ...children) {
  const focused = parent.contains(document.activeElement) ? document.activeElement?.id : "";
  parent.replaceChildren(...present(children));
  if (focused) document.getElementById(focused)?.focus({ preventScroll: true });
}

/**
 * Make a button that acts once: not for the second click of a double click, nor while its last action is unfinished.
 * @param {unknown} label
 * @param {() => unknown} action
 * @param {Properties} properties
 */
export function button(label, action, properties = {}) {
  let isActing = false;
  /** @param {MouseEvent} event */
  async function onclick(event) {
    if (isActing || event.detail > 1) return;
    isActing = true;
    try {
      await action();
    } finally {
      isActing = false;
    }
  }
  return h("button", { type: "button", onclick, ...properties }, label);
}

/**
 * @param {string} label
 * @param {() => unknown} action
 * @param {Properties} properties
 */
export function primary(label, action, properties = {}) {
  return button(label, action, { className: "primary", ...properties });
}

/**
 * @param {string} label
 * @param {() => unknown} action
 * @param {Properties} properties
 */
export function quiet(label, action, properties = {}) {
  return button(label, action, { className: "quiet", ...properties });
}

/**
 * @param {string} label
 * @param {HTMLElement} control
 */
export function field(label, control, hint = "") {
  return h("label.field", {}, h("span", {}, label), control, hint && h("small", {}, hint));
}

/**
 * Make a tick box, or with the `type` "radio" one of several choices.
 * @param {string} label
 * @param {Properties} properties
 */
export function tick(label, properties, hint = "") {
  const box = h("input", { type: "checkbox", ...properties });
  return h("label.tick", {}, box, h("span", { dir: "auto" }, label, hint && h("small", {}, hint)));
}

/**
 * @param {Choice[]} choices
 * @param {string | null} value
 * @param {Properties} properties
 */
export function select(choices, value, properties) {
  const options = choices.map(([own, label]) => new Option(label, own, false, own === (value ?? "")));
  return h("select", properties, options);
}

/**
 * @param {string} title
 * @param {string} text
 * @param {unknown[]} more
 */
export function empty(title, text, ...more) {
  return h("div.empty", {}, h("h2", {}, title), h("p", {}, text), more);
}

/** @param {string} text */
export function waiting(text) {
  return h("p.empty", {}, h("span.spinner"), text);
}

/**
 * @param {string} title
 * @param {string} hint
 * @param {unknown[]} content
 */
export function card(title, hint, ...content) {
  return h("section.card", {}, h("h2", { dir: "auto" }, title), hint && h("p.soft", {}, hint), content);
}

/** @param {number} share */
export function bar(share, kind = "", start = 0) {
  const filled = h("i");
  filled.style.width = percent(share);
  filled.style.marginInlineStart = percent(start);
  return h(`span.bar.${kind}`, { "aria-hidden": true }, filled);
}

/**
 * Put a table in a region that scrolls sideways, by keyboard too.
 * @param {string} name
 * @param {HTMLTableElement} made
 */
export function scrolling(name, made) {
  return h("div.scrolls", { tabIndex: 0, role: "group", "aria-label": name.slice(0, 100) }, made);
}

/**
 * @param {string[]} headings
 * @param {unknown[][]} rows
 */
export function table(headings, rows) {
  const heads = headings.map((heading) => (heading ? h("th", { scope: "col" }, heading) : h("td")));
  const body = rows.map(([first, ...rest]) => {
    const cells = rest.map((cell) => h("td", {}, cell));
    return h("tr", {}, h("th", { scope: "row" }, first), cells);
  });
  const made = h("table", {}, h("thead", {}, h("tr", {}, heads)), h("tbody", {}, body));
  return scrolling(headings.join(", "), made);
}

/** @param {(file: File) => unknown} then */
export function chooseFile(then, accept = "") {
  const input = h("input", { type: "file", accept });
  input.onchange = () => input.files?.[0] && then(input.files[0]);
  input.click();
}

/**
 * Return what a form's field holds, or null if it is blank.
 * @param {FormData} form
 * @param {string} name
 */
export function textIn(form, name) {
  return String(form.get(name) ?? "") || null;
}
