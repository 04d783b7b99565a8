// The codeframe: its list, the open theme's heading, and their dialogs.
import { act, download, nameOf, open, themeOf } from "./api.js";
import { bar, button, counted, dialog, field, h, number, percent, say } from "./dom.js";
import { importCodeframe } from "./codeframe.js";
import { toneCounts } from "./tone.js";

const tags = (theme) => [theme.is_new && h("span.tag.new", {}, "new"), theme.mixed && h("span.tag", {}, "mixed"), theme.suggested && h("span.tag", {}, "suggested")];
const saying = (text) => () => say(`${text}, and saved.`);

export function trust(theme) {
  if (theme.estimate === "out of date") return "Its interval is out of date; see Sample.";
  if (theme.estimate === "not coded for") return "The sample was not coded for this theme as it now is, so it has no interval; see Sample.";
  if (theme.size_low === null) return "";
  const agreement = theme.precision === null ? "too thinly coded to say more" : `precision ${percent(theme.precision, 0)}, recall ${percent(theme.recall, 0)}`;
  return `You would count ${number(theme.size_low)} to ${number(theme.size_high)} (90% interval)${theme.is_outside ? ", so quote that and not the count" : ""}; ${agreement}.`;
}

function edit(theme) {
  const fields = [
    field("Name", h("input", { name: "name", value: theme.name, required: true, maxLength: 200, dir: "auto", onfocus: (event) => event.target.select() })),
    field("Description", h("textarea", { name: "description", value: theme.description, rows: 2, maxLength: 5000, dir: "auto" })),
    field("Keywords", h("input", { name: "keywords", value: theme.rules.join(", "), maxLength: 5000, dir: "auto" }), "Joined by commas. A text that holds one, in any of its forms, always gets this theme."),
  ];
  dialog("Edit the theme", fields, "Save", (form) => act("describe", { theme: theme.cluster, ...Object.fromEntries(form) }).then(() => say("Saved.")));
}

function group(themes, then) {
  const input = h("input", { name: "name", required: true, maxLength: 200, dir: "auto", autocomplete: "off" });
  const names = [...new Set(open.project.fit.themes.map((theme) => theme.group_name))];
  input.setAttribute("list", "groups");
  const fields = [field("A new group, or one that exists", input), h("datalist", { id: "groups" }, names.map((name) => new Option(name)))];
  dialog(`Group ${counted(themes.length, "theme")}`, fields, "Group", (form) => act("group", { themes, name: form.get("name") }).then(then).then(saying("Grouped")));
}

function resize() {
  const now = open.project.fit.themes.length;
  const input = h("input", { name: "k", type: "number", min: 1, value: now, required: true });
  const hint = `There are ${now}. Fewer are unions of these, and more are parts of them. Undo brings them back.`;
  dialog("More themes or fewer", field("How many", input, hint), "Change", (form) => act("cut", { n_clusters: Number(form.get("k")) }).then(saying("Changed")));
}

const isAlone = (own) => own.length === 1 && own[0].group_name === own[0].name;

function grouped(themes, sizes) {
  const groups = new Map();
  const isAside = (theme) => theme.mixed || theme.suggested;
  for (const theme of themes.toSorted((a, b) => isAside(a) - isAside(b) || b.size - a.size)) groups.set(theme.group, [...(groups.get(theme.group) ?? []), theme]);
  const hasNew = (own) => own.some((theme) => theme.is_new);
  return [...groups.values()].sort((a, b) => hasNew(b) - hasNew(a) || isAlone(a) - isAlone(b) || sizes[b[0].group] - sizes[a[0].group]);
}

// `ticked` holds the themes to merge, group or drop. `counts` are those of the present search, if there is one.
export function themeList({ chosen, ticked, counts, choose, redraw }) {
  const { fit } = open.project;
  const sizeOf = (theme) => (counts ? (counts[theme.cluster] ?? 0) : theme.size);
  const most = Math.max(...fit.themes.map(sizeOf), 1);
  const toggle = (id) => () => redraw(ticked.delete(id) || ticked.add(id));
  const row = (theme) =>
    h(
      "li",
      {},
      h("input", { type: "checkbox", id: `tick-${theme.cluster}`, checked: ticked.has(theme.cluster), onchange: toggle(theme.cluster), "aria-label": `Select ${theme.name}` }),
      h("button.theme", { id: `theme-${theme.cluster}`, onclick: () => choose(theme.cluster), "aria-current": theme.cluster === chosen }, h("span.name", { dir: "auto" }, theme.name, tags(theme)), h("span.count", {}, number(sizeOf(theme))), bar(sizeOf(theme) / most)),
    );
  const section = (own, at, all) => {
    const heading = isAlone(own) ? at > 0 && !isAlone(all[at - 1]) && "On their own" : own[0].group_name;
    return [heading && h("h3", { dir: "auto" }, heading), h("ul", {}, own.map(row))];
  };
  const themes = [...ticked];
  const done = () => redraw(ticked.clear());
  const merge = () => act("merge", { themes }).then(done).then(saying(`Merged into “${nameOf(themes[0])}”`));
  const actions = [button("Merge", merge, { disabled: themes.length < 2, title: "The first that you ticked keeps its name" }), button("Group", () => group(themes, done)), button("Drop", () => act("drop", { themes }).then(done).then(saying("Dropped"))), button("Clear", done)];
  const general = [button("More or fewer", resize, { id: "resize" }), button("Import", importCodeframe, { title: "A codeframe table" }), button("Export", () => download("codeframe.csv"))];
  return [
    h("h2", {}, counted(fit.themes.length, "theme"), counts && h("span.soft", {}, " · counts of what you filtered")),
    h("div.buttons", {}, themes.length ? actions : general),
    h("div.list", {}, h("button.theme", { id: "theme-all", onclick: () => choose(null), "aria-current": chosen === null }, h("span.name", {}, "All texts"), h("span.count", {}, number(fit.n_rows))), grouped(fit.themes, fit.group_sizes).map(section)),
  ];
}

export function themeHeading(id) {
  const { fit, setup } = open.project;
  const base = setup.multi ? `the ${number(fit.base)} texts that say something; a text can have several themes` : `the ${number(fit.base)} texts with a theme`;
  const theme = themeOf(id);
  const without = setup.multi ? `${number(fit.n_without - fit.n_silent)} of those have no theme, and ${number(fit.n_silent)} other texts say nothing` : `${number(fit.n_without)} other texts have none`;
  if (!theme) return [h("h2", {}, "All texts"), h("p.soft", {}, `Shares are of ${base}. ${without}.`)];
  const split = () => act("split", { theme: id }).then(saying("Split in two"));
  const drop = () => act("drop", { themes: [id] }).then(saying(`Dropped “${theme.name}”`));
  return [
    h("div.spread", {}, h("h2", { dir: "auto" }, theme.name, tags(theme)), h("div.buttons", {}, button("Rename or describe", () => edit(theme), { id: "edit" }), button("Split", split, { id: "split" }), button("Drop", drop))),
    h("p", {}, h("b", {}, counted(theme.size, "text")), h("span.soft", {}, ` · ${percent(theme.share)} of ${base}. `), trust(theme)),
    toneCounts(theme.tones),
    theme.description && h("p", { dir: "auto" }, theme.description),
    theme.mixed && h("p.soft", {}, "These texts have little in common, and the name fits only some."),
    h("p.words", {}, theme.rules.map((word) => h("bdi.rule", { title: "Your keyword" }, word)), theme.keywords.map((word) => h("bdi", {}, word))),
  ];
}
