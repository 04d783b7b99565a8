// @ts-check
// What stands around every screen: the bar above, the project's notes, and a running job.
import { addFile } from "./adding.js";
import { ask } from "./api.js";
import { button, byId, chooseFile, fill, h, select } from "./dom.js";
import { counted } from "./format.js";
import { renameProject } from "./home.js";
import { linkTo, place } from "./place.js";
import { address, open, session } from "./project.js";
import { say } from "./status.js";
import { TABS } from "./tabs.js";

/** @import { Choice } from "./dom.js" */
/** @import { Fit, Project } from "./types.js" */

const LONGEST_QUESTION = 70;
/** @type {Map<string, string>} the last address under Review, for each project and question */
const lastReviewed = new Map();
let drawnBar = "";

/** @param {"undo" | "redo"} direction */
export async function undoOrRedo(direction) {
  const own = open.session;
  if (own === null || own.isBusy) return;
  await own.queue;
  const label = own.project?.[direction];
  if (!label) return;
  await own.change(`/${direction}`, {});
  say(`${direction === "undo" ? "Undone" : "Redone"}: ${label}.`);
}

/**
 * @param {Project} project
 * @param {"undo" | "redo"} direction
 * @param {string} label
 */
function historyButton(project, direction, label) {
  const disabled = !project[direction] || session().isBusy;
  const title = `${label}: ${project[direction] ?? "nothing"}`;
  // Quick clicks here are meant, so each of them counts.
  return h("button", { id: direction, type: "button", onclick: () => undoOrRedo(direction), disabled, title }, label);
}

/**
 * @param {string} name
 * @param {string} label
 */
function tabLink(name, label) {
  const { id, question, tab } = place();
  const key = `${id}/${question}`;
  function onclick() {
    if (place().tab === "review") lastReviewed.set(key, location.hash);
  }
  const href = (name === "review" && tab !== "review" && lastReviewed.get(key)) || linkTo({ tab: name });
  return h("a", { id: `tab-${name}`, href, onclick, "aria-current": name === tab && "page" }, label);
}

/** @param {Fit} fit */
function questionChoice(fit) {
  if (fit.questions.length < 2) return null;
  /** @type {Choice[]} */
  const choices = fit.questions.map((one, at) => [
    String(at + 1),
    `${at + 1}. ${one.title.slice(0, LONGEST_QUESTION)}`,
  ]);
  const made = select(choices, String(fit.question), { id: "question", "aria-label": "Question" });
  made.onchange = () => location.assign(linkTo({ question: Number(made.value) }));
  return made;
}

export function drawBar() {
  const project = open.session?.project;
  // It is left alone while a job only progresses, so that a click on it is not lost.
  const state = JSON.stringify([location.hash, project?.revision, project?.name, project?.fit?.question, isBusy()]);
  if (state === drawnBar) return;
  drawnBar = state;
  const icon = h("img", { src: "icon.svg", alt: "" });
  const brand = h("a.brand", { href: "#", "aria-label": "textshoal: all projects" }, icon, h("span", {}, "textshoal"));
  document.title = project ? `${project.name} · textshoal` : "textshoal";
  if (!project) {
    fill(byId("bar"), brand);
    return;
  }
  const rename = () => renameProject(session().id, project.name, () => session().refresh());
  const name = button(project.name, rename, { id: "project-name", title: "Rename this project", dir: "auto" });
  const tabs = [...TABS].map(([tab, { label }]) => tabLink(tab, label));
  const notes = button(`Notes (${project.notes.length})`, () => drawNotes(Boolean(byId("notes").hidden)), {
    id: "show-notes",
    hidden: project.notes.length === 0,
  });
  const add = button("Add a file", () => chooseFile(addFile), { id: "add-file", title: "The next month or wave" });
  const history = [historyButton(project, "undo", "Undo"), historyButton(project, "redo", "Redo")];
  fill(
    byId("bar"),
    brand,
    h("h1", {}, name),
    project.fit && [questionChoice(project.fit), h("nav", { "aria-label": "Screens" }, tabs)],
    h("div.buttons", {}, notes, history, project.fit && add),
  );
}

function isBusy() {
  return open.session?.isBusy ?? false;
}

/**
 * Show or hide all that the project's steps have had to say, with the latest step's first.
 * @param {boolean} isShown
 */
export function drawNotes(isShown) {
  const notes = open.session?.project?.notes ?? [];
  const messages = open.session?.project?.messages ?? [];
  const panel = byId("notes");
  const latest = notes.filter((note) => messages.includes(note));
  const earlier = notes.filter((note) => !messages.includes(note));
  const items = [...latest.map((note) => h("li", {}, note)), ...earlier.map((note) => h("li.soft", {}, note))];
  panel.hidden = !isShown || notes.length === 0;
  fill(
    panel,
    h("ul", { tabIndex: 0 }, items),
    button("Hide", () => drawNotes(false), { title: "They stay under Notes" }),
  );
}

async function cancel() {
  const own = session();
  const before = own.project?.revision;
  /** @type {Project} */
  const project = await ask(address("/cancel"), "POST");
  own.take(project);
  if (project.revision === before) say("Cancelled. Nothing was changed.");
  else say("It had already finished, and Undo takes it back.");
}

export function drawJob() {
  const project = open.session?.project;
  const box = byId("job");
  document.body.classList.toggle("busy", isBusy());
  if (project?.interrupted) {
    const what = `“${project.interrupted}” was interrupted when textshoal stopped, and changed nothing. Do it again.`;
    const dismiss = async () => session().take(await ask(address("/cancel"), "POST"));
    fill(box, h("span", {}, what), button("Dismiss", dismiss));
    return;
  }
  if (!project?.job?.is_running) {
    fill(box);
    return;
  }
  if (!box.querySelector("#progress")) {
    const parts = [h("b", { id: "doing" }), h("span", { id: "progress", "aria-hidden": true })];
    fill(box, h("span.spinner"), parts, h("span.soft", { id: "meanwhile" }), button("Cancel", cancel));
  }
  const { nWaiting } = session();
  const isStarting = !byId("doing").textContent;
  const meanwhile = nWaiting > 0 && !isStarting ? `${counted(nWaiting, "change")} will be saved after it.` : "";
  byId("doing").textContent = project.job.label;
  byId("progress").textContent = project.job.progress;
  byId("meanwhile").textContent = meanwhile || "You can close this page meanwhile.";
}
