// @ts-check
// The main screen: the themes beside their texts.
import { button, fill, h, primary } from "./dom.js";
import { asFilter, filterForm, narrows } from "./filters.js";
import { followingChoice, followingOffer } from "./following.js";
import { counted } from "./format.js";
import { generalHeading, groupHeading, themeHeading } from "./heading.js";
import { linkTo, place } from "./place.js";
import { act, fit, session, themeOf } from "./project.js";
import { TextList } from "./texts.js";
import { themeList } from "./themes.js";

/** @import { Filters } from "./filters.js" */
/** @import { Page } from "./types.js" */

const NARROW = "(max-width: 52rem)";
/** @type {Set<string>} */
const closedOffers = new Set();

/** Return what is open. A theme or group that has since gone is left out, and so is a view that no longer applies. */
function view() {
  const { group, ...filters } = place().filters;
  const theme = filters.show === "none" ? undefined : themeOf(place().theme);
  const net = fit().nets.find((one) => String(one.group) === group && filters.show !== "none");
  if (filters.show === "following" && !theme?.n_following) delete filters.show;
  return { theme, net, filters };
}

export function reviewScreen() {
  const sidebar = h("aside.card", { "aria-label": "Themes" });
  const heading = h("div.heading");
  const learning = h("div.sticky");
  const form = filterForm(filter);
  const texts = new TextList(onpage);
  /** @type {Set<number>} */
  const ticked = new Set();
  /** @type {Record<number, number> | null} */
  let counts = null;

  /**
   * @param {number | null} theme
   * @param {number | null} group
   * @param {Filters} filters
   * @param {"pushState" | "replaceState"} how
   */
  function go(theme, group, filters, how) {
    const link = linkTo({ theme, filters: group === null ? filters : { ...filters, group: String(group) } });
    if (link !== location.hash) history[how](null, "", link);
    update();
  }

  /** @param {Filters} filters */
  function filter(filters) {
    const { theme, net, filters: before } = view();
    const isStillTyping = Boolean(before.search && filters.search && before.search !== filters.search);
    const isOfNoTheme = filters.show === "none";
    const how = isStillTyping ? "replaceState" : "pushState";
    if (isOfNoTheme) go(null, null, filters, how);
    else go(theme?.cluster ?? null, net?.group ?? null, filters, how);
  }

  /**
   * @param {number | null} theme
   * @param {number | null} group
   */
  function choose(theme, group) {
    const { filters } = view();
    if (filters.show === "none" || filters.show === "following") delete filters.show;
    go(theme, group, filters, "pushState");
    if (heading.getBoundingClientRect().top < 0 || matchMedia(NARROW).matches) heading.scrollIntoView();
  }

  /** @param {Page} page */
  function onpage(page) {
    const { show, ...others } = view().filters;
    const countsByTheme = narrows(others) || ["doubtful", "coded", "moved"].includes(show);
    const hadCounts = counts !== null;
    counts = countsByTheme && show !== "none" && show !== "following" ? page.counts : null;
    if (hadCounts || counts !== null) drawThemes();
  }

  function drawThemes() {
    const { theme, net } = view();
    const top = sidebar.querySelector(".list")?.scrollTop;
    const state = { theme: theme?.cluster ?? null, group: net?.group ?? null, ticked, counts };
    fill(sidebar, themeList({ ...state, choose, redraw: drawThemes }));
    const list = sidebar.querySelector(".list");
    const current = sidebar.querySelector("[aria-current=true]");
    if (list instanceof HTMLElement && current instanceof HTMLElement) {
      list.scrollTop = top ?? current.offsetTop - list.offsetTop - list.clientHeight / 2;
    }
  }

  function learningOffer() {
    const { n_unlearnt: nUnlearnt, n_moved: nMoved } = fit();
    if (nUnlearnt > 0) {
      const learn = () => session().isBusy || act("learn");
      const waiting = `You have coded ${counted(nUnlearnt, "different text")} that the model has not learnt from.`;
      return h("p.remark.spread", {}, h("span", {}, waiting), primary("Learn from them", learn, { id: "learn" }));
    }
    const learnt = `${session().id} ${session().question} ${fit().n_coded} ${nMoved}`;
    if (nMoved === 0 || view().filters.show === "moved" || closedOffers.has(learnt)) return null;
    const close = button("Close", () => {
      closedOffers.add(learnt);
      drawLearning();
    });
    const show = button("Show them", () => go(null, null, { show: "moved" }, "pushState"));
    const moved = h("span", {}, `The last learning moved ${counted(nMoved, "other text")}.`);
    return h("p.remark.spread", {}, moved, show, close);
  }

  function drawLearning() {
    const { theme, filters } = view();
    if (theme && filters.show === "following") {
      const done = () => go(theme.cluster, null, {}, "replaceState");
      fill(learning, followingChoice(theme, done));
      return;
    }
    const offer = followingOffer(theme?.cluster ?? null, (id) => go(id, null, { show: "following" }, "pushState"));
    fill(learning, offer, learningOffer());
  }

  function update() {
    const { theme, net, filters } = view();
    for (const id of ticked) if (!themeOf(id)) ticked.delete(id);
    drawThemes();
    if (theme) fill(heading, themeHeading(theme));
    else if (net) fill(heading, groupHeading(net));
    else fill(heading, generalHeading(filters.show === "none"));
    form.update(filters);
    drawLearning();
    return texts.show({ theme: theme?.cluster ?? null, group: net?.group ?? null, ...asFilter(filters) });
  }

  const main = h("section", { "aria-label": "Texts" }, heading, form.element, texts.element, learning);
  /** @param {KeyboardEvent} event */
  const onkey = (event) => texts.onkey(event);
  return { element: h("div.review", {}, sidebar, main), update, onkey };
}
