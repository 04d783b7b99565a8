// Coding a random sample, and how far each theme can then be trusted.
import { act, open } from "./api.js";
import { bar, button, empty, fill, h, number, percent, primary, table } from "./dom.js";
import { textList } from "./texts.js";

const FIRST = 300;
const MORE = 100;

function verdict(theme) {
  if (theme.size < theme.size_low || theme.size > theme.size_high) return h("span.tag", {}, "interval only");
  if (theme.precision === null) return h("span.tag", {}, "code more");
  return Math.min(theme.precision, theme.recall) >= 0.7 ? h("span.tag.new", {}, "count and texts") : h("span.tag", {}, "count only");
}

function trustTable(themes) {
  const measure = (share) => (share === null ? "–" : percent(share, 0));
  const row = (theme) => [h("bdi", {}, theme.name), number(theme.size), `${number(theme.size_low)} to ${number(theme.size_high)}`, measure(theme.precision), measure(theme.recall), verdict(theme)];
  const advice = "The interval is for the count that you would reach by coding every text. Precision is how often you agreed with the model, and recall how much of the theme it found.";
  return h("section.card", { id: "trust" }, h("h2", {}, "How far to trust each theme"), h("p.soft", {}, advice), table(["Theme", "Count", "90% interval", "Precision", "Recall", "Trust"], themes.sort((a, b) => b.size - a.size).map(row)));
}

export function sampleScreen() {
  const [top, trust, progress] = [h("div"), h("div"), h("div.sticky")];
  const texts = textList(() => ({ show: "sample" }));
  let isAwaited = false;
  texts.showFrom(open.project.fit.sample.next);

  function update() {
    const { sample, themes } = open.project.fit;
    const estimated = themes.filter((theme) => theme.size_low !== null);
    texts.element.hidden = !sample.size;
    fill(trust, estimated.length > 0 && trustTable(estimated));
    if (isAwaited && !open.project.job?.is_running && !open.project.fit.n_unlearnt) {
      isAwaited = false;
      trust.scrollIntoView();
    }
    if (!sample.size) {
      fill(progress);
      const why = "Until now the counts are the model's opinion. Check a random sample, and each theme gets an interval, a precision and a recall. Settle the themes first.";
      return fill(top, empty("Counts that you can defend", why, primary(`Draw ${FIRST} texts`, () => act("draw", { n_rows: FIRST }))));
    }
    const more = button(`Draw ${MORE} more`, () => act("draw", { n_rows: MORE }), { disabled: sample.next < sample.size });
    const learn = primary("Work out the counts", () => ((isAwaited = true), act("learn")), { id: "learn", disabled: sample.next < sample.least });
    fill(top, h("h2", {}, "A random sample"), h("p.soft", {}, `Read each text in turn (J moves to the next), and accept or change its themes. You may stop after ${sample.least}, but do not skip the hard ones.`));
    fill(progress, h("div.remark.spread", {}, h("b", {}, `${number(sample.next)} of ${number(sample.size)} coded`), bar(sample.next / sample.size, "track"), h("div.buttons", {}, more, learn)));
    return texts.load();
  }

  return { element: h("div.narrow.wide", {}, trust, top, texts.element, progress), update, onkey: texts.onkey };
}
