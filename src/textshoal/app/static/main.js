// @ts-check
// Which screen shows, and keeping it up to date with the address and the project.
import { byId, empty, fill, h, waiting } from "./dom.js";
import { drawBar, drawJob, drawNotes, undoOrRedo } from "./frame.js";
import { homeScreen } from "./home.js";
import { place } from "./place.js";
import { open } from "./project.js";
import { Session } from "./session.js";
import { setupScreen } from "./setup.js";
import { dismiss, fail, say } from "./status.js";
import { TABS } from "./tabs.js";

/** @import { Screen } from "./tabs.js" */
/** @import { Project } from "./types.js" */

/** @type {Map<string, Session>} */
const sessions = new Map();
/** @type {Map<string, number>} how far each address was scrolled */
const scrolled = new Map();
/** @type {{ name: string, screen: Screen } | null} */
let shown = null;
let isArriving = false;

/**
 * @param {Session} session
 * @param {Project | null} before
 */
function onanswer(session, before) {
  const { project } = session;
  if (project === null) return;
  if (project.job?.error && project.job.error !== before?.job?.error) fail({ message: project.job.error });
  if (session !== open.session) return;
  const hasChanged = before?.revision !== project.revision;
  if (project.job?.is_running) say("");
  else if (before?.job?.is_running && hasChanged) sayWhatWasDone(project);
  drawBar();
  drawJob();
  if (hasChanged) drawNotes(project.messages.some((message) => project.notes.includes(message)));
  if (hasChanged && !isArriving) drawScreen();
}

/** @param {Project} project */
function sayWhatWasDone({ messages, notes }) {
  const passing = messages.filter((message) => !notes.includes(message));
  say(passing.join(" ") || "Done, and saved.");
}

/** Show the screen of the present place. It is built once, and told of each later change. */
async function drawScreen() {
  const { id, tab, question } = place();
  const isRun = Boolean(open.session?.project?.fit);
  const name = isRun ? `${id}/${tab}/${question}` : id;
  if (shown?.name !== name) {
    const make = isRun ? (TABS.get(tab)?.screen ?? TABS.get("review")?.screen) : null;
    shown = { name, screen: (make ?? setupScreen)() };
    fill(byId("screen"), shown.screen.element);
    scrollTo(0, 0);
  }
  await shown.screen.update?.();
}

/**
 * @param {string} id
 * @param {number} question
 */
async function openProject(id, question) {
  const session = sessions.get(id) ?? new Session(id, onanswer);
  sessions.set(id, session);
  if (session === open.session && session.question === question && session.project !== null) return;
  if (session !== open.session) leave("Opening the project");
  open.session = session;
  session.question = question;
  await session.refresh();
  if (session !== open.session || session.project === null) return;
  const { messages, notes } = session.project;
  drawNotes(messages.some((message) => notes.includes(message)));
}

/** @param {string} reason */
function leave(reason) {
  open.session = null;
  shown = null;
  say("");
  dismiss();
  drawBar();
  drawJob();
  drawNotes(false);
  fill(byId("screen"), waiting(reason));
}

async function route() {
  const { id, question } = place();
  const { hash } = location;
  const isReturning = history.state?.wasShown || place().tab === "review";
  const top = isReturning ? scrolled.get(hash) : 0;
  history.replaceState({ wasShown: true }, "");
  isArriving = true;
  try {
    if (id) await openProject(id, question);
    else leave("Starting");
    const home = id ? null : await homeScreen();
    if (hash !== location.hash) return;
    isArriving = false;
    drawBar();
    if (home) fill(byId("screen"), home);
    else await drawScreen();
    if (top !== undefined) scrollTo(0, top);
  } catch (error) {
    isArriving = false;
    shown = null;
    const { message } = /** @type {Error} */ (error);
    fill(byId("screen"), empty("This could not be opened", message, h("a", { href: "#" }, "All projects")));
  }
}

/** @param {KeyboardEvent} event */
function onkeydown(event) {
  const target = /** @type {HTMLElement} */ (event.target);
  if (!target.isConnected || target.closest("dialog, textarea, select, input:not([type=checkbox])")) return;
  const key = event.key.toLowerCase();
  const hasControl = event.ctrlKey || event.metaKey;
  if (hasControl && (key === "z" || key === "y")) {
    event.preventDefault();
    undoOrRedo(event.shiftKey || key === "y" ? "redo" : "undo");
  } else if (!hasControl && !event.altKey) {
    shown?.screen.onkey?.(event);
  }
}

history.scrollRestoration = "manual";
addEventListener("hashchange", route);
addEventListener("keydown", onkeydown);
addEventListener("scroll", () => {
  if (!isArriving) scrolled.set(location.hash, scrollY);
});
addEventListener("focus", () => {
  // An open dialog is of the project as it was.
  if (open.session?.project && !document.querySelector("dialog")) open.session.refresh();
});
addEventListener("beforeunload", (event) => {
  if ([...sessions.values()].some((session) => session.nWaiting > 0)) event.preventDefault();
});
addEventListener("unhandledrejection", (event) => {
  event.preventDefault();
  fail(event.reason);
});
// What sticks to the top or the foot of the page keeps clear of these two.
for (const id of ["bar", "status"]) {
  const measure = () => document.documentElement.style.setProperty(`--${id}`, `${byId(id).offsetHeight}px`);
  new ResizeObserver(measure).observe(byId(id));
}
route();
