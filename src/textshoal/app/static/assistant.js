// @ts-check
// A language model's help: a prompt to copy and a reply to paste, or a server that the user names.
import { ask } from "./api.js";
import { dialog } from "./dialog.js";
import { button, field, fill, h, primary } from "./dom.js";
import { counted, number } from "./format.js";
import { linkTo } from "./place.js";
import { act, address, fit, project, session } from "./project.js";
import { say } from "./status.js";

/** @import { Errand } from "./types.js" */

const USUAL_TEXTS = 500;

/**
 * @param {HTMLInputElement} about
 * @param {() => void} remember
 */
function offers(about, remember) {
  const count = h("input", { id: "n-texts", type: "number", min: 1, value: USUAL_TEXTS, placeholder: "All" });
  /** @param {object} details */
  function start(details) {
    if (session().isBusy) return;
    remember();
    return act("ask", { about: about.value, ...details });
  }
  const draft = primary("Prepare the prompt", () => start({ task: "draft" }), { id: "llm-draft" });
  const code = button("Prepare the prompts", () => start({ task: "code", n_texts: Number(count.value) || null }), {
    id: "llm-code",
  });
  const introduction =
    "You copy a prompt into any chat with a language model, and paste its reply here. The prompts hold some of " +
    "your texts, and nothing is sent until you do so.";
  const ofDrafting =
    "One paste gives named themes in groups. They take the place of those that were found; any that you have " +
    "named, described or coded stay. Undo brings the others back.";
  const ofCoding =
    "It reads random texts and then the doubtful ones, about 100 a paste, and the model learns from it. Settle " +
    "the themes first. Your own coding always wins, and only your sample gives intervals.";
  const hint = "For example: patients' comments, to find what the wards should change.";
  return [
    h("h2", {}, "Ask a language model"),
    h("p.soft", {}, introduction),
    field("What are the texts, and what are they for? (optional)", about, hint),
    h("section.card", {}, h("h2", {}, "Write the codeframe"), h("p.soft", {}, ofDrafting), draft),
    h(
      "section.card",
      {},
      h("h2", {}, "Code texts"),
      h("p.soft", {}, ofCoding),
      h("div.grid", {}, field("How many different texts; blank for all", count, "")),
      code,
    ),
  ];
}

/** @param {Errand} errand */
function askForServer(errand) {
  const what =
    `This sends the prompt shown${errand.n_requests > 1 ? " and others like it" : ""}, with your texts in it, to ` +
    `the address below: about ${counted(errand.n_requests, "request")} and ${number(errand.n_tokens)} tokens.`;
  const url = h("input", { name: "url", type: "url", required: true, placeholder: "http://localhost:11434/v1" });
  const fields = [
    h("p", {}, what),
    field("The address of a server that speaks the OpenAI protocol", url, "A key is taken from OPENAI_API_KEY."),
    field("The model's name", h("input", { name: "model", required: true }), "Neither is saved."),
  ];
  dialog("Send to a server", fields, "Send", (form) => act("send", { url: form.get("url"), model: form.get("model") }));
}

/** @param {Errand} errand */
function exchange(errand) {
  const prompt = h("textarea", { id: "prompt", readOnly: true, rows: 8, value: errand.prompt, dir: "auto" });
  const reply = h("textarea", { id: "reply", rows: 8, dir: "auto" });
  async function copy() {
    prompt.select();
    await navigator.clipboard.writeText(errand.prompt);
    say("Copied. Paste it into a new chat.");
    reply.focus();
  }
  function take() {
    if (session().isBusy) return;
    if (!reply.value.trim()) throw new Error("Paste the language model's reply into the box first.");
    return act("answer", { prompt: errand.name, reply: reply.value });
  }
  const total = Math.max(errand.n_requests, errand.n_answered + 1);
  const title = errand.task === "draft" ? "Write the codeframe" : `Prompt ${errand.n_answered + 1} of about ${total}`;
  const others = [
    button("Send to a server instead", () => askForServer(errand), { id: "send" }),
    button("Stop", () => act("dismiss")),
  ];
  return [
    h("div.spread", {}, h("h2", {}, title), h("div.buttons", {}, others)),
    h("section.card", {}, field("1. Copy the prompt into a chat", prompt, ""), primary("Copy", copy, { id: "copy" })),
    h(
      "section.card",
      {},
      field("2. Paste its whole reply here", reply, ""),
      primary("Use this reply", take, { id: "use-reply" }),
    ),
  ];
}

export function assistantScreen() {
  const element = h("div.narrow", {});
  const about = h("input", { id: "about", maxLength: 1500, dir: "auto" }); // one answer serves every errand
  let wasAsking = false;

  async function update() {
    /** @type {Errand | null} */
    const errand = await ask(address("/errand"));
    if (!element.isConnected) return;
    const notes = wasAsking ? project().messages.map((message) => h("p.remark", {}, message)) : [];
    if (errand !== null) {
      wasAsking = true;
      show(notes, exchange(errand));
      return;
    }
    const review = h("a", { href: linkTo({ tab: "review" }), id: "see-themes" }, "See the themes");
    const done = wasAsking && h("p.remark", {}, `The project has ${counted(fit().themes.length, "theme")}. `, review);
    const remember = () => {
      wasAsking = true;
    };
    show(notes, done, offers(about, remember));
  }

  /**
   * Fill the screen. What a reply led to is said at its top, and the reply was pasted at its foot.
   * @param {...unknown} children
   */
  function show(...children) {
    fill(element, ...children);
    if (wasAsking) scrollTo(0, 0);
  }

  return { element, update };
}
