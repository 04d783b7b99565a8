// The map, the timeline, and the pictures and tables that can be saved.
"use strict";
const FONT = { family: getComputedStyle(document.body).fontFamily, color: "#1c2530" };
const CONFIG = { displayModeBar: false, responsive: true, showTips: false };
const PICTURE_BARS = 25;
const colourOf = (cluster) => data.colours[cluster.group % data.colours.length];

// Plotly reads tags and entities in labels, so users' texts are escaped for it.
const plain = (text) => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
const wrapped = (text) => (text.match(/.{1,48}(?:\s|$)|.{1,32}/gu) || []).slice(0, 5).map(plain).join("<br>");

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
  const owners = data.points.map((point) => clusters.get(data.texts[point[2]][1][0]));
  const range = (axis) => {
    const values = [...data.points, ...data.clusters.map((cluster) => cluster.at)].map((point) => point[axis]);
    return [Math.min(...values) - 0.4, Math.max(...values) + 0.4];
  };
  const dots = {
    x: data.points.map((point) => point[0]),
    y: data.points.map((point) => point[1]),
    customdata: owners.map((cluster) => cluster.id),
    hovertext: owners.map((cluster, at) => `<b>${plain(cluster.name)}</b><br>${wrapped(data.texts[data.points[at][2]][0].slice(0, 300))}`),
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
    map.on("plotly_click", (event) => selectTheme(event.points[0].customdata));
    map.on("plotly_relayout", (change) => {
      if (!change.annotations) Plotly.relayout(map, { annotations: mapLabels(map.layout.xaxis.range, map.layout.yaxis.range) });
    });
  });
}

// Over time

function followedThemes() {
  const chosen = byId("followed").value;
  const ids = new Set(chosen ? [Number(chosen)] : [...data.timeline.changed, ...largest.map((cluster) => cluster.id)]);
  return [...ids].map((id) => clusters.get(id)).filter((cluster) => data.timeline.counts[cluster.place]).slice(0, 5);
}

function drawTimeline() {
  const { periods, counts, totals, thin } = data.timeline;
  const lines = followedThemes().map((cluster, at) => ({
    x: periods,
    y: counts[cluster.place].map((count, period) => (thin[period] ? null : count / totals[period])),
    text: counts[cluster.place].map((count, period) => `${count} of ${totals[period]}`),
    name: plain(cluster.name),
    hovertemplate: "%{y:.1%} (%{text})",
    mode: "lines+markers",
    line: { color: data.colours[at], width: 2 },
    marker: { size: periods.length > 40 ? 3 : 6 },
  }));
  const labels = periods.length * 32 < byId("timeline").clientWidth ? totals.map(String) : [];
  const marker = { color: thin.map((isThin) => (isThin ? "#dde2e8" : "#8794a3")) };
  const bars = { type: "bar", x: periods, y: totals, yaxis: "y2", name: "texts", marker, text: labels, textposition: "outside", cliponaxis: false, hovertemplate: "%{y}", showlegend: false };
  const layout = {
    xaxis: { type: "date", fixedrange: true, showgrid: false, anchor: "y2" },
    yaxis: { tickformat: ".0%", rangemode: "tozero", fixedrange: true, domain: [0.28, 1] },
    yaxis2: { title: { text: "texts" }, fixedrange: true, domain: [0, 0.18], nticks: 3 },
    margin: { l: 55, r: 10, t: 10, b: 30 },
  };
  Plotly.react("timeline", [...lines, bars], { ...layout, showlegend: true, legend: { orientation: "h" }, hovermode: "x unified", font: FONT }, CONFIG);
}

// Taking a chart away

function barChart(title, themes, bars, xaxis) {
  const y = themes.map((_, at) => at);
  const yaxis = { tickvals: y, ticktext: themes.map((cluster) => `${plain(cluster.name)} `), autorange: "reversed", automargin: true };
  const layout = { title: { text: title }, xaxis, yaxis, font: FONT, height: 140 + 26 * themes.length };
  return { data: [{ type: "bar", orientation: "h", y, marker: { color: data.colours[0] }, ...bars }], layout };
}

const pictures = {
  map: () => byId("map"),
  timeline: () => byId("timeline"),
  sizes() {
    const themes = largest.slice(0, PICTURE_BARS);
    return barChart("Largest themes", themes, { x: themes.map((cluster) => cluster.share) }, { tickformat: ".0%" });
  },
  impact() {
    const least = data.impacts.map((one) => Math.abs(one.impact)).sort((a, b) => b - a)[PICTURE_BARS] ?? -1;
    const shown = data.impacts.filter((one) => Math.abs(one.impact) > least);
    const bars = { x: shown.map((one) => one.impact), error_x: { array: shown.map((one) => one.impact_high - one.impact) } };
    return barChart("Impact on the overall score, with 90% intervals", shown.map((one) => clusters.get(one.cluster)), bars, {});
  },
};

const tables = {
  sizes: () => [["theme", "size", "share"], ...largest.map((cluster) => [cluster.name, cluster.size, cluster.share])],
  map: () => [["x", "y", "theme"], ...data.points.map(([x, y, text]) => [x, y, clusters.get(data.texts[text][1][0]).name])],
  impact() {
    const names = ["n_scored", "mean_score", "impact", "impact_low", "impact_high"];
    return [["theme", ...names], ...data.impacts.map((one) => [clusters.get(one.cluster).name, ...names.map((name) => one[name])])];
  },
  timeline() {
    const { periods, counts, totals } = data.timeline;
    const names = counts.map((_, place) => data.clusters[place].name);
    return [["period", "texts", ...names], ...periods.map((period, at) => [period, totals[at], ...counts.map((own) => own[at])])];
  },
};

async function savePicture(name) {
  const figure = pictures[name]();
  const url = await Plotly.toImage(figure, { format: "png", width: 1000, height: figure.layout.height ?? 560, scale: 2 });
  const bytes = Uint8Array.from(atob(url.split(",")[1]), (letter) => letter.charCodeAt(0));
  saveFile(`${name}.png`, new Blob([bytes], { type: "image/png" }));
}

document.addEventListener("click", (event) => {
  const { picture, table } = event.target.dataset ?? {};
  const asShown = () => [...byId(table).rows].map((row) => [...row.cells].map((cell) => cell.innerText.replace("\n", " ")));
  if (picture) savePicture(picture);
  if (table) saveTable(table, (tables[table] ?? asShown)());
});

// On paper the charts take the page's width.
const charts = () => document.querySelectorAll(".js-plotly-plot");
addEventListener("beforeprint", () => charts().forEach((chart) => Plotly.relayout(chart, { width: 680 })));
addEventListener("afterprint", () => charts().forEach((chart) => Plotly.relayout(chart, { width: null, autosize: true })));

drawMap();
if (data.timeline) {
  const drawn = largest.filter((cluster) => data.timeline.counts[cluster.place]);
  byId("followed").append(...drawn.map((cluster) => new Option(cluster.name, cluster.id)));
  byId("followed").onchange = drawTimeline;
  drawTimeline();
}
