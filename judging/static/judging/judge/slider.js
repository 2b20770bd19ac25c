// A slider from 0 to 100 with no starting value: templates/judging/parts/slider.html.

import { plainKeyOf } from "./keys.js";

const MOST = 100;
// A finger that has moved this far sideways is dragging, and not scrolling the page.
const DRAG_PX = 6;

class Slider {
  #typed = "";
  #clicked = false;

  constructor(element) {
    this.element = element;
    this.track = element.querySelector(".track");
    this.range = element.querySelector("[type=range]");
    this.box = element.querySelector("[type=number]");
    this.track.hidden = false;
    this.box.tabIndex = -1;
    this.box.addEventListener("input", () => this.#draw());
    this.range.addEventListener("input", () => this.#set(this.range.value));
    this.range.addEventListener("blur", () => (this.#typed = ""));
    this.range.addEventListener("keydown", (event) => {
      // After a click, a digit may be meant for the next question. The page decides.
      if (!this.#clicked || !/^\d$/.test(plainKeyOf(event))) this.type(event);
    });
    this.#followPointer();
    this.#draw();
  }

  get isSet() {
    return this.box.validity.valid;
  }

  /** What is wrong with the number in the box, if there is one. */
  get complaint() {
    const { valid, valueMissing, badInput } = this.box.validity;
    return valid || (valueMissing && !badInput) ? "" : this.element.dataset.outOfRange;
  }

  focus() {
    this.range.focus();
  }

  markInvalid(invalid) {
    for (const input of [this.range, this.box]) input.setAttribute("aria-invalid", invalid);
  }

  /** Takes a digit, also with an IME on, or Backspace or Delete. Other keys are left alone. */
  type(event) {
    const digit = /^\d$/.exec(plainKeyOf(event))?.[0];
    let typed;
    // A number that is too large is shown, and refused. The next digit starts again.
    if (digit) typed = this.#typed.length > 2 ? digit : String(Number(this.#typed + digit));
    else if (event.key === "Backspace" && this.box.value) typed = this.box.value.slice(0, -1);
    else if (event.key === "Delete") typed = "";
    else return;
    event.preventDefault();
    if (event.repeat) return;
    this.focus();
    this.#set(typed);
    this.#typed = typed;
    this.#clicked = false;
  }

  #set(value) {
    this.#typed = "";
    this.box.value = value;
    this.box.dispatchEvent(new Event("input", { bubbles: true }));
  }

  #draw() {
    const value = this.isSet ? this.box.valueAsNumber : null;
    this.range.value = value ?? MOST / 2;
    this.range.setAttribute("aria-valuetext", value ?? this.element.dataset.unset);
    this.element.toggleAttribute("data-set", this.isSet);
    this.element.style.setProperty("--share", `${value ?? 0}%`);
  }

  #followPointer() {
    const { track } = this;
    let press = null;
    const moveTo = (event) => {
      const { left, width } = track.getBoundingClientRect();
      const margin = parseFloat(getComputedStyle(track, "::before").left);
      const share = (event.clientX - left - margin) / (width - 2 * margin);
      this.#set(Math.round(MOST * Math.min(Math.max(share, 0), 1)));
    };
    track.addEventListener("pointerdown", (event) => {
      if (event.button !== 0) return;
      press = { x: event.clientX, dragging: event.pointerType !== "touch" };
      track.setPointerCapture(event.pointerId);
      if (press.dragging) moveTo(event);
    });
    track.addEventListener("pointermove", (event) => {
      if (press && (press.dragging ||= Math.abs(event.clientX - press.x) > DRAG_PX)) moveTo(event);
    });
    track.addEventListener("pointerup", (event) => {
      if (!press) return;
      press = null;
      moveTo(event);
      this.range.focus({ preventScroll: true });
      this.#clicked = true;
    });
    track.addEventListener("pointercancel", () => (press = null));
    // A press would take the focus away from the range.
    track.addEventListener("mousedown", (event) => event.preventDefault());
  }
}

/** Brings every slider within `root` to life. Each change is an `input` event on its number box. */
export function enhanceSliders(root) {
  return [...root.querySelectorAll(".slider")].map((element) => new Slider(element));
}
