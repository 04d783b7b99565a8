// @ts-check
// The map: a dot for each text, and a label for each theme that has room for one.
import { button, counted, element, focusOn } from "./dom.js";
import { CONFIG, escaped, FONT, titled } from "./figures.js";

/** @import { Question } from "./question.js" */
/** @import { Figure } from "./types.js" */

const LABEL_LETTERS = 26;
const HOVER_LINES = 5;
const KEYED_GROUPS = 12;

/**
 * Cut the start of a text into lines for a dot's hint, and say if there is more.
 * @param {string} text
 */
function hint(text) {
  const lines = text.slice(0, 400).match(/.{1,48}(?:\s|$)|.{1,32}/gu) ?? [];
  const shown = lines.slice(0, HOVER_LINES).map(escaped).join("<br>");
  return lines.length > HOVER_LINES ? `${shown}… <i>Click to read it all.</i>` : shown;
}

/**
 * Label the themes from the largest down, but none that would cover another's label.
 * @param {Question} question
 * @param {number[][]} ranges
 * @param {number} width
 * @param {number} height
 */
function mapLabels(question, [xRange, yRange], width, height) {
  /** @type {{ x: number, y: number, half: number }[]} */
  const taken = [];
  const labels = [];
  for (const cluster of question.largest) {
    const letters = [...cluster.name];
    const text = letters.length > LABEL_LETTERS ? `${letters.slice(0, LABEL_LETTERS - 1).join("")}…` : cluster.name;
    const half = [...text].reduce((sum, letter) => sum + (letter > "\u2e80" ? 6.2 : 3.2), 5);
    const x = ((cluster.at[0] - xRange[0]) / (xRange[1] - xRange[0])) * width;
    const y = ((cluster.at[1] - yRange[0]) / (yRange[1] - yRange[0])) * height;
    const xshift = Math.max(half - x, 0) - Math.max(x + half - width, 0);
    const isOutside = x < 0 || x > width || y < 8 || y > height - 8;
    const covers = taken.some((box) => Math.abs(box.x - x - xshift) < box.half + half && Math.abs(box.y - y) < 24);
    if (isOutside || covers) continue;
    taken.push({ x: x + xshift, y, half });
    const look = { showarrow: false, font: { size: 12 }, bgcolor: "rgba(255,255,255,.72)" };
    labels.push({ x: cluster.at[0], y: cluster.at[1], xshift, text: escaped(text), ...look });
  }
  return labels;
}

/**
 * @param {Question} question
 * @param {number} width
 * @param {number} height
 * @returns {Figure}
 */
function mapFigure(question, width, height) {
  const { points, texts, clusters } = question.data;
  const owners = points.map((point) => question.cluster(texts[point[2]][1][0]));
  const ranges = [0, 1].map((axis) => {
    const values = [...points, ...clusters.map((cluster) => cluster.at)].map((point) => point[axis]);
    return [Math.min(...values) - 0.4, Math.max(...values) + 0.4];
  });
  const colours = owners.map((cluster) => question.colourOf(cluster));
  const dots = {
    x: points.map((point) => point[0]),
    y: points.map((point) => point[1]),
    hovertext: owners.map((cluster, at) => `<b>${escaped(cluster.name)}</b><br>${hint(texts[points[at][2]][0])}`),
    hoverinfo: "text",
    mode: "markers",
    marker: { color: colours, size: owners.length > 1000 ? 5 : 8, opacity: 0.55 },
    unselected: { marker: { opacity: 0.08 } },
    showlegend: false,
  };
  const layout = {
    xaxis: { visible: false, range: ranges[0] },
    yaxis: { visible: false, range: ranges[1] },
    annotations: mapLabels(question, ranges, width, height),
    margin: { l: 0, r: 0, t: 0, b: 0 },
    font: FONT,
    hovermode: "closest",
    hoverlabel: { align: "left" },
    dragmode: matchMedia("(pointer: coarse)").matches ? false : "zoom", // a finger must still scroll the page
  };
  return { data: [dots], layout };
}

/**
 * Draw the whole map afresh, with no theme selected, and with a key to its groups.
 * @param {Question} question
 */
export function mapPicture(question) {
  const figure = mapFigure(question, 720, 520);
  const firsts = question.largest.filter((one, at, all) => all.findIndex((other) => other.group === one.group) === at);
  const keys = firsts.slice(0, KEYED_GROUPS).map((cluster) => {
    const marker = { color: question.colourOf(cluster), size: 10 };
    return { x: [null], y: [null], mode: "markers", name: escaped(cluster.groupName), marker };
  });
  const legend = { title: { text: firsts.length > KEYED_GROUPS ? "Groups of the largest themes" : "Groups" } };
  const keyed = {
    data: [...figure.data, ...keys],
    layout: { ...figure.layout, showlegend: true, legend, height: 660 },
  };
  return titled(question, keyed, "Map of the themes", "Each dot is a text, coloured by its theme's group.");
}

/**
 * Bring out one theme's dots, or with null show all alike. A text that was clicked is shown whole.
 * @param {Question} question
 * @param {number | null} id
 * @param {string} text
 */
export function selectOnMap(question, id, text = "") {
  const { points, texts, isWeighted } = question.data;
  const chosen = question.part("chosen");
  if (id === null) {
    Plotly.restyle(question.part("map"), { selectedpoints: [null] });
    chosen.replaceChildren();
    return;
  }
  const own = points.flatMap((point, at) => (texts[point[2]][1].includes(id) ? [at] : []));
  Plotly.restyle(question.part("map"), { selectedpoints: [own] });
  const clear = button("Show all", () => {
    selectOnMap(question, null);
    focusOn(chosen);
  });
  const { size } = question.cluster(id);
  const amount = isWeighted ? `a weighted ${size.toFixed(1)}` : counted(size);
  chosen.replaceChildren(element("p", {}, "Selected: ", question.linkTo(id), ` · ${amount} `, clear));
  if (text) chosen.append(element("blockquote", { dir: "auto" }, text));
}

/** @param {Question} question */
export async function startMap(question) {
  const box = question.part("map");
  const { data, layout } = mapFigure(question, box.clientWidth, box.clientHeight);
  const plot = await Plotly.react(box, data, layout, CONFIG);
  plot.on("plotly_click", (event) => {
    const [text, ids] = question.data.texts[question.data.points[event.points[0].pointIndex][2]];
    selectOnMap(question, ids[0], text);
    question.part("chosen").scrollIntoView({ block: "nearest" });
  });
  plot.on("plotly_relayout", (change) => {
    if (change.annotations) return;
    const ranges = [plot.layout.xaxis.range, plot.layout.yaxis.range];
    Plotly.relayout(plot, { annotations: mapLabels(question, ranges, box.clientWidth, box.clientHeight) });
  });
}
