// @ts-check
// The score and the themes by wave.
import { card, h, table } from "./dom.js";
import { shortList, themeLink } from "./evidence.js";
import { number, percent, signed, signedRange } from "./format.js";
import { linkTo } from "./place.js";
import { setup } from "./project.js";

/** @import { Findings, Wave, WaveScore } from "./types.js" */

/** @type {Record<string, string>} */
const ARROWS = { rise: "▲ ", fall: "▼ ", "": "" };

/** @param {number | null} share */
function points(share) {
  return share === null ? null : 100 * share;
}

/** @param {WaveScore[]} scores */
function scoresTable(scores) {
  const hasNps = scores.some((one) => one.nps !== null);
  const rows = scores.map((one) => {
    const change = ARROWS[one.differs] + signed(one.change, 2);
    const row = [h("bdi", {}, one.wave), number(one.n_scored), one.mean?.toFixed(2) ?? "–", change];
    row.push(signedRange(one.change_low, one.change_high, 2));
    if (hasNps) row.push(signed(one.nps, 0), signed(one.nps_change, 0));
    return row;
  });
  return table(["Wave", "Scored", "Mean", "Change", "90% interval", ...(hasNps ? ["NPS", "Change"] : [])], rows);
}

/**
 * Make the row of one theme or net: its share in each wave, and its latest change.
 * @param {Wave[]} waves
 * @param {boolean} isNet
 */
function sharesRow(waves, isNet) {
  const { cluster, cluster_name: name } = waves[0];
  const cells = waves.map((one) => {
    const filters = { column: setup().wave ?? "", segment: one.wave };
    const label = ARROWS[one.differs] + percent(one.share);
    if (!isNet) return themeLink(cluster, filters, label);
    return h("a", { href: linkTo({ tab: "review", filters: { ...filters, group: String(cluster) } }) }, label);
  });
  const last = waves.findLast((one) => one.change !== null) ?? waves[0];
  const change = [signed(points(last.change), 1), signedRange(points(last.change_low), points(last.change_high), 1)];
  return [isNet ? h("b", { dir: "auto" }, `${name} (net)`) : h("bdi", {}, name), ...cells, ...change];
}

/**
 * @param {Wave[]} waves
 * @param {boolean} isNet
 */
function entries(waves, isNet) {
  const ids = [...new Set(waves.map((one) => one.cluster))];
  return ids.map((id) => {
    const own = waves.filter((one) => one.cluster === id);
    const size = own.reduce((total, one) => total + one.size, 0);
    return { own, isNet, size, hasChanged: own.some((one) => one.differs !== "") };
  });
}

/** @param {Findings} found */
export function wavesCard(found) {
  if (found.waves.length === 0) return null;
  const all = [...entries(found.group_waves, true), ...entries(found.waves, false)];
  all.sort((a, b) => Number(b.hasChanged) - Number(a.hasChanged) || b.size - a.size);
  const headings = ["Theme", ...all[0].own.map((one) => one.wave), "Latest change, in points", "90% interval"];
  const shares = shortList("waves", all, all.length, (shown) => {
    const rows = shown.map(({ own, isNet }) => sharesRow(own, isNet));
    return table(headings, rows);
  });
  const hint =
    "▲ and ▼ mark a change from the wave before that is beyond chance, allowing for the number of themes. That " +
    "takes more than an interval without 0, which one theme in ten has by luck. Marked themes come first.";
  return card("Waves", hint, found.wave_scores.length > 0 && scoresTable(found.wave_scores), shares);
}
