// Talking to the server, and what the page knows of the open project.
import { fail, say } from "./dom.js";

const POLL = 300;
export const open = { id: null, project: null, onchange() {}, onprogress() {} };
export const address = (path = "") => `api/projects/${encodeURIComponent(open.id)}${path}`;
export const themeOf = (id) => open.project.fit.themes.find((theme) => theme.cluster === id);
export const nameOf = (id) => themeOf(id)?.name ?? "a theme that is gone";
let polling;
let queue = Promise.resolve();

export async function request(url, method = "GET", body = undefined) {
  const sent = body instanceof Blob ? body : JSON.stringify(body);
  const response = await fetch(url, { method, body: sent }).catch(() => {
    throw new Error("textshoal has stopped. All that was saved is safe: start it again, and open the new link.");
  });
  if (response.ok) return response;
  const answer = await response.json().catch(() => ({}));
  const otherwise = response.status === 403 ? "textshoal was started again; open the link that it printed." : "Something went wrong; the terminal says what.";
  throw Object.assign(new Error(answer.error ?? otherwise), { status: response.status });
}

export const ask = async (...how) => (await request(...how)).json();

// A browser hides the answer to an upload that is refused halfway, so the size is checked here too.
export async function checked(file) {
  const { most_bytes: most } = await ask("api/projects");
  if (file.size > most) throw new Error(`${file.name} is over ${most >> 20} MB, the most that the app takes; use the textshoal command.`);
  return file;
}

function take(id, project) {
  const before = open.project;
  if (id !== open.id || project.revision < before?.revision) return;
  open.project = project;
  clearTimeout(polling);
  if (project.job?.is_running) polling = setTimeout(() => refresh().catch(fail), POLL);
  else if (project.job?.error && before?.job?.error !== project.job.error) fail(new Error(project.job.error));
  else if (before?.job?.is_running && before.revision !== project.revision) say(project.messages.join(" ") || "Done, and saved.");
  if (before?.revision !== project.revision) open.onchange();
  open.onprogress();
}

export async function refresh() {
  const { id } = open;
  if (id) take(id, await ask(address()));
}

// Changes go one at a time, so that quick keys each start from the revision that the last one made.
export function change(path, body, query = {}) {
  const { id } = open;
  const send = async () => {
    try {
      const parameters = new URLSearchParams({ revision: open.project.revision, ...query });
      const project = await ask(address(`${path}?${parameters}`), "POST", body);
      if (project.job?.is_running) say("");
      take(id, project);
    } catch (error) {
      if (error.status === 409) await refresh();
      throw error;
    }
  };
  const sent = queue.then(send);
  queue = sent.catch(() => {});
  return sent;
}

export const act = (action, details) => change("/actions", { action, ...details });
export const upload = async (path, file, query = {}) => change(path, await checked(file), { name: file.name, ...query });

export async function download(name) {
  say(`Preparing ${name}…`);
  const href = URL.createObjectURL(await (await request(address(`/${name}`))).blob());
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(URL.revokeObjectURL, 60000, href);
  say(`Downloaded ${name}.`);
}
