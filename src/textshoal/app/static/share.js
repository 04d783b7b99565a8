// Downloads, and starting again from the same file.
import { address, ask, download } from "./api.js";
import { button, h } from "./dom.js";
import { visit } from "./home.js";

const DOWNLOADS = [
  ["report.html", "Report", "One page to send on, with the findings, the themes and a search of the texts. It works offline."],
  ["assignments.xlsx", "Workbook", "Every row with its themes, the counts, and a summary with charts."],
  ["tables.zip", "Tables", "The same as CSV files."],
  ["codeframe.csv", "Codeframe", "The themes, to change in a spreadsheet or use in another project."],
  ["model.shoal", "Model", "For the command: textshoal assign model.shoal FILE -o DIR gives these counts."],
];

function offer([name, title, text]) {
  const onclick = ({ target }) => {
    target.disabled = true;
    return download(name).finally(() => (target.disabled = false));
  };
  return h("li", {}, h("span", {}, h("b", {}, title), h("span.soft", {}, text)), button("Download", onclick, { "aria-label": `Download the ${title.toLowerCase()}` }));
}

export function shareScreen() {
  const again = h("li", {}, h("span", {}, h("b", {}, "Another project from this file"), h("span.soft", {}, "For a second open question, or other options. This one stays as it is.")), button("Start", () => ask(address("/copy"), "POST").then(visit)));
  const caution = h("p.soft", {}, "All of these hold people's own words, so look before you pass them on.");
  return { element: h("div.narrow", {}, h("h2", {}, "Downloads"), h("ul.projects.card", {}, DOWNLOADS.map(offer)), caution, h("ul.projects.card", {}, again)) };
}
