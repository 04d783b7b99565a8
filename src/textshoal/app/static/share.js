// @ts-check
// Downloads, and starting again from the same files.
import { ask } from "./api.js";
import { button, chooseFile, h, quiet } from "./dom.js";
import { renameProject } from "./home.js";
import { visit } from "./place.js";
import { address, download, fit, project, session } from "./project.js";

/**
 * @param {string} title
 * @param {string} about
 * @param {unknown[]} buttons
 */
function offer(title, about, ...buttons) {
  return h("li", {}, h("span", {}, h("b", {}, title), h("span.soft", {}, about)), h("div.buttons", {}, buttons));
}

/**
 * @param {string} name
 * @param {string} what
 */
function downloadButton(name, what) {
  return button("Download", () => download(name), { "aria-label": `Download the ${what}` });
}

/** @param {string} extra */
function lacking(extra) {
  return `This needs the ${extra} extra: run pip install ".[${extra}]" in the folder that holds textshoal.`;
}

function deckOffer() {
  if (!project().can_write_deck) return offer("Deck", lacking("deck"));
  const choose = () => chooseFile((file) => download("deck.pptx", file), ".pptx,.potx");
  const about = "PowerPoint slides with the findings, charts that can be edited, quotes and the method.";
  return offer("Deck", about, button("With my template", choose), downloadButton("deck.pptx", "deck"));
}

function spssOffer() {
  if (!project().can_write_spss) return offer("SPSS file", lacking("spss"));
  const about = "Every row, with a labelled variable of 0 and 1 for each theme and net.";
  return offer("SPSS file", about, downloadButton("respondents.sav", "SPSS file"));
}

export function shareScreen() {
  const hasQuestions = fit().questions.length > 1;
  const report = "One page to send on, with the findings, the themes and a search of the texts. It works offline.";
  const workbook = "Every row with its themes, the counts, the banner, and a summary with charts.";
  const codeframe = `${hasQuestions ? "This question's" : "The"} themes, to change in a spreadsheet or use again.`;
  const model = "All that was learnt, for the textshoal command or for Python.";
  const downloads = [
    offer("Report", report, downloadButton("report.html", "report")),
    deckOffer(),
    offer("Workbook", workbook, downloadButton("assignments.xlsx", "workbook")),
    spssOffer(),
    offer("Tables", "The workbook's tables as CSV files.", downloadButton("tables.zip", "tables")),
    offer("Codeframe", codeframe, downloadButton("codeframe.csv", "codeframe")),
    offer("Model", model, downloadButton("model.shoal", "model")),
  ];
  const copy = button("Start", async () => visit(await ask(address("/copy"), "POST")));
  const again = offer("Another project from the same files", "For other questions or options. This one stays.", copy);
  const scope = hasQuestions ? "All but the codeframe cover every question. " : "";
  const caution = h("p.soft", {}, `${scope}They hold people's own words, so look before you pass them on.`);
  const rename = () => renameProject(session().id, project().name, () => session().refresh());
  const title = h(
    "p.soft",
    {},
    "The report and the deck have the project's name for their title.",
    quiet("Rename", rename),
  );
  const lists = [h("ul.projects.card", {}, downloads), h("ul.projects.card", {}, again)];
  return { element: h("div.narrow", {}, h("h2", {}, "Downloads"), caution, title, lists) };
}
