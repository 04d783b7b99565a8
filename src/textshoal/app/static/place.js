// @ts-check
// Where the user is. It is all in the address, so a link, a reload and Back each lead to the same view.

/**
 * @typedef {object} Place
 * @property {string} id the project's, or "" for the list of projects
 * @property {string} tab
 * @property {number} question
 * @property {number | null} theme
 * @property {Record<string, string>} filters
 */

/** @returns {Place} */
export function place() {
  const [path, ...query] = location.hash.slice(1).split("?");
  const [id, tab, theme] = path.split("/");
  const { question, ...filters } = Object.fromEntries(new URLSearchParams(query.join("?")));
  return {
    id: decodeURIComponent(id),
    tab: tab || "review",
    question: Number(question) || 1,
    theme: /^\d+$/.test(theme ?? "") ? Number(theme) : null,
    filters,
  };
}

/**
 * Make the address of a place in the present project and question.
 * @param {Partial<Place>} changes
 */
export function linkTo(changes) {
  const { id, tab, question, theme, filters } = { ...place(), theme: null, filters: {}, ...changes };
  const query = new URLSearchParams({ ...(question > 1 && { question: String(question) }), ...filters }).toString();
  return `#${encodeURIComponent(id)}/${tab}${theme === null ? "" : `/${theme}`}${query && `?${query}`}`;
}

/** @param {{ id: string }} project */
export function visit({ id }) {
  location.hash = encodeURIComponent(id);
}
