// @ts-check
// Coding a random sample, and how far each theme can then be trusted.
import { act } from "./api.js";
import { bar, button, counted, empty, fill, h, number, percent, primary, table } from "./dom.js";
import { fit, project } from "./project.js";
import { textList } from "./texts.js";

/** @import { Sample, Theme } from "./types.js" */

const FIRST_DRAW = 300;
const FURTHER_DRAW = 100;
const TRUSTED = 0.7; // the precision and recall from which a theme's single texts can be quoted

/** @param {Theme} theme */
function verdict(theme) {
  if (theme.estimate !== "current") return h("span.tag", {}, "code again");
  if (theme.is_outside) return h("span.tag", {}, "interval only");
  if (theme.precision === null || theme.recall === null) return h("span.tag", {}, "code more");
  if (Math.min(theme.precision, theme.recall) < TRUSTED) return h("span.tag", {}, "count only");
  return h("span.tag.new", {}, "count and texts");
}

/** @param {number | null} share */
function percentOrDash(share) {
  return share === null ? "–" : percent(share, 0);
}

/** @param {Theme} theme */
function trustRow(theme) {
  const interval = theme.size_low === null ? "–" : `${number(theme.size_low)} to ${number(theme.size_high)}`;
  const measures = [percentOrDash(theme.precision), percentOrDash(theme.recall)];
  return [h("bdi", {}, theme.name), number(theme.size), interval, ...measures, verdict(theme)];
}

/** Make the table of intervals, or say why there is none. */
function trustCard() {
  const { themes } = fit();
  if (themes.every((theme) => theme.estimate === "")) return null;
  const heading = h("h2", {}, "How far to trust each theme");
  if (themes.some((theme) => theme.estimate === "out of date")) {
    const remedy = fit().sample.size > 0 ? "Work out the counts again." : "Draw a new sample.";
    const reason = `The intervals are out of date, because the coding or the texts have changed since. ${remedy}`;
    return h("section.card", { id: "trust" }, heading, h("p", {}, reason));
  }
  const advice =
    "The interval is for the count that you would reach by coding every text. Precision is how often you agreed " +
    "with the model, and recall how much of the theme it found.";
  const rows = themes.toSorted((a, b) => b.size - a.size).map(trustRow);
  const headings = ["Theme", "Count", "90% interval", "Precision", "Recall", "Trust"];
  return h("section.card", { id: "trust" }, heading, h("p.soft", {}, advice), table(headings, rows));
}

function invitation() {
  const why =
    "Until now the counts are the model's opinion. Check a random sample, and each theme gets an interval, a " +
    "precision and a recall. Settle the themes first.";
  const draw = primary(`Draw ${FIRST_DRAW} texts`, () => act("draw", { n_rows: FIRST_DRAW }), {});
  return empty("Counts that you can defend", why, draw);
}

/** @param {Sample} sample */
function instructions(sample) {
  if (sample.again > 0) {
    const why =
      "You coded these before a theme was made or split. Accept or change each one. Until then, the themes that " +
      "they bear on have no interval.";
    return [h("h2", {}, `${counted(sample.again, "text")} to code again`), h("p.soft", {}, why)];
  }
  const how =
    "Read each text in turn (J moves to the next), and accept or change its themes. " +
    `You may stop after ${sample.least}, but do not skip the hard ones.`;
  return [h("h2", {}, "A random sample"), h("p.soft", {}, how)];
}

/**
 * @param {Sample} sample
 * @param {() => void} workOut
 */
function progressBar(sample, workOut) {
  const drawMore = () => act("draw", { n_rows: FURTHER_DRAW });
  const more = button(`Draw ${FURTHER_DRAW} more`, drawMore, { disabled: sample.next < sample.size });
  const learn = primary("Work out the counts", workOut, { id: "learn", disabled: sample.next < sample.least });
  let done = `${number(sample.next)} of ${number(sample.size)} coded`;
  if (sample.again > 0) done += `, ${number(sample.again)} to code again`;
  const buttons = h("div.buttons", {}, more, learn);
  return h("div.remark.spread", {}, h("b", {}, done), bar(sample.next / sample.size, "track"), buttons);
}

export function sampleScreen() {
  const trust = h("div", {});
  const top = h("div", {});
  const progress = h("div.sticky", {});
  let isCodingAgain = fit().sample.again > 0;
  let isAwaitingCounts = false;
  const texts = textList(() => ({ show: isCodingAgain ? "again" : "sample" }));
  if (!isCodingAgain) texts.showFrom(fit().sample.next);

  function workOut() {
    isAwaitingCounts = true;
    return act("learn", {});
  }

  function update() {
    const { sample, n_unlearnt: nUnlearnt } = fit();
    const wasCodingAgain = isCodingAgain;
    isCodingAgain = sample.again > 0;
    texts.element.hidden = sample.size === 0;
    fill(trust, trustCard());
    if (isAwaitingCounts && !project().job?.is_running && nUnlearnt === 0) {
      isAwaitingCounts = false;
      trust.scrollIntoView();
    }
    if (sample.size === 0) {
      fill(top, invitation());
      fill(progress);
      return;
    }
    fill(top, instructions(sample));
    fill(progress, progressBar(sample, workOut));
    texts.load(isCodingAgain !== wasCodingAgain);
  }

  return { element: h("div.narrow.wide", {}, trust, top, texts.element, progress), update, onkey: texts.onkey };
}
