// The list of projects, and starting one.
import { ask, checked } from "./api.js";
import { button, chooseFile, counted, dialog, h, primary, say } from "./dom.js";

export const visit = ({ id }) => (location.hash = encodeURIComponent(id));

export async function start(file) {
  say(`Reading ${file.name}…`);
  visit(await ask(`api/projects?${new URLSearchParams({ name: file.name })}`, "POST", await checked(file)));
  say("");
}

function listed(project) {
  const title = project.files.join(", ");
  const state = project.n_themes ? counted(project.n_themes, "theme") : "not run yet";
  const facts = project.error ?? [project.text?.join(", "), state, new Date(1000 * project.changed).toLocaleDateString()].filter(Boolean).join(" · ");
  const remove = () =>
    dialog(`Delete ${title}?`, h("p", {}, "Its themes, coding and history go for good. Your own file is not touched."), "Delete", async () => {
      await ask(`api/projects/${encodeURIComponent(project.id)}`, "DELETE");
      row.remove();
    });
  const link = h("a", { href: `#${encodeURIComponent(project.id)}` }, h("b", { dir: "auto" }, title), h("span.soft", {}, facts));
  const row = h("li", {}, link, button("Delete", remove, { "aria-label": `Delete ${title}` }));
  return row;
}

export async function homeScreen() {
  const { projects, folder } = await ask("api/projects");
  const over = (isOver) => (event) => {
    event.preventDefault();
    target.classList.toggle("over", isOver);
    if (event.type === "drop" && event.dataTransfer.files[0]) start(event.dataTransfer.files[0]);
  };
  const target = h(
    "div.drop",
    { ondragover: over(true), ondragleave: over(false), ondrop: over(false) },
    h("p", {}, h("b", {}, "Drop a file here")),
    h("p.soft", {}, "Excel, CSV, JSON, Parquet or plain text, with a text on each row"),
    h("div.buttons", {}, primary("Choose a file", () => chooseFile(start)), button("Try the demo", () => ask("api/projects/demo", "POST").then(visit))),
  );
  return h(
    "div.narrow",
    {},
    h("h1.lead", {}, "Find the themes in your feedback"),
    h("p.soft", {}, "Named themes, counts that you can defend, and what changed. No text leaves this computer unless you ask a language model."),
    target,
    projects.length > 0 && [h("h2", {}, "Your projects"), h("ul.projects.card", {}, projects.map(listed)), h("p.soft", {}, `They are kept in ${folder}.`)],
  );
}
