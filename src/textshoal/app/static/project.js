// @ts-check
// The open project: reading it, and changing it.
import { addressOf, checkSize, request } from "./api.js";
import { h } from "./dom.js";
import { counted, number } from "./format.js";
import { say } from "./status.js";

/** @import { Session } from "./session.js" */

const DOWNLOAD_MILLISECONDS = 60_000;

/** @type {{ session: Session | null }} */
export const open = { session: null };

export function session() {
  if (open.session === null) throw new Error("No project is open.");
  return open.session;
}

export function project() {
  const found = session().project;
  if (found === null) throw new Error("The project is still opening.");
  return found;
}

export function fit() {
  const found = project().fit;
  if (found === null) throw new Error("This project has no themes yet.");
  return found;
}

export function setup() {
  const found = project().setup;
  if (found === null) throw new Error("This project has no columns yet.");
  return found;
}

/** @param {Record<string, string | number>} query */
export function address(path = "", query = {}) {
  return addressOf(session().id, path, { question: session().question, ...query });
}

/** @param {number | null} id */
export function themeOf(id) {
  return fit().themes.find((theme) => theme.cluster === id);
}

/** @param {number} id */
export function nameOf(id) {
  return themeOf(id)?.name ?? "a theme that is gone";
}

/**
 * Write a count. A sum of weights is never called texts.
 * @param {number} size
 */
export function amount(size) {
  return fit().is_weighted ? `${number(size)} weighted` : counted(size, "text");
}

/**
 * @param {string} action
 * @param {object} details
 */
export function act(action, details = {}, isSafeToRepeat = false) {
  return session().change("/actions", { body: { action, ...details }, isSafeToRepeat });
}

/**
 * @param {string} path
 * @param {File} file
 * @param {Record<string, string>} query
 */
export async function upload(path, file, query = {}) {
  const own = session();
  await checkSize(file);
  return own.change(path, { body: file, query: { name: file.name, ...query } });
}

/**
 * @param {string} name
 * @param {File} [template]
 */
export async function download(name, template) {
  const url = address(`/${name}`);
  say(`Preparing ${name}…`);
  await session().queue;
  const response = await request(url, template ? "POST" : "GET", template);
  const href = URL.createObjectURL(await response.blob());
  h("a", { href, download: name }).click();
  setTimeout(URL.revokeObjectURL, DOWNLOAD_MILLISECONDS, href);
  say(`Downloaded ${name}.`);
}
