// The main screen: the themes beside their texts.
import { act, open, themeOf } from "./api.js";
import { button, counted, field, fill, h, primary, select } from "./dom.js";
import { followingChoice, followingOffer } from "./following.js";
import { textList } from "./texts.js";
import { themeHeading, themeList } from "./themes.js";
import { TONE_CHOICES } from "./tone.js";

const SHOW = [["all", "All"], ["doubtful", "Doubtful, worst first"], ["none", "With no theme"], ["coded", "Coded by you"], ["moved", "Moved by learning"]];
const TYPING = 150;

function columnFilters() {
  const { setup, fit, files } = open.project;
  const segments = Object.entries(fit.segments).flatMap(([column, names]) => names.map((name) => [JSON.stringify([column, name]), `${column}: ${name}`]));
  const input = (name, label, type) => field(label, h("input", { name, type, step: "any" }));
  return [
    segments.length > 0 && field("Segment", select([["", "Any"], ...segments], "", { name: "segment" })),
    files.length > 1 && field("File", select([["", "Any"], ...files.map((name) => [name, name])], "", { name: "file" })),
    setup.date && [input("since", "From", "date"), input("until", "To", "date")],
    setup.score && [input("least", "Score from", "number"), input("most", "Score to", "number")],
  ].flat().filter(Boolean);
}

export function reviewScreen() {
  const [sidebar, heading, learning, others] = [h("aside.card", { "aria-label": "Themes" }), h("div.heading"), h("div"), h("div")];
  const ticked = new Set();
  let isFollowing = false; // the list shows the texts that would follow the chosen theme
  let [chosen, counts, typing, columns] = [Number(location.hash.split("/")[2] ?? NaN), null];

  const search = h("input", { id: "search", name: "search", type: "search", dir: "auto", autocomplete: "off", placeholder: "A word or phrase; delay* for any ending" });
  const show = select(SHOW, "all", { name: "show" });
  const tone = field("Tone", select(TONE_CHOICES, "", { name: "tone", id: "tone" }));
  const oninput = () => {
    clearTimeout(typing);
    typing = setTimeout(texts.load, TYPING, true);
  };
  const onsubmit = (event) => event.preventDefault();
  const form = h("form.filters", { role: "search", oninput, onsubmit }, h("div.first", {}, field("Search", search), field("Show", show), tone), others);

  function narrowing() {
    const { segment, least, most, ...rest } = Object.fromEntries([...new FormData(form)].filter(([, value]) => value && value !== "all"));
    const [column, name] = segment ? JSON.parse(segment) : [];
    return { ...rest, ...(segment && { column, segment: name }), ...(least && { least: Number(least) }), ...(most && { most: Number(most) }) };
  }

  const onpage = (page) => {
    const next = Object.keys(narrowing()).some((name) => name !== "show" || !["none", "doubtful"].includes(show.value)) ? page.counts : null;
    if (counts || next) drawThemes((counts = next));
  };
  const texts = textList(() => ({ theme: chosen, ...narrowing(), ...(isFollowing && { show: "following" }) }), { onpage });

  function choose(id, following = false) {
    chosen = id;
    isFollowing = following;
    drawLearning();
    if (show.value === "none") show.value = "all";
    drawThemes();
    texts.load(true);
    if (heading.getBoundingClientRect().top < 0 || matchMedia("(max-width: 52rem)").matches) heading.scrollIntoView();
  }

  function drawThemes() {
    const scrolled = sidebar.querySelector(".list")?.scrollTop;
    fill(sidebar, themeList({ chosen, ticked, counts, choose, redraw: drawThemes }));
    sidebar.querySelector(".list").scrollTop = scrolled;
    fill(heading, themeHeading(chosen));
  }

  function drawLearning() {
    const { n_unlearnt: nUnlearnt, n_moved: nMoved } = open.project.fit;
    const showMoved = () => {
      form.reset();
      show.value = "moved";
      choose(null);
    };
    const offer = [h("span", {}, `You have coded ${counted(nUnlearnt, "text")} that the model has not learnt from.`), primary("Learn from them", () => act("learn"), { id: "learn" })];
    const moved = [h("span", {}, `The last learning moved ${counted(nMoved, "other text")}.`), button("Show them", showMoved)];
    const showFollowing = (id) => {
      form.reset();
      choose(id, true);
    };
    if (isFollowing) fill(learning, followingChoice(themeOf(chosen), () => choose(chosen)));
    else fill(learning, followingOffer(chosen, showFollowing), (nUnlearnt || nMoved) > 0 && h("p.remark.spread", {}, nUnlearnt ? offer : moved));
  }

  function update() {
    tone.hidden = !open.project.setup.sentiment;
    const isGone = chosen !== null && !themeOf(chosen);
    if (isGone) chosen = null;
    if (!themeOf(chosen)?.n_following) isFollowing = false;
    for (const id of ticked) if (!themeOf(id)) ticked.delete(id);
    if (columns !== (columns = JSON.stringify([open.project.setup, open.project.files]))) {
      const filters = columnFilters();
      fill(others, filters.length > 0 && h("details", {}, h("summary", {}, "More filters"), h("div.grid", {}, filters)));
    }
    drawThemes();
    drawLearning();
    texts.load(isGone);
  }

  return { element: h("div.review", {}, sidebar, h("section", { "aria-label": "Texts" }, heading, form, texts.element, h("div.sticky", {}, learning))), update, onkey: texts.onkey };
}
