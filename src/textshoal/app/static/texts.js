// @ts-check
// A list of texts that can be selected and coded, by mouse or keyboard.
import { ask } from "./api.js";
import { codeMany, codeManyAsPicked, codeOne, giveTone } from "./coding.js";
import { button, empty, fill, h, primary, tick } from "./dom.js";
import { counted, number } from "./format.js";
import { pickThemes } from "./picker.js";
import { address, session, setup } from "./project.js";
import { say } from "./status.js";
import { textItem } from "./text.js";
import { TONE_KEYS } from "./tone.js";

/** @import { Page, Text } from "./types.js" */
/** @typedef {{ theme?: number | null, show?: string } & Record<string, unknown>} Filter */

const PAGE = 40;
const MOST_SHOWN = 1000;
const NEAR_THE_END = 3;
const TONES_ARE_OFF = "This project has no tones. Turn them on under Findings, with Choose columns.";
const KEYS = { "J K": "next, previous", X: "select", C: "code", A: "accept", N: "no theme" };

/** @type {Map<string, { nShown: number, cursor: number }>} where the user was in each list */
const places = new Map();

export class TextList {
  /** @param {(page: Page) => void} onpage hears each answer */
  constructor(onpage = () => {}) {
    this.onpage = onpage;
    this.tools = h("div.tools");
    this.list = h("ul.texts", { "aria-label": "Texts" });
    this.footer = h("div.buttons.centred");
    this.element = h("div.card.flush", {}, this.tools, this.list, this.footer);
    /** @type {Filter} */
    this.filter = {};
    this.key = "";
    this.first = 0;
    /** @type {Page} */
    this.page = { rows: [], total: 0, counts: {} };
    /** @type {Set<number>} */
    this.selected = new Set();
    this.areAllSelected = false;
    this.place = { nShown: PAGE, cursor: 0 };
    this.nLoads = 0;
  }

  get nSelected() {
    return this.areAllSelected ? this.page.total : this.selected.size;
  }

  /** Among the texts that would follow a new theme, accepting one as it is keeps it out of that theme. */
  get acceptWord() {
    return this.filter.show === "following" ? "Keep out" : "Accept";
  }

  /**
   * Show the texts that pass a filter. In a list that the user has seen, they are where they were.
   * @param {Filter} filter
   * @param {number} [start] the place of the text to start from, in a list that they have not
   * @param {number} [first] the place of the first text to show
   */
  show(filter, start = 0, first = 0) {
    const key = JSON.stringify([session().id, session().question, filter, first]);
    if (key !== this.key) {
      this.key = key;
      this.filter = filter;
      this.first = first;
      this.place = places.get(key) ?? { nShown: Math.min(start + PAGE, MOST_SHOWN), cursor: start };
      places.set(key, this.place);
      this.page = { ...this.page, rows: [] };
      this.clearSelection();
    }
    return this.load();
  }

  async load() {
    this.nLoads += 1;
    const turn = this.nLoads;
    /** @type {Page} */
    const page = await ask(address("/texts", { start: this.first, rows: this.place.nShown }), "POST", this.filter);
    if (turn !== this.nLoads || !this.element.isConnected) return;
    const hadFocus = this.list.contains(document.activeElement);
    const present = this.page.rows[this.place.cursor]?.row;
    const at = page.rows.findIndex((text) => text.row === present);
    this.page = page;
    this.selected = new Set(page.rows.map((text) => text.row).filter((row) => this.selected.has(row)));
    this.place.cursor = at >= 0 ? at : Math.max(Math.min(this.place.cursor, page.rows.length - 1), 0);
    this.draw();
    if (hadFocus && !this.list.contains(document.activeElement)) this.goTo(this.place.cursor);
    this.onpage(page);
  }

  /** @param {number} at */
  goTo(at) {
    const { rows, total } = this.page;
    if (at >= rows.length - NEAR_THE_END && total > rows.length && this.place.nShown === rows.length) this.showMore();
    const item = this.list.children[at];
    if (!(item instanceof HTMLElement)) return;
    item.focus({ preventScroll: true });
    item.scrollIntoView({ block: "nearest" });
  }

  async showMore() {
    this.place.nShown = Math.min(this.place.nShown + PAGE, MOST_SHOWN);
    if (this.place.nShown > this.page.rows.length) await this.load();
  }

  clearSelection() {
    this.selected.clear();
    this.areAllSelected = false;
  }

  /** @param {Text} text */
  toggle(text) {
    if (this.areAllSelected) this.selected = new Set(this.page.rows.map((one) => one.row));
    this.areAllSelected = false;
    if (!this.selected.delete(text.row)) this.selected.add(text.row);
    this.draw();
  }

  /**
   * Code one text, whatever is selected, and move on to the next.
   * @param {Text} text
   * @param {number[]} themes
   */
  async codeText(text, themes, newName = "") {
    const at = this.page.rows.findIndex((one) => one.row === text.row);
    const sent = codeOne(text, themes, newName);
    this.draw();
    this.goTo(at < 0 ? this.place.cursor : Math.min(at + 1, this.page.rows.length - 1));
    try {
      await sent;
    } catch (error) {
      await this.load();
      throw error;
    }
  }

