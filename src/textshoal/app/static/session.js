// @ts-check
// What the page knows of one project, and the changes that are on their way to it.
import { addressOf, ask, Refused } from "./api.js";

/** @import { Project } from "./types.js" */

const POLL_MILLISECONDS = 150;

/**
 * @typedef {object} Change
 * @property {unknown} [body]
 * @property {Record<string, string | number>} [query]
 * @property {boolean} [isSafeToRepeat] it says what the user saw, so the server can tell a real conflict
 */

export class Session {
  /**
   * @param {string} id
   * @param {(session: Session, before: Project | null) => void} onanswer
   */
  constructor(id, onanswer) {
    this.id = id;
    this.onanswer = onanswer;
    this.question = 1;
    /** @type {Project | null} */
    this.project = null;
    this.nWaiting = 0;
    /** @type {Promise<unknown>} */
    this.queue = Promise.resolve();
    /** @type {Promise<void> | null} */
    this.polling = null;
  }

  get isBusy() {
    return this.project?.job?.is_running ?? false;
  }

  async refresh() {
    const { question } = this;
    /** @type {Project} */
    const project = await ask(addressOf(this.id, "", { question }));
    if (question === this.question) this.take(project);
  }

  /**
   * Send a change. Changes go one at a time and wait for a slow action, so each starts from what the last one made.
   * @param {string} path
   * @param {Change} change
   */
  change(path, change) {
    const { question } = this;
    this.nWaiting += 1;
    if (this.isBusy) this.onanswer(this, this.project);
    const sent = this.queue
      .then(() => this.send(path, change, question))
      .finally(() => {
        this.nWaiting -= 1;
      });
    this.queue = sent.catch(() => {});
    return sent;
  }

  /**
   * @param {string} path
   * @param {Change} change
   * @param {number} question
   * @returns {Promise<Project>}
   */
  async send(path, change, question) {
    while (this.isBusy) await this.poll();
    const query = { revision: this.project?.revision ?? -1, question, ...change.query };
    try {
      /** @type {Project} */
      const project = await ask(addressOf(this.id, path, query), "POST", change.body);
      if (question === this.question) this.take(project);
      else await this.refresh();
      return project;
    } catch (error) {
      if (!(error instanceof Refused && error.isStale)) throw error;
      await this.refresh();
      if (!change.isSafeToRepeat) throw error;
      return this.send(path, change, question);
    }
  }

  /** @param {Project} project */
  take(project) {
    const before = this.project;
    if (before !== null && project.revision < before.revision) return;
    this.project = project;
    this.onanswer(this, before);
    if (this.isBusy) this.poll();
  }

  /** Ask after a slow action until it has ended. */
  poll() {
    const untilFree = async () => {
      while (this.isBusy) {
        await new Promise((resolve) => setTimeout(resolve, POLL_MILLISECONDS));
        await this.refresh();
      }
    };
    this.polling ??= untilFree().finally(() => {
      this.polling = null;
    });
    return this.polling;
  }
}
