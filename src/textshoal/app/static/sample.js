// @ts-check
// Coding a random sample: of all the texts, or of the last file to check the intervals that are carried over.
import { bar, button, empty, fill, h, primary } from "./dom.js";
import { counted, number } from "./format.js";
import { act, fit, session } from "./project.js";
import { TextList } from "./texts.js";
import { trustCard } from "./trust.js";

/** @import { Sample } from "./types.js" */

const FIRST_DRAW = 300;
const FURTHER_DRAW = 100;
const SHOWN_AT_ONCE = 900; // a list holds only 1,000 texts

/**
 * @param {number} count
 * @param {boolean} check
 */
function draw(count, check) {
  return act("draw", { n_rows: count, check });
}

/** @param {Sample} sample */
function invitation(sample) {
  if (sample.can_check) {
    const why =
      "The earlier sample's evidence is carried over to the new texts. Code a few of those to check that it still " +
      "holds. A new sample of all the texts takes longer, and assumes nothing.";
    const check = primary(`Check ${FURTHER_DRAW} new texts`, () => draw(FURTHER_DRAW, true));
    const afresh = button(`Draw ${FIRST_DRAW} texts`, () => draw(FIRST_DRAW, false));
    return empty("Check the intervals", why, h("div.buttons.centred", {}, check, afresh));
  }
  const why =
    "Until now the counts are the model's opinion. Check a random sample, and each theme gets an interval, a " +
    "precision and a recall. Settle the themes first.";
  const first = primary(`Draw ${FIRST_DRAW} texts`, () => draw(FIRST_DRAW, false));
  return empty("Counts that you can defend", why, first);
}

/** @param {Sample} sample */
function instructions(sample) {
  if (sample.again > 0) {
    const why =
      "You coded these before a theme was made or split. Accept or change each one. Until then, the themes that " +
      "they bear on have no interval.";
    return [h("h2", {}, `${counted(sample.again, "text")} to code again`), h("p.soft", {}, why)];
  }
  const how = "Read each text in turn (J moves to the next), and accept or change its themes.";
  if (sample.is_check) return [h("h2", {}, "Random texts of the last file"), h("p.soft", {}, `${how} Skip none.`)];
  const rule = `You may stop after ${sample.least}, but do not skip the hard ones.`;
  return [h("h2", {}, "A random sample"), h("p.soft", {}, `${how} ${rule}`)];
}

/**
 * @param {Sample} sample
 * @param {() => void} goToIt
 */
function skippedNote(sample, goToIt) {
  if (sample.n_skipped === 0) return null;
  const why =
    `You skipped ${counted(sample.n_skipped, "text")}. Only the ${number(sample.next)} before the first are a ` +
    "random sample, since leaving out hard texts would flatter the model.";
  return h("p.remark.spread", {}, h("span", {}, why), button("Go to it", goToIt, { id: "skipped" }));
}

/**
 * @param {Sample} sample
 * @param {() => unknown} workOut
 */
function progress(sample, workOut) {
  const drawMore = () => draw(FURTHER_DRAW, sample.is_check);
  const more = button(`Draw ${FURTHER_DRAW} more`, drawMore, { disabled: sample.next < sample.size });
  const learn = primary("Work out the counts", workOut, { id: "learn", disabled: sample.next < sample.least });
  const afresh = button("Draw a new sample", () => draw(FIRST_DRAW, false));
  const nCoded = sample.n_skipped > 0 ? sample.n_coded : sample.next; // later copies of coded texts are not yet reached
  let done = `${number(nCoded)} of ${number(sample.size)} coded`;
  if (sample.again > 0) done += `, ${number(sample.again)} to code again`;
  const buttons = h("div.buttons", {}, more, sample.is_check ? afresh : learn);
  const verdict = sample.is_check && sample.verdict && h("span.line", { id: "verdict" }, sample.verdict);
  return h("div.remark.spread", {}, h("b", {}, done), bar(nCoded / sample.size, "track"), buttons, verdict);
}

export function sampleScreen() {
  const trust = h("div");
  const top = h("div");
  const foot = h("div.sticky");
  const texts = new TextList();
  let isAwaitingCounts = false;

  async function workOut() {
    if (session().isBusy) return;
    isAwaitingCounts = true;
    await act("learn");
  }

  async function update() {
    const { sample, n_unlearnt: nUnlearnt } = fit();
    texts.element.hidden = sample.size === 0;
    fill(trust, trustCard());
    if (isAwaitingCounts && !session().isBusy && nUnlearnt === 0) {
      isAwaitingCounts = false;
      trust.scrollIntoView();
    }
    if (sample.size === 0) {
      fill(top, invitation(sample));
      fill(foot);
      return;
    }
    fill(top, instructions(sample));
    const first = Math.floor(Math.min(sample.next, sample.size - 1) / SHOWN_AT_ONCE) * SHOWN_AT_ONCE;
    const goToTheSkipped = () => texts.goTo(sample.next - first);
    fill(foot, sample.again === 0 && skippedNote(sample, goToTheSkipped), progress(sample, workOut));
    await (sample.again > 0
      ? texts.show({ show: "again" })
      : texts.show({ show: "sample" }, sample.next - first, first));
  }

  /** @param {KeyboardEvent} event */
  const onkey = (event) => texts.onkey(event);
  return { element: h("div.narrow.wide", {}, trust, top, texts.element, foot), update, onkey };
}
