// Building the page. Strings only ever become text nodes.

export const byId = (id) => document.getElementById(id);
export const number = (value) => value.toLocaleString("en", { maximumFractionDigits: 1 });
export const percent = (share, digits = 1) => `${(100 * share).toFixed(digits)}%`;
export const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
const present = (children) => children.flat(Infinity).filter((child) => child || child === 0);

// h("button.primary", { onclick }, "Save"). A name with a hyphen is an attribute, and any other a property.
export function h(selector, properties, ...children) {
  const [tag, ...classes] = selector.split(".");
  const made = document.createElement(tag);
  made.classList.add(...classes.filter(Boolean));
  made.append(...present(children));
  if (tag === "button") made.type = "button";
  for (const [name, value] of Object.entries(properties ?? {})) {
    if (name.includes("-") || name === "role") made.setAttribute(name, value);
    else made[name] = value;
  }
  return made;
}

// Whatever had the focus has it again afterwards, if it has an id.
export function fill(parent, ...children) {
  const focused = parent.contains(document.activeElement) && document.activeElement.id;
  parent.replaceChildren(...present(children));
  if (focused) byId(focused)?.focus({ preventScroll: true });
}

export const button = (label, onclick, properties) => h("button", { onclick, ...properties }, label);
export const primary = (label, onclick, properties) => h("button.primary", { onclick, ...properties }, label);
export const field = (label, control, hint) => h("label.field", {}, h("span", {}, label), control, hint && h("small", {}, hint));
export const tick = (label, properties, hint) => h("label.tick", {}, h("input", { type: "checkbox", ...properties }), h("span", {}, label, hint && h("small", {}, hint)));
export const empty = (title, text, ...more) => h("div.empty", {}, h("h2", {}, title), h("p", {}, text), more);
export const waiting = (text) => h("p.empty", {}, h("span.spinner"), text);

export function select(options, value, properties) {
  const made = h("select", properties, options.map(([own, label]) => new Option(label, own)));
  made.value = value ?? "";
  return made;
}

export function bar(share, kind = "", start = 0) {
  const filled = h("i");
  Object.assign(filled.style, { width: percent(share), marginInlineStart: percent(start) });
  return h(`span.bar.${kind}`, { "aria-hidden": true }, filled);
}

export function table(headings, rows) {
  const head = h("tr", {}, headings.map((heading) => h("th", { scope: "col" }, heading)));
  const body = rows.map(([first, ...rest]) => h("tr", {}, h("th", { scope: "row" }, first), rest.map((cell) => h("td", {}, cell))));
  return h("div.scrolls", { tabIndex: 0, role: "region", "aria-label": headings.join(", ").slice(0, 100) }, h("table", {}, h("thead", {}, head), h("tbody", {}, body)));
}

export function chooseFile(then) {
  const input = h("input", { type: "file", onchange: () => input.files[0] && then(input.files[0]) });
  input.click();
}

// It stays open, with the reason, if `submit` throws.
export function dialog(title, content, verb, submit) {
  const problem = h("p.problem", { role: "alert" });
  const opener = document.activeElement?.id;
  const send = primary(verb, null, { type: "submit", hidden: !verb });
  const onsubmit = async (event) => {
    event.preventDefault();
    if (send.disabled) return;
    send.disabled = true;
    try {
      await submit(new FormData(event.target));
      made.close();
    } catch (error) {
      problem.textContent = error.message;
    }
    send.disabled = false;
  };
  const buttons = h("div.buttons", {}, button(verb ? "Cancel" : "Close", () => made.close()), send);
  const onclose = () => {
    made.remove();
    if (opener) byId(opener)?.focus({ preventScroll: true });
  };
  const made = h("dialog", { "aria-label": title, onclose }, h("form", { onsubmit }, h("h2", { dir: "auto" }, title), content, problem, buttons));
  document.body.append(made);
  made.showModal();
  return made;
}

let fading;

export function say(text, ...more) {
  fill(byId("failed"));
  fill(byId("said"), text && h("p.notice", {}, h("span", {}, text), more));
  clearTimeout(fading);
  fading = setTimeout(() => fill(byId("said")), 4000 + 50 * text.length);
}

export function fail(error) {
  fill(byId("said"));
  fill(byId("failed"), h("p.notice.bad", {}, h("span", {}, error.message), button("Dismiss", () => fill(byId("failed")))));
}
