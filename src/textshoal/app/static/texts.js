// A list of texts that can be selected and coded, by mouse or keyboard.
import { act, address, ask, nameOf, open } from "./api.js";
import { button, byId, counted, dialog, empty, field, fill, h, number, say, tick } from "./dom.js";
import { TONE_KEYS, toneChoice } from "./tone.js";

const PAGE = 40;
const LONG = 600;
const FLAGS = { weak: "weak fit", empty: "blank", non_answer: "no answer", no_known_words: "no known words" };
const KEYS = [["J K", "next, previous"], ["X", "select"], ["C", "code"], ["A", "accept"], ["N", "no theme"]];

// `own` is one text's themes. With several themes a text, a list of many gets some added or removed.
function pickThemes(rows, count, own, done) {
  const isSingle = !open.project.setup.multi;
  const themes = open.project.fit.themes.toSorted((a, b) => a.name.localeCompare(b.name));
  const chosen = new Set(own ?? []);
  const list = h("div.options", { role: "group", "aria-label": "Themes" });
  const removes = h("input", { type: "checkbox" });
  const send = (details) => act("correct", { rows, ...details }).then(done);
  const finish = (then) => async () => {
    made.close();
    await then();
  };
  const option = (theme) => {
    const id = theme.cluster;
    const toggle = () => {
      chosen.delete(id) || chosen.add(id);
      input.value = "";
      draw();
      input.focus();
    };
    return h("button", { dir: "auto", "aria-pressed": chosen.has(id), onclick: isSingle ? finish(() => send({ themes: [id] })) : toggle }, theme.name);
  };
  function draw() {
    const typed = input.value.trim();
    const matching = themes.filter((theme) => theme.name.toLowerCase().includes(typed.toLowerCase()));
    const rank = (theme) => (typed ? !theme.name.toLowerCase().startsWith(typed.toLowerCase()) : !chosen.has(theme.cluster));
    const isNew = typed && !matching.some((theme) => theme.name.toLowerCase() === typed.toLowerCase());
    fill(list, matching.sort((a, b) => rank(a) - rank(b)).map(option), isNew && button(`New theme “${typed}”`, finish(() => act("found", { rows, name: typed }).then(done))));
  }
  const onkeydown = (event) => {
    const stops = [input, ...list.children];
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step) stops[stops.indexOf(event.target) + step]?.focus();
    else if (event.key === "Enter" && event.target === input && input.value.trim()) list.firstChild.click();
    else if (!(event.key === "Enter" && event.target === input && isSingle)) return;
    event.preventDefault();
  };
  const input = h("input", { oninput: draw, maxLength: 200, dir: "auto", autocomplete: "off" });
  const hint = isSingle ? "Enter takes the first in the list." : "Enter ticks the first in the list; Enter again saves.";
  const content = h("div", { onkeydown }, field("Find a theme, or name a new one", input, hint), list, !isSingle && !own && h("label.tick", {}, removes, "Take these themes away, and do not add them"));
  const made = dialog(`Code ${counted(count, "text")}`, content, isSingle ? "" : "Save", () => send({ [own ? "themes" : removes.checked ? "remove" : "add"]: [...chosen] }));
  draw();
}

