// @ts-check
// The dialogs that edit the codeframe.
import { ask, isConflict } from "./api.js";
import { dialog } from "./dialog.js";
import { field, fill, h } from "./dom.js";
import { counted } from "./format.js";
import { act, address, fit, nameOf } from "./project.js";
import { say } from "./status.js";

/** @import { Merger, Net, Theme } from "./types.js" */

/**
 * Make an edit, and say that it is saved.
 * @param {string} done
 * @param {string} action
 * @param {object} details
 */
export async function edit(done, action, details) {
  await act(action, details);
  say(`${done}, and saved.`);
}

/**
 * Edit a theme's name, description and keywords. Only those that the user changes are sent.
 * @param {Theme} theme
 */
export function describe(theme) {
  /** @type {Record<string, string>} */
  const was = { name: theme.name, description: theme.description, keywords: theme.rules.join(", ") };
  const prose = { maxLength: 5000, dir: "auto" };
  const name = h("input", { name: "name", value: was.name, required: true, maxLength: 200, dir: "auto" });
  const description = h("textarea", { name: "description", value: was.description, rows: 2, ...prose });
  const keywords = h("input", { name: "keywords", value: was.keywords, ...prose });
  const hint = "Joined by commas. A text that holds one, in any of its forms, always gets this theme.";
  const controls = [name, description, keywords];
  const shown = controls.map((control) => control.value); // a control changes line ends
  let knowsOfTheConflict = false;

  async function save() {
    const changed = controls.filter((control, at) => control.value !== shown[at]);
    if (changed.length === 0) return;
    const changes = Object.fromEntries(changed.map((control) => [control.name, control.value]));
    const seen = Object.fromEntries(changed.map((control) => [control.name, was[control.name]]));
    try {
      await act("describe", { theme: theme.cluster, ...changes, was: knowsOfTheConflict ? {} : seen }, true);
    } catch (error) {
      if (!isConflict(error)) throw error;
      knowsOfTheConflict = true;
      throw new Error(`${error.message} Save again to put yours in its place, or cancel to keep it.`);
    }
    say("Saved.");
  }

  const fields = [field("Name", name), field("Description", description), field("Keywords", keywords, hint)];
  dialog("Edit the theme", fields, "Save", save);
  name.select();
}

/**
 * @param {number[]} themes
 * @param {() => void} then
 */
export function group(themes, then) {
  const properties = { name: "name", required: true, maxLength: 200, dir: "auto", autocomplete: "off", list: "groups" };
  const input = h("input", properties);
  const nets = fit().nets.filter((net) => net.clusters.length > 1);
  const names = nets.map((net) => new Option(net.group_name));
  const hint = "A group is a net: it counts each text once, however many of its themes that text has.";
  const fields = [field("A new group, or one that exists", input, hint), h("datalist", { id: "groups" }, names)];
  dialog(`Group ${counted(themes.length, "theme")}`, fields, "Group", async () => {
    await edit("Grouped", "group", { themes, name: input.value });
    then();
  });
}

/** @param {Net} net */
export function renameGroup(net) {
  const input = h("input", { name: "name", value: net.group_name, required: true, maxLength: 200, dir: "auto" });
  const save = () => edit("Renamed the group", "rename_group", { group: net.group, name: input.value });
  dialog("Rename the group", field("Name", input, "With another group's name, the two become one."), "Save", save);
  input.select();
}

/** @param {Merger} merger */
function describedMerger({ into, themes, named }) {
  const names = themes.map((theme, at) => [
    at > 0 && ", ",
    h(named.includes(theme) ? "b" : "bdi", { dir: "auto" }, nameOf(theme)),
  ]);
  return h("li", {}, names, " → ", h("bdi", {}, nameOf(into)));
}

/** Ask for more themes or fewer. Before there are fewer, the user sees which go. */
export function resize() {
  const now = fit().themes.length;
  const input = h("input", { name: "k", type: "number", min: 1, value: now, required: true, oninput: look });
  const outcome = h("div", { id: "mergers", role: "status" });
  let shownFor = now;

  async function look() {
    const wanted = Number(input.value);
    /** @type {Merger[]} */
    const mergers =
      Number.isInteger(wanted) && wanted > 0 ? await ask(address("/mergers", { n_clusters: wanted })) : [];
    if (wanted !== Number(input.value)) return;
    shownFor = wanted;
    const hasNamed = mergers.some((merger) => merger.named.length > 0);
    const lead = `These will be merged into others.${hasNamed ? " You named or described those in bold." : ""}`;
    const list = h("ul.mergers", { tabIndex: 0 }, mergers.map(describedMerger));
    fill(outcome, mergers.length > 0 && [h("p", {}, lead), list]);
  }

  async function change() {
    const wanted = Number(input.value);
    if (wanted < now && shownFor !== wanted) {
      await look();
      throw new Error("See which themes will be merged, and press Change again.");
    }
    if (wanted !== now) await edit(`Made ${counted(wanted, "theme")}`, "cut", { n_clusters: wanted });
  }

  const hint = `There are ${now}. Fewer are unions of these, and more are parts of them. Undo brings them back.`;
  dialog("More themes or fewer", [field("How many", input, hint), outcome], "Change", change);
  input.select();
}
