// The frame of the page: which screen shows, the bar above it, and a running job.
import { address, ask, change, open, refresh, upload } from "./api.js";
import { assistantScreen } from "./assistant.js";
import { button, byId, chooseFile, empty, fail, fill, h, say, waiting } from "./dom.js";
import { findingsScreen } from "./findings.js";
import { homeScreen } from "./home.js";
import { reviewScreen } from "./review.js";
import { sampleScreen } from "./sample.js";
import { setupScreen } from "./setup.js";
import { shareScreen } from "./share.js";

const TABS = { review: ["Review", reviewScreen], ask: ["Language model", assistantScreen], sample: ["Sample", sampleScreen], findings: ["Findings", findingsScreen], share: ["Share", shareScreen] };
let shown = {};

function place() {
  const [id, tab] = location.hash.slice(1).split("/");
  return { id: decodeURIComponent(id) || null, tab: tab in TABS ? tab : "review" };
}

async function step(direction) {
  const label = open.project?.[direction];
  if (!label) return;
  await change(`/${direction}`);
  say(`${direction === "undo" ? "Undone" : "Redone"}: ${label}.`);
}

function drawBar() {
  const { project } = open;
  const brand = h("a.brand", { href: "#", "aria-label": "textshoal: all projects" }, h("img", { src: "icon.svg", alt: "" }), h("span", {}, "textshoal"));
  if (!project) return fill(byId("bar"), brand);
  const title = project.files[0] + (project.files.length > 1 ? ` + ${project.files.length - 1}` : "");
  const tab = ([name, [label]]) => h("a", { id: `tab-${name}`, href: `#${encodeURIComponent(open.id)}/${name}`, "aria-current": name === place().tab && "page" }, label);
  const history = (direction, label) => button(label, () => step(direction), { id: direction, disabled: !project[direction], title: `${label}: ${project[direction] ?? "nothing"}` });
  const add = button("Add a file", () => chooseFile((file) => upload("/files", file)), { id: "add-file", title: "Next month's texts" });
  document.title = `${title} · textshoal`;
  fill(
    byId("bar"),
    brand,
    h("h1", { dir: "auto" }, title),
    project.fit && h("nav", { "aria-label": "Screens" }, Object.entries(TABS).map(tab)),
    h("div.buttons", {}, history("undo", "Undo"), history("redo", "Redo"), project.fit && add),
  );
}

function drawJob() {
  const job = open.project?.job;
  if (!job?.is_running) return fill(byId("job"));
  if (!byId("progress")) {
    const cancel = button("Cancel", () => ask(address("/cancel"), "POST").then(refresh).then(() => say("Cancelled. Nothing was changed.")));
    fill(byId("job"), h("span.spinner"), h("b", {}, job.label), h("span", { id: "progress", "aria-hidden": true }), h("span.soft", {}, "You can close this page meanwhile."), cancel);
  }
  byId("progress").textContent = job.progress;
}

// A screen is built once, and told of each later change.
function drawScreen() {
  const name = open.project.fit ? place().tab : "setup";
  drawBar();
  if (shown.name !== name) {
    shown = { name, ...(TABS[name]?.[1] ?? setupScreen)() };
    fill(byId("screen"), shown.element);
    scrollTo(0, 0);
  }
  shown.update?.();
}

async function route() {
  const { id } = place();
  if (id && id === open.id && open.project) return drawScreen();
  Object.assign(open, { id, project: null });
  shown = {};
  document.title = "textshoal";
  drawBar();
  drawJob();
  fill(byId("screen"), waiting(id ? "Opening the project" : "Starting"));
  try {
    if (id) return await refresh();
    const home = await homeScreen();
    if (!open.id) fill(byId("screen"), home);
  } catch (error) {
    fill(byId("screen"), empty("This could not be opened", error.message, h("a", { href: "#" }, "All projects")));
  }
}

Object.assign(open, { onchange: drawScreen, onprogress: drawJob });
addEventListener("hashchange", route);
// An open dialog holds what the project was, so saving it must meet another tab's change as a conflict.
addEventListener("focus", () => open.project && !document.querySelector("dialog") && refresh());
addEventListener("unhandledrejection", (event) => {
  event.preventDefault();
  fail(event.reason);
});
addEventListener("keydown", (event) => {
  if (event.target.closest("dialog, textarea, select, input:not([type=checkbox])")) return;
  if ((event.ctrlKey || event.metaKey) && "zy".includes(event.key.toLowerCase())) {
    event.preventDefault();
    step(event.shiftKey || event.key === "y" ? "redo" : "undo");
  } else if (!(event.ctrlKey || event.metaKey || event.altKey)) shown.onkey?.(event);
});
route();
