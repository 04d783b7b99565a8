// @ts-check
// Talking to the server.

/** @import { Listing, Refusal } from "./types.js" */

export const CONFLICT = 409;
const FORBIDDEN = 403;
const STOPPED = "textshoal has stopped. All that was saved is safe: start it again, and open the new link.";

/** The server would not do what was asked. */
export class Refused extends Error {
  /**
   * @param {number} status
   * @param {Partial<Refusal>} refusal
   */
  constructor(status, refusal) {
    const restarted = "textshoal was started again; open the link that it printed.";
    super(refusal.error ?? (status === FORBIDDEN ? restarted : "Something went wrong; the terminal says what."));
    this.status = status;
    this.isStale = refusal.is_stale ?? false;
    this.sheets = refusal.sheets ?? [];
  }
}

/**
 * Say whether an error is that of a change which another tab's contradicts.
 * @param {unknown} error
 * @returns {error is Refused}
 */
export function isConflict(error) {
  return error instanceof Refused && error.status === CONFLICT && !error.isStale;
}

/**
 * @param {string} id
 * @param {Record<string, string | number>} query
 */
export function addressOf(id, path = "", query = {}) {
  const parameters = new URLSearchParams(Object.entries(query).map(([name, value]) => [name, String(value)]));
  return `api/projects/${encodeURIComponent(id)}${path}?${parameters}`;
}

/**
 * @param {string} url
 * @param {unknown} [body] a file, or anything that JSON can hold
 */
export async function request(url, method = "GET", body = undefined) {
  const sent = body instanceof Blob ? body : JSON.stringify(body);
  const response = await fetch(url, { method, body: sent }).catch(() => null);
  if (response === null) throw new Error(STOPPED);
  if (response.ok) return response;
  throw new Refused(response.status, await response.json().catch(() => ({})));
}

/**
 * @template Answer
 * @param {string} url
 * @param {unknown} [body]
 * @returns {Promise<Answer>}
 */
export async function ask(url, method = "GET", body = undefined) {
  return (await request(url, method, body)).json();
}

/**
 * Refuse a file that is too large, since a browser hides the answer to an upload that is refused halfway.
 * @param {File} file
 */
export async function checkSize(file) {
  /** @type {Listing} */
  const { most_bytes: most } = await ask("api/projects");
  if (file.size > most) {
    throw new Error(`${file.name} is over ${most >> 20} MB, the most that the app takes; use the textshoal command.`);
  }
}
