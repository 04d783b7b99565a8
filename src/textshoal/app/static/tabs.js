// @ts-check
// The screens of a project that has been run.
import { assistantScreen } from "./assistant.js";
import { bannerScreen } from "./banner.js";
import { findingsScreen } from "./findings.js";
import { reviewScreen } from "./review.js";
import { sampleScreen } from "./sample.js";
import { shareScreen } from "./share.js";

/**
 * @typedef {object} Screen
 * @property {HTMLElement} element
 * @property {() => unknown} [update] is called at first, and whenever the project or the address changes
 * @property {(event: KeyboardEvent) => void} [onkey]
 */

/** @type {Map<string, { label: string, screen: () => Screen }>} */
export const TABS = new Map([
  ["review", { label: "Review", screen: reviewScreen }],
  ["ask", { label: "Language model", screen: assistantScreen }],
  ["sample", { label: "Sample", screen: sampleScreen }],
  ["findings", { label: "Findings", screen: findingsScreen }],
  ["banner", { label: "Banner", screen: bannerScreen }],
  ["share", { label: "Share", screen: shareScreen }],
]);
