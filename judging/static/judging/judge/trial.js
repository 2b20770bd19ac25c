// The trial on screen. Its clock runs exactly while its text is visible and can be answered.

import { Clock } from "./clock.js";
import { isLocked } from "./lock.js";
import { echoRemaining } from "./presses.js";

// Nobody reads a text this quickly, so such a press was meant for the text before.
const TOO_SOON_MS = 200;

export const openDialog = () => document.querySelector("dialog[open]");

export class Trial {
  #timer = null;
  // Where the judge was working, to come back to after a pause, a dialog or another tab.
  #place = null;

  constructor(form, { paused }) {
    this.form = form;
    this.timed = "timed" in form.dataset;
    this.paused = this.timed && paused;
    this.clock = new Clock(form.dataset.trial);
    this.#setAnswerable(false);
    form.addEventListener("focusin", ({ target }) => {
      if (!target.matches("button")) this.#place = target;
    });
  }

  get #isOnShow() {
    const tabHidden = document.hidden || document.visibilityState === "hidden";
    return !this.paused && !tabHidden && !openDialog();
  }

  setPaused(paused) {
    this.paused = this.timed && paused;
    this.sync();
  }

  /** A timed text is visible exactly while the clock runs, but for the wait after an answer. */
  sync() {
    const { form } = this;
    if (this.timed && form.hidden === this.#isOnShow) {
      form.hidden = !form.hidden;
      document.getElementById("paused").hidden = !form.hidden;
      if (!openDialog()) this.focus();
    }
    const isRunning = () => form.isConnected && !isLocked() && this.#isOnShow;
    if (!isRunning()) {
      this.clock.stop();
      this.#setAnswerable(false);
      return;
    }
    // A frame's callbacks run as it is about to be painted.
    requestAnimationFrame(() => {
      if (!isRunning()) return;
      this.clock.start();
      clearTimeout(this.#timer);
      this.#timer = setTimeout(() => this.#setAnswerable(true), Math.max(TOO_SOON_MS, echoRemaining()));
    });
  }

  focus() {
    const place = this.#place?.isConnected ? this.#place : this.form.querySelector("[data-focus]");
    const target = this.form.hidden ? document.querySelector("#paused button") : place;
    (target ?? this.form.closest("main")).focus({ preventScroll: true });
  }

  #setAnswerable(answerable) {
    clearTimeout(this.#timer);
    this.answerable = answerable || !this.timed;
    if (!this.timed) return;
    for (const button of this.form.querySelectorAll("button")) {
      button.setAttribute("aria-disabled", !this.answerable);
    }
  }
}
