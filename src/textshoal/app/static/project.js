// @ts-check
// The open project, with its types.
import { open } from "./api.js";

/** @import { Fit, Project } from "./types.js" */

/** @returns {Project} */
export function project() {
  if (open.project === null) throw new Error("No project is open.");
  return open.project;
}

/** @returns {Fit} */
export function fit() {
  const found = project().fit;
  if (found === null) throw new Error("This project has no themes yet.");
  return found;
}
