// @ts-check
// One question's part of the page, with its data.
import { element } from "./dom.js";

/** @import { Cluster, Data } from "./types.js" */

export class Question {
  /** @param {HTMLElement} root */
  constructor(root) {
    this.root = root;
    this.prefix = root.id.replace("question", "");
    /** @type {Data} */
    this.data = JSON.parse(this.part("data").textContent ?? "");
    this.byId = new Map(this.data.clusters.map((cluster) => [cluster.id, cluster]));
    this.largest = this.data.clusters.toSorted(
      (a, b) => Number(a.mark !== "") - Number(b.mark !== "") || b.size - a.size,
    );
  }

  /** @param {string} name */
  has(name) {
    return document.getElementById(this.prefix + name) !== null;
  }

  /** @param {string} name */
  part(name) {
    const found = document.getElementById(this.prefix + name);
    if (found === null) throw new Error(`The page has no ${name}.`);
    return found;
  }

  /** @param {string} name */
  control(name) {
    return /** @type {HTMLInputElement | HTMLSelectElement} */ (this.part(name));
  }

  /** @param {number} id */
  cluster(id) {
    return /** @type {Cluster} */ (this.byId.get(id));
  }

  /** @param {Cluster} cluster */
  colourOf(cluster) {
    return this.data.colours[cluster.group % this.data.colours.length];
  }

  /** @param {number} id */
  linkTo(id) {
    return element("a", { href: `#${this.prefix}theme-${id}`, dir: "auto" }, this.cluster(id).name);
  }
}
