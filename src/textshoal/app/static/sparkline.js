// @ts-check
// A small chart of one theme's share over time.
import { day, percent } from "./format.js";

const SVG = "http://www.w3.org/2000/svg";
const [WIDTH, HEIGHT] = [260, 66];
const [LEFT, RIGHT, TOP, BOTTOM] = [38, 257, 6, 48];

/**
 * @param {string} tag
 * @param {Record<string, string | number>} attributes
 */
function shape(tag, attributes, text = "") {
  const made = document.createElementNS(SVG, tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, String(value));
  made.textContent = text;
  return made;
}

/**
 * @param {(number | null)[]} shares
 * @param {string[]} periods each one's first day
 * @param {string} date when the change came
 */
export function sparkline(shares, periods, date) {
  const most = Math.max(...shares.map((share) => share ?? 0), 1e-9);
  /** @param {number} at */
  const x = (at) => LEFT + ((RIGHT - LEFT) * at) / Math.max(shares.length - 1, 1);
  /** @param {number} share */
  const y = (share) => BOTTOM - ((BOTTOM - TOP) * share) / most;
  const points = shares.flatMap((share, at) => (share === null ? [] : [`${x(at)},${y(share)}`]));
  const when = x(periods.findLastIndex((period) => period <= date));
  const [first, last, top] = [day(periods[0]), day(periods[periods.length - 1]), percent(most, most < 0.1 ? 1 : 0)];
  const name = `Its share from ${first} to ${last}, which was at most ${top}`;
  const chart = shape("svg", { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, class: "spark", role: "img", "aria-label": name });
  chart.append(
    shape("line", { class: "axis", x1: LEFT, x2: RIGHT, y1: BOTTOM, y2: BOTTOM }),
    shape("line", { class: "when", x1: when, x2: when, y1: 0, y2: BOTTOM }),
    shape("polyline", { points: points.join(" ") }),
    shape("text", { x: LEFT - 4, y: TOP + 4, "text-anchor": "end" }, top),
    shape("text", { x: LEFT - 4, y: BOTTOM + 2, "text-anchor": "end" }, "0%"),
    shape("text", { x: LEFT, y: HEIGHT - 4 }, first),
    shape("text", { x: RIGHT, y: HEIGHT - 4, "text-anchor": "end" }, last),
  );
  return chart;
}
