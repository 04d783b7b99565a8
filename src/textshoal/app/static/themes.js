// @ts-check
// The list of themes, by group.
import { importCodeframe } from "./codeframe.js";
import { bar, button, h } from "./dom.js";
import { edit, group, resize } from "./editing.js";
import { counted, number } from "./format.js";
import { download, fit, nameOf } from "./project.js";

/** @import { Net, Theme } from "./types.js" */

/**
 * @typedef {object} ListState
 * @property {number | null} theme the open one
 * @property {number | null} group the open one
 * @property {Set<number>} ticked the themes to merge, group or drop
 * @property {Record<number, number> | null} counts how many texts of each theme pass the filters, if any are set
 * @property {(theme: number | null, group: number | null) => void} choose
 * @property {() => void} redraw
 */

/** @param {Theme} theme */
export function tags(theme) {
  return [
    theme.is_new && h("span.tag.new", { title: "The last file brought it" }, "new"),
    theme.mixed && h("span.tag", { title: "Its texts have little in common" }, "mixed"),
    theme.suggested && h("span.tag", { title: "It is not in your codeframe" }, "suggested"),
  ];
}

/** List the groups with their themes: those with new themes first, then the largest, and lone themes last. */
function grouped() {
  /** @param {Theme} theme */
  const isAside = (theme) => Number(theme.mixed || theme.suggested);
  const themes = fit().themes.toSorted((a, b) => isAside(a) - isAside(b) || b.size - a.size);
  const groups = fit().nets.map((net) => {
    const own = themes.filter((theme) => theme.group === net.group);
    const isAlone = own.length === 1 && own[0].name === net.group_name;
    return { net, own, isAlone, hasNew: own.some((theme) => theme.is_new) };
  });
  return groups.toSorted((a, b) => Number(b.hasNew) - Number(a.hasNew) || Number(a.isAlone) - Number(b.isAlone));
}

/**
 * @param {Theme} theme
 * @param {number} share of the longest bar
 * @param {ListState} state
 */
function themeRow(theme, share, state) {
  const id = theme.cluster;
  function onchange() {
    if (!state.ticked.delete(id)) state.ticked.add(id);
    state.redraw();
  }
  const box = { type: "checkbox", id: `tick-${id}`, checked: state.ticked.has(id), onchange };
  const count = h("span.count", {}, number(sizeOf(theme, state)));
  const content = [h("span.name", { dir: "auto" }, theme.name, tags(theme)), count, bar(share)];
  const properties = { id: `theme-${id}`, className: "theme", "aria-current": id === state.theme };
  const opener = button(content, () => state.choose(id, null), properties);
  return h("li", {}, h("input", { ...box, "aria-label": `Select ${theme.name}` }), opener);
}

/**
 * @param {Theme} theme
 * @param {ListState} state
 */
function sizeOf(theme, { counts }) {
  return counts ? (counts[theme.cluster] ?? 0) : theme.size;
}

/**
 * @param {Net} net
 * @param {ListState} state
 */
function groupHeading(net, state) {
  const total = state.counts === null && h("span.total", {}, number(net.size));
  const content = [h("span.label", { dir: "auto" }, net.group_name), total];
  const properties = { id: `group-${net.group}`, className: "theme group", "aria-current": net.group === state.group };
  return h(
    "h3",
    {},
    button(content, () => state.choose(null, net.group), properties),
  );
}

/** @param {ListState} state */
function buttons({ ticked, redraw }) {
  const themes = [...ticked];
  if (themes.length === 0) {
    return [
      button("More or fewer", resize, { id: "resize" }),
      button("Import", importCodeframe, { title: "Import a codeframe table" }),
      button("Export", () => download("codeframe.csv"), { title: "Download the codeframe as a table" }),
    ];
  }
  function clear() {
    ticked.clear();
    redraw();
  }
  /**
   * @param {string} done
   * @param {string} action
   */
  const doing = (done, action) => () => edit(done, action, { themes }).then(clear);
  const areGrouped = grouped().some(({ net, isAlone }) => !isAlone && net.clusters.some((id) => ticked.has(id)));
  return [
    button("Merge", doing(`Merged into “${nameOf(themes[0])}”`, "merge"), { disabled: themes.length < 2 }),
    button("Group", () => group(themes, clear)),
    areGrouped && button("Ungroup", doing("Ungrouped", "ungroup")),
    button("Drop", doing("Dropped", "drop")),
    button("Clear", clear, { title: "Untick them" }),
  ];
}

/** @param {Set<number>} ticked */
function mergingHint([first]) {
  return h("p.soft", {}, "A merge keeps the name that you ticked first: ", h("bdi", {}, nameOf(first)));
}

/** @param {ListState} state */
export function themeList(state) {
  const { themes, n_rows: nRows, is_weighted: isWeighted } = fit();
  const most = Math.max(...themes.map((theme) => sizeOf(theme, state)), 1);
  const sections = grouped().map(({ net, own, isAlone }, at, all) => {
    const startsTheLoneOnes = isAlone && at > 0 && !all[at - 1].isAlone;
    const rows = own.map((theme) => themeRow(theme, sizeOf(theme, state) / most, state));
    return [
      !isAlone && groupHeading(net, state),
      startsTheLoneOnes && h("h3.plain", {}, "On their own"),
      h("ul", {}, rows),
    ];
  });
  const total = isWeighted ? counted(nRows, "row") : number(nRows);
  const everything = [h("span.name", {}, "All texts"), h("span.count", {}, state.counts ? "" : total)];
  const isAll = state.theme === null && state.group === null;
  const all = { id: "theme-all", className: "theme", "aria-current": isAll };
  let kind = isWeighted ? " · weighted counts" : "";
  if (state.counts) kind = " · texts that pass the filters";
  return [
    h("h2", {}, counted(themes.length, "theme"), h("span.soft", {}, kind)),
    h("div.buttons", {}, buttons(state)),
    h(
      "div.list",
      {},
      button(everything, () => state.choose(null, null), all),
      sections,
    ),
    state.ticked.size > 1 && mergingHint(state.ticked),
  ];
}
