// @ts-check
// The banner table: nets and themes down, and segments across.
import { ask } from "./api.js";
import { changeColumns } from "./columns.js";
import { button, empty, fill, h, primary, scrolling, waiting } from "./dom.js";
import { counted, number, percent } from "./format.js";
import { linkTo } from "./place.js";
import { address, fit } from "./project.js";

/** @import { Banner, BannerColumn, BannerRow } from "./types.js" */

/**
 * Return the classes of a column's cells.
 * @param {Banner} banner
 * @param {number} at
 */
function look({ columns, small }, at) {
  const startsAHeading = at === 0 || columns[at].column !== columns[at - 1].column;
  return [startsAHeading && "first", small[at] && "small"].filter(Boolean).join(" ");
}

/** @param {Banner} banner */
function head(banner) {
  const names = banner.columns.map((one) => one.column);
  const headings = [...new Set(names)].map((name) => {
    const colSpan = names.filter((other) => other === name).length;
    return name ? h("th.first", { scope: "colgroup", colSpan, dir: "auto" }, name) : h("td.first");
  });
  const segments = banner.columns.map((one, at) => {
    const name = h("bdi", {}, one.segment, banner.small[at] && "*");
    return h("th", { scope: "col", className: look(banner, at) }, name, h("span.letters", {}, one.letter));
  });
  return h("thead", {}, h("tr", {}, h("td"), headings), h("tr", {}, h("td"), segments));
}

/**
 * @param {Banner} banner
 * @param {string} name
 * @param {(column: BannerColumn) => number} base
 */
function baseRow(banner, name, base) {
  const cells = banner.columns.map((one, at) => h("td", { className: look(banner, at) }, number(base(one))));
  return h("tr.base", {}, h("th", { scope: "row" }, name), cells);
}

/**
 * @param {Banner} banner
 * @param {BannerRow} row
 */
function sharesRow(banner, row) {
  const isNet = row.kind === "net";
  const letters = ["", ...row.higher_than];
  const cells = [row.total, ...row.shares].map((share, at) => {
    const { column, segment } = banner.columns[at];
    const filters = { ...(at > 0 && { column, segment }), ...(isNet && { group: String(row.number) }) };
    const href = linkTo({ tab: "review", theme: isNet ? null : row.number, filters });
    const figure = share ? h("a", { href, tabIndex: -1 }, percent(share)) : percent(share);
    return h("td", { className: look(banner, at) }, figure, letters[at] && h("span.letters", {}, letters[at]));
  });
  const name = h("th", { scope: "row" }, h("bdi", {}, row.name), isNet && " (net)");
  if (isNet) return h("tr.net", {}, name, cells);
  return h(row.is_in_a_net ? "tr.member" : "tr", {}, name, cells);
}

/** @param {Banner} banner */
function bannerTable(banner) {
  const bases = [baseRow(banner, "Unweighted base", (one) => one.base_unweighted)];
  if (fit().is_weighted) {
    bases.push(baseRow(banner, "Weighted base", (one) => one.base));
    bases.push(baseRow(banner, "Effective base", (one) => one.base_effective));
  }
  const rows = banner.rows.map((row) => sharesRow(banner, row));
  return scrolling("The banner table", h("table.banner", {}, head(banner), h("tbody", {}, bases, rows)));
}

export function bannerScreen() {
  const element = h("div.narrow.full", {}, waiting("Working out the banner"));
  async function update() {
    /** @type {Banner | null} */
    const banner = await ask(address("/banner"));
    if (!element.isConnected) return;
    if (banner === null) {
      const what = "Choose some segments or a wave, and this table gives each theme's share in each of them.";
      fill(element, empty("Themes by segment", what, primary("Choose columns", changeColumns, { id: "columns" })));
      return;
    }
    const columns = button("Choose columns", changeColumns, { id: "columns" });
    const base = `Shares are of ${fit().described_base}. A net counts each text once. Click a share to read its texts.`;
    const top = h("div.spread", {}, h("h2", {}, "Themes by segment"), columns);
    const extent = `The table has ${counted(fit().themes.length, "theme")}, and scrolls if they do not fit.`;
    const method = h("p.soft.more", {}, `${extent} ${banner.method}`);
    fill(element, h("section.card", {}, top, h("p.soft", {}, base), bannerTable(banner), method));
  }
  return { element, update };
}
