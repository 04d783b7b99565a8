// @ts-check
// The list of projects, and starting one.
import { addressOf, ask, checkSize } from "./api.js";
import { dialog } from "./dialog.js";
import { button, chooseFile, field, fill, h, primary } from "./dom.js";
import { counted } from "./format.js";
import { visit } from "./place.js";
import { say } from "./status.js";

/** @import { Listed, Listing } from "./types.js" */

/** @param {File} file */
export async function start(file) {
  say(`Reading ${file.name}…`);
  await checkSize(file);
  visit(await ask(`api/projects?${new URLSearchParams({ name: file.name })}`, "POST", file));
}

/**
 * @param {string} id
 * @param {string} name
 * @param {() => unknown} then
 */
export function renameProject(id, name, then) {
  const input = h("input", { name: "name", value: name, required: true, maxLength: 200, dir: "auto" });
  dialog("Rename the project", field("Name", input), "Save", async () => {
    await ask(addressOf(id, "/name", { name: input.value }), "POST");
    await then();
  });
  input.select();
}

/** @param {Listed} project */
function described(project) {
  const files = project.files.join(", ");
  const changed = new Date(1000 * project.changed).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
  const facts = [
    files !== project.name && files,
    project.text?.join(", "),
    project.n_themes ? counted(project.n_themes, "theme") : "not run yet",
    project.unfinished && `“${project.unfinished}” has not finished`,
    changed,
  ];
  return [
    h("b", { dir: "auto" }, project.name),
    h("span.soft", {}, project.error ?? facts.filter(Boolean).join(" · ")),
  ];
}

/**
 * @param {Listed} project
 * @param {() => Promise<void>} redraw
 */
function projectRow(project, redraw) {
  async function remove() {
    await ask(addressOf(project.id), "DELETE");
    await redraw();
    say(`“${project.name}” is now under Deleted projects, where you can restore it.`);
  }
  const rename = () => renameProject(project.id, project.name, redraw);
  const buttons = [
    !project.error && button("Rename", rename, { "aria-label": `Rename ${project.name}` }),
    button("Delete", remove, { "aria-label": `Delete ${project.name}` }),
  ];
  const link = h("a", { href: `#${encodeURIComponent(project.id)}` }, described(project));
  return h("li", {}, link, h("div.buttons", {}, buttons));
}

/**
 * @param {Listed} project
 * @param {() => Promise<void>} redraw
 */
function deletedRow(project, redraw) {
  async function restore() {
    await ask(addressOf(project.id, "/restore"), "POST");
    await redraw();
    say(`Restored “${project.name}”.`);
  }
  function erase() {
    const warning = h("p", {}, "Its themes, coding and history go for good. Your own file is not touched.");
    dialog(`Erase ${project.name}?`, warning, "Erase", async () => {
      await ask(addressOf(project.id, "/erase"), "POST");
      await redraw();
    });
  }
  const buttons = [
    button("Restore", restore, { "aria-label": `Restore ${project.name}` }),
    button("Erase", erase, { "aria-label": `Erase ${project.name}` }),
  ];
  return h("li", {}, h("span", {}, described(project)), h("div.buttons", {}, buttons));
}

function dropTarget() {
  const demo = async () => visit(await ask("api/projects/demo", "POST"));
  const choose = primary("Choose a file", () => chooseFile(start));
  const target = h(
    "div.drop",
    {},
    h("p", {}, h("b", {}, "Drop a file here")),
    h("p.soft", {}, "Excel, CSV, SPSS, JSON, Parquet or plain text, with a text on each row"),
    h("div.buttons", {}, choose, button("Try the demo", demo)),
  );
  target.ondragover = (event) => {
    event.preventDefault();
    target.classList.add("over");
  };
  target.ondragleave = () => target.classList.remove("over");
  target.ondrop = (event) => {
    event.preventDefault();
    target.classList.remove("over");
    const file = event.dataTransfer?.files[0];
    if (file) start(file);
  };
  return target;
}

export async function homeScreen() {
  const lists = h("div");
  async function redraw() {
    /** @type {Listing} */
    const { projects, deleted, folder } = await ask("api/projects");
    const rows = projects.map((project) => projectRow(project, redraw));
    const deletedRows = deleted.map((project) => deletedRow(project, redraw));
    const summary = h("summary", {}, `Deleted projects (${deleted.length})`);
    const bin = h("details", { open: lists.querySelector("details")?.open }, summary);
    bin.append(h("ul.projects.card", {}, deletedRows));
    const where = h("p.soft", {}, `They are kept in ${folder}.`);
    const own = [h("h2", {}, "Your projects"), h("ul.projects.card", { id: "projects" }, rows), where];
    fill(lists, projects.length > 0 && own, deleted.length > 0 && bin);
  }
  await redraw();
  const promise =
    "Named themes, counts that you can defend, and what changed. No text leaves this computer unless you ask a " +
    "language model.";
  const heading = h("h1.lead", {}, "Find the themes in your feedback");
  return h("div.narrow", {}, heading, h("p.soft", {}, promise), dropTarget(), lists);
}