// `filter` gives the present filter, and `onpage` hears each answer.
export function textList(filter, { onpage = () => {}, nothing = "Try another word, or clear the filters." } = {}) {
  const tools = h("div.tools");
  const list = h("ul.texts", { "aria-label": "Texts" });
  const footer = h("div.buttons.centred");
  let page = { rows: [], total: 0 };
  let [selected, isAll, cursor, nShown, latest] = [new Set(), false, 0, PAGE, 0];

  // Among the texts that would follow a new theme, accepting one as it is keeps it out of that theme.
  const acceptWord = () => (filter().show === "following" ? "Keep out" : "Accept");

  async function load(afresh = false) {
    if (afresh) [selected, isAll, cursor, nShown] = [new Set(), false, 0, PAGE];
    const turn = (latest += 1);
    const answer = await ask(address(`/texts?rows=${nShown}`), "POST", filter());
    if (turn !== latest) return;
    const [hadFocus, row] = [list.contains(document.activeElement), page.rows[cursor]?.row];
    const place = afresh ? -1 : answer.rows.findIndex((text) => text.row === row);
    page = answer;
    cursor = place < 0 ? Math.max(Math.min(cursor, page.rows.length - 1), 0) : place;
    draw();
    if (hadFocus) goTo(cursor);
    onpage(page);
  }

  function goTo(at) {
    if (at >= page.rows.length - 3 && page.total > page.rows.length && nShown === page.rows.length) more();
    if (!list.children[at]) return;
    list.children[at].focus({ preventScroll: true });
    list.children[at].scrollIntoView({ block: "nearest" });
  }

  function more() {
    nShown = Math.min(nShown + PAGE, 1000);
    if (nShown > page.rows.length) load();
  }

  function code(how, text = page.rows[cursor]) {
    const isMany = isAll || selected.size > 0;
    if (!isMany && !text) return;
    const rows = isAll ? filter() : isMany ? [...selected] : [text.row];
    const count = isAll ? page.total : rows.length;
    const done = () => {
      [selected, isAll] = [new Set(), false];
      if (!open.project.job) say(`Coded ${counted(count, "text")}, and saved.`);
      drawTools();
    };
    if (how === "pick") return pickThemes(rows, count, isMany ? null : text.themes, () => done(isMany || goTo(page.rows.indexOf(text) + 1 || cursor)));
    if (!isMany) goTo(cursor + 1);
    return act("correct", { rows, ...(how === "none" && { themes: [] }) }).then(done);
  }

  function toggle(text) {
    if (isAll) [selected, isAll] = [new Set(page.rows.map((one) => one.row)), false];
    selected.delete(text.row) || selected.add(text.row);
    draw();
  }

  function item(text, at) {
    const words = h("p", { dir: "auto" }, text.parts.map(([part, mark]) => (mark ? h(mark === 1 ? "mark" : "mark.found", {}, part) : part)));
    const isLong = words.textContent.length > LONG;
    words.classList.toggle("cut", isLong);
    const stop = { tabIndex: at === cursor ? 0 : -1 };
    const chip = (id, place) => h("bdi.chip", { title: text.quotes[place] ?? "" }, nameOf(id), text.sources[place] === "keyword" && " (keyword)", text.sources[place] === "llm" && " (language model)");
    const chips = (content) => h("button.chips", { onclick: () => code("pick", text), title: "Change its themes", ...stop }, content);
    const withTone = (id, place) => h("span.toned", {}, chips(chip(id, place)), toneChoice(text, place, stop.tabIndex));
    const themes = text.tones.length ? text.themes.map(withTone) : chips(text.themes.length ? text.themes.map(chip) : h("span.chip.none", {}, "no theme"));
    const before = text.before && `was ${text.before.map(nameOf).join(", ") || "without a theme"}`;
    const facts = [FLAGS[text.flag], before, ...text.facts, `row ${number(text.row + 1)}`].filter(Boolean).join(" · ");
    const whole = isLong && button("Read all", (event) => event.target.remove(words.classList.remove("cut")), { className: "quiet", ...stop });
    const onfocusin = () => {
      if (list.children[cursor]) list.children[cursor].tabIndex = -1;
      [cursor, made.tabIndex] = [at, 0];
    };
    const made = h(
      "li",
      { id: `row-${text.row}`, ...stop },
      h("input", { type: "checkbox", id: `select-${text.row}`, checked: isAll || selected.has(text.row), onchange: () => toggle(text), "aria-label": `Select row ${text.row + 1}`, ...stop }),
      h("div", {}, words, h("div.about", {}, themes, text.is_coded && !text.code_again ? h("span.tag.new", {}, "✓ coded") : button(acceptWord(), () => code("accept", text), { className: "quiet", ...stop }), whole, h("span.soft", {}, facts))),
    );
    made.addEventListener("focusin", onfocusin);
    return made;
  }

  function drawTools() {
    const count = isAll ? page.total : selected.size;
    const onchange = () => draw(([selected, isAll] = [new Set(), !isAll]));
    const all = tick(count ? `${number(count)} of ${number(page.total)} selected` : counted(page.total, "text"), { id: "select-all", checked: isAll, indeterminate: selected.size > 0, onchange, title: "Select all" });
    const actions = [button("Code, or make a theme", () => code("pick"), { className: "primary" }), button(acceptWord(), () => code("accept")), button("No theme", () => code("none"))];
    fill(tools, all, count ? h("div.buttons", {}, actions) : h("span.keys.soft", {}, [...KEYS, ...(open.project.setup.sentiment ? [["+ 0 -", "tone"]] : [])].map(([key, use]) => h("span", {}, h("kbd", {}, key), ` ${use}`))));
  }

  function draw() {
    drawTools();
    fill(list, page.rows.map(item));
    const rest = nShown < 1000 ? button("Show more", more, { id: "more" }) : h("p.soft", {}, "These are the first 1,000. Search or filter to see others.");
    fill(footer, page.total ? page.total > page.rows.length && rest : empty("No texts here", nothing));
  }

  function onkey(event) {
    const isInside = list.contains(event.target);
    const keys = {
      j: () => goTo(cursor + isInside),
      k: () => goTo(cursor - isInside),
      ...(isInside && { arrowdown: () => goTo(cursor + 1), arrowup: () => goTo(cursor - 1), x: () => toggle(page.rows[cursor]) }),
      ...((isInside || isAll || selected.size) && { c: () => code("pick"), a: () => code("accept"), n: () => code("none") }),
      "/": () => byId("search")?.focus(),
    };
    const text = page.rows[cursor];
    if (isInside && text?.tones.length && event.key in TONE_KEYS) keys[event.key] = () => act("tone", { rows: [text.row], theme: filter().theme ?? null, tone: TONE_KEYS[event.key] });
    const action = keys[event.key.toLowerCase()];
    if (action) action(event.preventDefault());
  }

  const showFrom = (at) => ([cursor, nShown] = [at, Math.min(Math.max(nShown, at + PAGE), 1000)]);
  return { element: h("div.card.flush", {}, tools, list, footer), load, onkey, showFrom };
}
