// @ts-check
// A dialog with a form.
import { button, h } from "./dom.js";

/**
 * Open a dialog. It closes once `submit` has succeeded, and stays open with the reason if that throws.
 * @param {string} title
 * @param {unknown} content
 * @param {string} verb the label of the button that submits it, or "" for none
 * @param {(form: FormData) => unknown} submit
 */
export function dialog(title, content, verb, submit) {
  const problem = h("p.problem", { role: "alert" });
  const opener = document.activeElement?.id;
  const send = h("button.primary", { type: "submit", hidden: !verb }, verb);
  const buttons = h("div.buttons", {}, button(verb ? "Cancel" : "Close", close), send);
  const form = h("form", { onsubmit }, h("h2", { dir: "auto" }, title), content, problem, buttons);
  const element = h("dialog", { "aria-label": title, onclose: close }, form);
  let isSending = false;

  // The focus goes back at once, so that a caller can then move it on.
  function close() {
    if (!element.isConnected) return;
    element.close();
    element.remove();
    if (opener) document.getElementById(opener)?.focus({ preventScroll: true });
  }

  /** @param {SubmitEvent} event */
  async function onsubmit(event) {
    event.preventDefault();
    if (isSending) return;
    isSending = true;
    try {
      await submit(new FormData(form));
      close();
    } catch (error) {
      if (!element.isConnected) throw error;
      problem.textContent = /** @type {Error} */ (error).message;
    } finally {
      isSending = false;
    }
  }

  document.body.append(element);
  element.showModal();
  return { element, form, send, close };
}
