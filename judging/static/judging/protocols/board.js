// A page of several questions: answers typed one after another, and a check before they are sent.
// The server checks again.

import { shortcutOf } from "../judge/keys.js";

/** A row of radio buttons. A slider (judge/slider.js) is the other kind of question. */
export class Choice {
  constructor(element) {
    this.element = element;
  }

  get value() {
    return this.element.querySelector(":checked")?.value;
  }

  get isSet() {
    return this.value !== undefined;
  }

  focus() {
    (this.element.querySelector(":checked") ?? this.element.querySelector("input")).focus();
  }

  markInvalid(invalid) {
    this.element.setAttribute("aria-invalid", invalid);
  }

  /** Takes a choice's shortcut, and says whether that completes the answer. */
  type(event) {
    const radio = this.element.querySelector(`[data-shortcut="${shortcutOf(event)}"]`);
    if (!radio) return false;
    event.preventDefault();
    radio.click();
    return true;
  }
}

const criterionOf = (question) => Number(question.element.closest("[data-criterion]").dataset.criterion);

/** `conflicts` gives the answered questions that cannot stand, and `conflict` says why. */
export function enhanceBoard(form, unordered, { conflicts = () => [], conflict = "" } = {}) {
  const error = form.querySelector(".actions .error");
  const save = form.querySelector(".actions .primary");
  // Typing goes along one criterion, then along the next.
  const questions = [...unordered].sort((a, b) => criterionOf(a) - criterionOf(b));
  const firstOpen = () => questions.find((each) => !each.isSet);
  form.noValidate = true;

  function check({ complete }) {
    const conflicting = conflicts();
    const missing = complete ? questions.filter((each) => !each.isSet) : [];
    const faults = [...conflicting, ...missing];
    for (const question of questions) question.markInvalid(faults.includes(question));
    if (conflicting.length) error.textContent = conflict;
    else error.textContent = missing.length ? form.querySelector(".board").dataset.missing : "";
    return faults;
  }

  if (!error.textContent) check({ complete: false });
  form.addEventListener("input", () => check({ complete: false }));

  form.addEventListener("submit", (event) => {
    const [fault] = check({ complete: true });
    if (!fault) return;
    event.preventDefault();
    fault.focus();
  });

  form.closest("main").addEventListener("keydown", (event) => {
    if (event.defaultPrevented || event.target.matches("textarea")) return;
    const focused = questions.find((each) => each.element.contains(event.target));
    if (event.key === "Enter") {
      if (event.target.matches("button, summary, a")) return;
      event.preventDefault();
      if (event.repeat) return;
      // A number has no last digit, so Enter ends it.
      const next = event.target.closest(".slider") && focused.isSet && firstOpen();
      if (next) next.focus();
      else form.requestSubmit(save);
    } else if (event.target.matches("[type=number]")) {
      return;
    } else if (event.key === "Backspace") {
      (focused ? questions[Math.max(0, questions.indexOf(focused) - 1)] : questions.at(-1)).focus();
    } else if (!event.repeat && event.target !== save) {
      const question = focused ?? firstOpen() ?? questions[0];
      if (question.type(event)) (questions[questions.indexOf(question) + 1] ?? save).focus();
    }
  });
}
