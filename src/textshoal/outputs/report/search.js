// Searching and browsing the texts. They are in random order, so every page is a fair spread.
"use strict";
const PAGE = 20;
const PREVIEW = 400;
const WEAK = data.flags.indexOf("weak");
const UNSPACED = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}]/u;
const LETTER = "[\\p{L}\\p{N}]";
const ACCENTS = "[\\u0300-\\u036f\\u0591-\\u05c7\\u064b-\\u0652]*";
let decomposed;
let found = [];

// Whole words, whatever their case, accents and kind of apostrophe. A star stands for the rest of a word.
function phrasePattern(phrase) {
  const letters = [...phrase.normalize("NFD").replace(new RegExp(ACCENTS, "g"), "").trim().replace(/\s+/g, " ")];
  const special = { " ": "\\s+", "*": `(?:${LETTER}|\\p{M})*` };
  const body = letters.map((letter) => special[letter] ?? (/['’‘ʼ`´]/.test(letter) ? "['’‘ʼ`´]" : letter.replace(/[.+?^${}()|[\]\\/]/, "\\$&") + ACCENTS));
  const isBound = (letter) => /[\p{L}\p{N}]/u.test(letter) && !UNSPACED.test(letter);
  const neighbour = `(?!${UNSPACED.source})[\\p{L}\\p{N}\\p{M}]`;
  return `${isBound(letters[0]) ? `(?<!${neighbour})` : ""}${body.join("")}${isBound(letters.at(-1)) ? `(?!${neighbour})` : ""}`;
}

// All that is typed is one phrase, unless quotation marks part it into several, which must all be there.
function patternsOf(query) {
  const phrases = query.slice(0, 300).split(/["“”„]/).filter((phrase) => /[^\s*\p{M}]/u.test(phrase));
  return phrases.map((phrase) => new RegExp(phrasePattern(phrase.replace(/^[\s*]+/, "").replace(/\*+/g, "*")), "iu"));
}

function marked(text, patterns) {
  if (!patterns.length) return [text];
  const parts = text.normalize("NFD").split(new RegExp(`(${patterns.map((pattern) => pattern.source).join("|")})`, "iu"));
  return parts.map((part, at) => (at % 2 ? element("mark", {}, part.normalize()) : part.normalize()));
}

function listed([text, ids, flag], patterns) {
  const start = text.length > PREVIEW && patterns.length ? Math.max(text.normalize("NFD").search(patterns[0]) - PREVIEW / 2, 0) : 0;
  const isCut = text.length > PREVIEW;
  const preview = `${start ? "…" : ""}${text.slice(start, start + PREVIEW)}${start + PREVIEW < text.length ? "…" : ""}`;
  const shown = element("span", { dir: "auto" }, ...marked(preview, patterns));
  if (isCut) shown.append(" ", element("button", { type: "button", onclick: () => shown.replaceChildren(...marked(text, patterns)) }, "Read all"));
  const links = ids.flatMap((id) => ["; ", themeLink(clusters.get(id))]).slice(1);
  const where = ids.length ? [...links, flag === WEAK ? " (weak)" : ""] : [data.flags[flag].replaceAll("_", " ") || "no theme"];
  return element("li", {}, shown, element("span", { className: "soft" }, ...where));
}

function countsByTheme(texts) {
  const counts = new Map();
  for (const [, ids] of texts) for (const id of ids) counts.set(id, (counts.get(id) ?? 0) + 1);
  const choose = (id) => {
    byId("filter").value = byId("filter").value === String(id) ? "" : id;
    search();
  };
  return [...counts].sort((a, b) => b[1] - a[1]).map(([id, count]) => {
    const name = element("bdi", {}, clusters.get(id).name);
    return element("button", { type: "button", onclick: () => choose(id) }, name, " ", element("b", {}, count.toLocaleString("en")));
  });
}

function search(limit = PAGE) {
  const [patterns, theme, fit] = [patternsOf(byId("search").value), byId("filter").value, byId("fit").value];
  if (patterns.length) decomposed ??= data.texts.map(([text]) => text.normalize("NFD"));
  const fits = ([, ids, flag]) => !fit || (fit === "weak" ? flag === WEAK : !ids.length);
  const tone = byId("tone")?.value;
  const hasTone = ([, ids, , , signs]) => !tone || ids.some((id, at) => signs[at] === tone && (theme === "" || id === Number(theme)));
  const matching = data.texts.filter((text, at) => fits(text) && hasTone(text) && patterns.every((pattern) => pattern.test(decomposed[at])));
  found = matching.filter(([, ids]) => theme === "" || ids.includes(Number(theme)));
  byId("found").textContent = counted(found.length) + (byId("found").dataset.sample === "True" ? " in the sample" : "");
  byId("by-theme").replaceChildren(...((patterns.length || fit) && !tone ? countsByTheme(matching) : []));
  byId("more").hidden = found.length <= limit;
  byId("more").onclick = () => search(limit + 5 * PAGE);
  byId("results").replaceChildren(...found.slice(0, limit).map((text) => listed(text, patterns)));
}

if (byId("search")) {
  byId("filter").append(...largest.map((cluster) => new Option(cluster.name, cluster.id)));
  byId("search").oninput = byId("filter").onchange = () => search();
  byId("tone")?.addEventListener("change", () => search());
  byId("fit").onchange = () => {
    if (byId("fit").value === "out") byId("filter").value = "";
    search();
  };
  byId("save-texts").onclick = () => {
    const rows = found.map(([text, ids, flag, row]) => [row, text, ids.map((id) => clusters.get(id).name).join("|"), data.flags[flag]]);
    saveTable("texts", [["row", "text", "themes", "flag"], ...rows.sort((a, b) => a[0] - b[0])]);
  };
  search();
}