  /** @param {Text} text */
  pickFor(text) {
    const words = text.parts.map(([part]) => part).join("");
    pickThemes(1, text.themes, ({ themes, newName }) => this.codeText(text, themes, newName), words);
  }

  /** @param {"pick" | "accept" | "none"} how */
  async codeSelection(how) {
    const rows = this.areAllSelected ? this.filter : [...this.selected];
    /** @param {Promise<unknown>} sent */
    const unselect = async (sent) => {
      await sent;
      this.clearSelection();
      this.draw();
    };
    if (how === "pick") pickThemes(this.nSelected, null, (picked) => unselect(codeManyAsPicked(rows, picked)));
    else await unselect(codeMany(rows, how === "none" ? { themes: [] } : {}));
  }

  draw() {
    const { rows, total } = this.page;
    this.drawTools();
    fill(
      this.list,
      rows.map((text, at) => this.item(text, at)),
    );
    if (total === 0) {
      fill(this.footer, empty("No texts here", "Try another word, or clear the filters."));
    } else if (total <= this.first + rows.length) {
      fill(this.footer);
    } else if (this.place.nShown >= MOST_SHOWN) {
      fill(this.footer, h("p.soft", {}, `These are the first ${number(MOST_SHOWN)}. Search or filter to see others.`));
    } else {
      const more = () => this.showMore().then(() => this.goTo(rows.length));
      fill(this.footer, button("Show more", more, { id: "more" }));
    }
  }

  /**
   * @param {Text} text
   * @param {number} at
   */
  item(text, at) {
    const item = textItem(text, {
      isSelected: this.areAllSelected || this.selected.has(text.row),
      tabIndex: at === this.place.cursor ? 0 : -1,
      acceptWord: this.acceptWord,
      select: () => this.toggle(text),
      pick: () => this.pickFor(text),
      accept: () => this.codeText(text, text.themes),
    });
    item.addEventListener("focusin", () => {
      setTabStops(this.list.children[this.place.cursor], -1);
      setTabStops(item, 0);
      this.place.cursor = at;
    });
    return item;
  }

  drawTools() {
    const { nSelected, page } = this;
    const onchange = () => {
      this.selected.clear();
      this.areAllSelected = !this.areAllSelected;
      this.draw();
    };
    const label = nSelected ? `${number(nSelected)} of ${number(page.total)} selected` : counted(page.total, "text");
    const state = { checked: this.areAllSelected, indeterminate: this.selected.size > 0 };
    const all = tick(label, { id: "select-all", title: "Select all", onchange, ...state });
    if (nSelected === 0) {
      const keys = Object.entries({ ...KEYS, ...(setup().sentiment && { "+ 0 -": "tone" }) });
      const hints = keys.map(([key, use]) => h("span", {}, h("kbd", {}, key), ` ${use}`));
      fill(this.tools, all, h("span.keys.soft", {}, hints));
      return;
    }
    const actions = [
      primary("Code, or make a theme", () => this.codeSelection("pick")),
      button(this.acceptWord, () => this.codeSelection("accept")),
      button("No theme", () => this.codeSelection("none")),
    ];
    fill(this.tools, all, h("div.buttons", {}, actions));
  }

  /** @param {KeyboardEvent} event */
  onkey(event) {
    const action = this.keys(this.list.contains(/** @type {Node} */ (event.target)))[event.key.toLowerCase()];
    if (action === undefined) return;
    event.preventDefault();
    action();
  }

  /**
   * List what each key does now. C, A and N act on the selection if there is one, and else on the present text.
   * @param {boolean} isInside
   */
  keys(isInside) {
    const { cursor } = this.place;
    const text = this.page.rows[cursor];
    /** @type {Record<string, () => unknown>} */
    const keys = {
      j: () => this.goTo(isInside ? cursor + 1 : cursor),
      k: () => this.goTo(isInside ? cursor - 1 : cursor),
      "/": () => document.getElementById("search")?.focus(),
    };
    if (isInside && text) {
      keys.arrowdown = keys.j;
      keys.arrowup = keys.k;
      keys.x = () => this.toggle(text);
      keys.c = () => this.pickFor(text);
      keys.a = () => this.codeText(text, text.themes);
      keys.n = () => this.codeText(text, []);
      const noTone = setup().sentiment ? "A text needs a theme before it has a tone." : TONES_ARE_OFF;
      for (const [key, tone] of Object.entries(TONE_KEYS)) {
        keys[key] = () => (text.tones.length > 0 ? giveTone(text, this.filter.theme ?? null, tone) : say(noTone));
      }
    }
    if (this.nSelected > 0) {
      keys.c = () => this.codeSelection("pick");
      keys.a = () => this.codeSelection("accept");
      keys.n = () => this.codeSelection("none");
    }
    return keys;
  }
}

/**
 * @param {Element | undefined} item
 * @param {number} tabIndex
 */
function setTabStops(item, tabIndex) {
  if (item === undefined) return;
  for (const stop of [item, ...item.querySelectorAll("[tabindex]")]) stop.setAttribute("tabindex", String(tabIndex));
}
