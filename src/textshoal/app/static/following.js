// @ts-check
// The texts that would follow a new theme. They count only once the user has seen them and accepted them.
import { button, h, primary } from "./dom.js";
import { counted } from "./format.js";
import { act, fit } from "./project.js";
import { say } from "./status.js";

/** @import { Theme } from "./types.js" */

/**
 * Make the offer to look at the texts that would follow a theme: the open one if it has any, or else the newest.
 * @param {number | null} openTheme
 * @param {(theme: number) => void} show
 */
export function followingOffer(openTheme, show) {
  const waiting = fit().themes.filter((theme) => theme.n_following > 0);
  const theme = waiting.find((one) => one.cluster === openTheme) ?? waiting.at(-1);
  if (theme === undefined) return null;
  const name = h("b", { dir: "auto" }, theme.name);
  const about = h(
    "span",
    {},
    `${counted(theme.n_following, "other text")} may also belong in `,
    name,
    ". Nothing is added until you say so.",
  );
  const look = button("Look at them", () => show(theme.cluster), { id: "following" });
  return h("p.remark.spread", {}, about, look);
}

/**
 * Make the choice that stands below the texts that would follow a theme.
 * @param {Theme} theme
 * @param {() => void} done
 */
export function followingChoice(theme, done) {
  async function admit() {
    await act("admit", { theme: theme.cluster });
    say(`Added ${counted(theme.n_following, "text")} to “${theme.name}”, and saved.`);
    done();
  }
  const advice = "These texts are like those that you chose. Keep out any that do not belong in the theme.";
  const add = primary(`Add ${counted(theme.n_following, "text")}`, admit, { id: "admit" });
  const buttons = h("div.buttons", {}, button("Not now", done), add);
  return h("div.remark.spread", {}, h("span", {}, advice), buttons);
}
