// Opening a theme, from its row, the map or a link.
"use strict";

function selectTheme(id) {
  const cluster = clusters.get(id);
  const own = data.points.flatMap((point, at) => (data.texts[point[2]][1].includes(id) ? [at] : []));
  Plotly.restyle("map", { selectedpoints: [cluster ? own : null] });
  if (!cluster) return byId("chosen").replaceChildren();
  byId(`theme-${id}`).open = true;
  const clear = element("button", { type: "button", onclick: () => selectTheme(undefined) }, "Show all");
  byId("chosen").replaceChildren("Selected: ", themeLink(cluster), ` · ${counted(cluster.size)} `, clear);
}

function followLink() {
  const id = location.hash.match(/^#theme-(\d+)$/)?.[1];
  if (id !== undefined) selectTheme(Number(id));
  return id !== undefined && byId(`theme-${id}`);
}

function openAll(open) {
  for (const theme of document.querySelectorAll(".theme")) theme.open = open;
  byId("open-all").setAttribute("aria-pressed", open);
  byId("open-all").textContent = open ? "Close all" : "Open all";
}

// An example is cut in the page. The whole of it is among the texts, unless those are a sample.
function showWhole(button) {
  const start = button.previousElementSibling.textContent.slice(0, -1);
  const whole = data.texts.find(([text]) => text.replace(/\r\n?/g, "\n").includes(start));
  if (whole) button.previousElementSibling.textContent = whole[0];
  button.replaceWith(whole ? "" : element("span", { className: "soft" }, "The rest is in the assignments file."));
}

document.addEventListener("click", (event) => {
  const { texts, whole } = event.target.dataset ?? {};
  const row = event.target.closest("summary")?.parentElement;
  if (row && !row.open) setTimeout(selectTheme, 0, Number(row.id.replace("theme-", "")));
  if (event.target.closest("a")?.hash === location.hash) followLink();
  if (whole !== undefined) showWhole(event.target);
  if (texts) {
    [byId("filter").value, byId("search").value, byId("fit").value] = [texts, "", ""];
    search();
    location.hash = "texts";
    byId("texts").scrollIntoView();
    byId("search").focus({ preventScroll: true });
  }
});
byId("open-all").onclick = () => openAll(byId("open-all").getAttribute("aria-pressed") === "false");
addEventListener("hashchange", followLink);
// Paper has no clicks, so a short report prints every theme open.
addEventListener("beforeprint", () => clusters.size <= 40 && openAll(true));
const linked = followLink();
if (linked) linked.scrollIntoView();
