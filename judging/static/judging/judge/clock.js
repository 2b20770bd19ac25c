// The time for which one trial has been visible, added up across pauses, reloads and tabs.

import * as store from "./store.js";

// How much a crash of the browser can lose.
const SAVE_EVERY_MS = 250;
const thisTab = Math.random();

export function forgetTime(trial) {
  store.remove(`clock:${trial}`);
}

export class Clock {
  #key;
  #since = null;
  #timer = null;

  constructor(trial) {
    this.#key = `clock:${trial}`;
  }

  start() {
    if (this.#since !== null) return;
    this.#since = performance.now();
    this.#timer = setInterval(() => this.#save(), SAVE_EVERY_MS);
  }

  stop() {
    if (this.#since === null) return;
    this.#save();
    clearInterval(this.#timer);
    this.#since = null;
  }

  get seconds() {
    return (store.read(this.#key)?.total ?? 0) / 1000;
  }

  #save() {
    const now = performance.now();
    const saved = store.read(this.#key) ?? { total: 0, tab: thisTab };
    let elapsed = now - this.#since;
    // Two windows can show one text at once. What the other has counted is not counted again.
    const sinceSaved = Date.now() - saved.at;
    if (saved.tab !== thisTab && sinceSaved >= 0) elapsed = Math.min(elapsed, sinceSaved);
    store.write(this.#key, { total: saved.total + elapsed, tab: thisTab, at: Date.now() });
    this.#since = now;
  }
}
