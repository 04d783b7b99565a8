"use strict";
(() => {
  const byId = (id) => document.getElementById(id);
  const data = JSON.parse(byId("data").textContent);
  const clusters = new Map(data.clusters.map((cluster, place) => [cluster.id, { ...cluster, place }]));
  const largest = [...clusters.values()].sort((a, b) => a.mixed - b.mixed || b.size - a.size);
  const colourOf = (cluster) => data.colours[cluster.group % data.colours.length];
  const PAGE = 20;
  const FONT = { family: getComputedStyle(document.body).fontFamily, color: "#1c2530" };
  const CONFIG = { displayModeBar: false, responsive: true, showTips: false };

  // Plotly reads tags and entities in labels, so users' texts are escaped for it.
  const plain = (text) => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
  const wrapped = (text) => (text.match(/.{1,48}(?:\s|$)|.{1,32}/gu) || []).slice(0, 5).map(plain).join("<br>");

  function element(tag, properties, ...children) {
    const made = Object.assign(document.createElement(tag), properties);
    made.append(...children);
    return made;
  }

  function themeLink(cluster) {
    const link = element("a", { href: `#theme-${cluster.id}`, dir: "auto" }, cluster.name);
    link.dataset.theme = cluster.id;
    return link;
  }

  // The map

  function mapLabels(xRange, yRange) {
    const { clientWidth: width, clientHeight: height } = byId("map");
    const taken = [];
    return largest.flatMap((cluster) => {
      const text = [...cluster.name].length > 26 ? `${[...cluster.name].slice(0, 25).join("")}…` : cluster.name;
      const half = [...text].reduce((sum, letter) => sum + (letter > "\u2e80" ? 6.2 : 3.2), 5);
      const x = ((cluster.at[0] - xRange[0]) / (xRange[1] - xRange[0])) * width;
      const y = ((cluster.at[1] - yRange[0]) / (yRange[1] - yRange[0])) * height;
      const shift = Math.max(half - x, 0) - Math.max(x + half - width, 0);
      const outside = x < 0 || x > width || y < 8 || y > height - 8;
      if (outside || taken.some((box) => Math.abs(box.x - x - shift) < box.half + half && Math.abs(box.y - y) < 24)) return [];
      taken.push({ x: x + shift, y, half });
      return [{ x: cluster.at[0], y: cluster.at[1], xshift: shift, text: plain(text), showarrow: false, font: { size: 12 }, bgcolor: "rgba(255,255,255,.72)" }];
    });
  }

  function drawMap() {
    const owners = data.points.map((_, at) => clusters.get(data.texts[at][1][0]));
    const range = (axis) => {
      const values = [...data.points, ...data.clusters.map((cluster) => cluster.at)].map((point) => point[axis]);
      return [Math.min(...values) - 0.4, Math.max(...values) + 0.4];
    };
    const dots = {
      x: data.points.map((point) => point[0]),
      y: data.points.map((point) => point[1]),
      customdata: owners.map((cluster) => cluster.id),
      hovertext: owners.map((cluster, at) => `<b>${plain(cluster.name)}</b><br>${wrapped(data.texts[at][0])}`),
      hoverinfo: "text",
      mode: "markers",
      marker: { color: owners.map(colourOf), size: owners.length > 1000 ? 5 : 8, opacity: 0.55 },
      unselected: { marker: { opacity: 0.08 } },
    };
    const axis = (at) => ({ visible: false, range: range(at) });
    const layout = { xaxis: axis(0), yaxis: axis(1), margin: { l: 0, r: 0, t: 0, b: 0 }, font: FONT, hovermode: "closest", hoverlabel: { align: "left" } };
    layout.annotations = mapLabels(range(0), range(1));
    if (matchMedia("(pointer: coarse)").matches) layout.dragmode = false; // a finger must still scroll the page
    Plotly.newPlot("map", [dots], layout, CONFIG).then((map) => {
      map.on("plotly_click", (event) => select(event.points[0].customdata));
      map.on("plotly_relayout", (change) => {
        if (!change.annotations) Plotly.relayout(map, { annotations: mapLabels(map.layout.xaxis.range, map.layout.yaxis.range) });
      });
    });
  }

  // Over time

  function drawTimeline(chosen) {
    const { periods, counts, totals, rising } = data.timeline;
    const ids = new Set([chosen, ...rising.slice(0, 3), ...largest.map((cluster) => cluster.id)]);
    const shown = [...ids].map((id) => clusters.get(id)).filter((cluster) => cluster && counts[cluster.place]).slice(0, 6);
    const lines = shown.map((cluster, at) => ({
      x: periods,
      y: counts[cluster.place].map((count, period) => (totals[period] ? count / totals[period] : null)),
      name: plain(cluster.name),
      mode: periods.length > 20 ? "lines" : "lines+markers",
      line: { color: data.colours[at], width: cluster.id === chosen || rising.includes(cluster.id) ? 3 : 1.5 },
    }));
    const yaxis = { tickformat: ".0%", hoverformat: ".1%", rangemode: "tozero", fixedrange: true };
    const layout = { xaxis: { type: "date", fixedrange: true, showgrid: false }, yaxis, margin: { l: 45, r: 10, t: 10, b: 30 } };
    Plotly.react("timeline", lines, { ...layout, legend: { orientation: "h" }, hovermode: "x unified", font: FONT }, CONFIG);
  }

  // Search

  let limit = PAGE;
  const folded = (text) => text.normalize("NFD").replace(/[\u0300-\u036f]/g, "").toLowerCase();
  const searchable = data.texts.map(([text]) => folded(text));

  function highlighted(text, words) {
    if (!words.length) return [text];
    const pattern = new RegExp(`(${words.map((word) => word.replace(/[.*+?^${}()|[\]\\]/g, "\\$&")).join("|")})`, "i");
    return text.split(pattern).map((part, at) => (at % 2 ? element("mark", {}, part) : part));
  }

  function search(newLimit = PAGE) {
    limit = newLimit;
    const words = byId("search").value.split(/\s+/).filter(Boolean);
    const [wanted, theme] = [words.map(folded), byId("filter").value];
    const found = data.texts.filter(([, ids], at) => (theme === "" || (ids.length ? ids : [-1]).includes(Number(theme))) && wanted.every((word) => searchable[at].includes(word)));
    byId("found").textContent = `${found.length.toLocaleString("en")} ${found.length === 1 ? "text" : "texts"}`;
    byId("more").hidden = found.length <= limit;
    byId("results").replaceChildren(
      ...found.slice(0, limit).map(([text, ids, flag]) => {
        const links = ids.flatMap((id) => ["; ", themeLink(clusters.get(id))]).slice(1);
        const where = ids.length ? [...links, flag ? " (weak)" : ""] : [data.flags[flag].replaceAll("_", " ") || "no theme"];
        return element("li", {}, element("span", { dir: "auto" }, ...highlighted(text, words)), element("span", { className: "soft" }, ...where));
      }),
    );
  }

  // Selecting a theme

  function select(id) {
    const cluster = clusters.get(id);
    const own = data.points.flatMap((_, at) => (data.texts[at][1].includes(id) ? [at] : []));
    Plotly.restyle("map", { selectedpoints: [cluster ? own : null] });
    if (data.timeline) drawTimeline(id);
    if (!cluster) return byId("chosen").replaceChildren();
    byId(`theme-${id}`).open = true;
    const clear = element("button", { type: "button", onclick: () => select(undefined) }, "Show all");
    byId("chosen").replaceChildren("Selected: ", themeLink(cluster), ` · ${cluster.size.toLocaleString("en")} texts `, clear);
  }

  function openAll(open) {
    for (const theme of document.querySelectorAll(".theme")) theme.open = open;
    byId("open-all").setAttribute("aria-pressed", open);
    byId("open-all").textContent = open ? "Close all" : "Open all";
  }

  document.addEventListener("click", (event) => {
    const { theme, texts } = event.target.closest("[data-theme], [data-texts]")?.dataset ?? {};
    const row = event.target.closest("summary")?.parentElement;
    if (theme) select(Number(theme));
    if (row && !row.open) setTimeout(select, 0, Number(row.id.replace("theme-", "")));
    if (texts) {
      [byId("filter").value, byId("search").value] = [texts, ""];
      search();
      byId("texts").scrollIntoView();
      byId("search").focus({ preventScroll: true });
    }
  });
  byId("open-all").onclick = () => openAll(byId("open-all").getAttribute("aria-pressed") === "false");

  // Paper has no clicks: a short report prints every theme open, and the charts take the page's width.
  const charts = () => document.querySelectorAll(".js-plotly-plot");
  addEventListener("beforeprint", () => {
    if (clusters.size <= 30) openAll(true);
    for (const chart of charts()) Plotly.relayout(chart, { width: 680 });
  });
  addEventListener("afterprint", () => charts().forEach((chart) => Plotly.relayout(chart, { width: null, autosize: true })));

  drawMap();
  if (data.timeline) drawTimeline();
  if (byId("search")) {
    byId("filter").append(...largest.map((cluster) => new Option(cluster.name, cluster.id)), new Option("Set aside", -1));
    byId("search").oninput = byId("filter").onchange = () => search();
    byId("more").onclick = () => search(limit + 5 * PAGE);
    search();
  }
})();
