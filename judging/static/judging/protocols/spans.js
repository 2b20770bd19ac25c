// Error spans: marks in the text, a row for each beside it, and the score. The server checks again.

import { plainKeyOf, shortcutOf } from "../judge/keys.js";
import { Marking } from "../judge/marking.js";
import { slice } from "../judge/offsets.js";
import { enhanceSliders } from "../judge/slider.js";
import { UndoableList } from "../judge/undo.js";

const ROOMY = matchMedia("(min-height: 30rem) and (min-width: 60rem)");
const SEVERITY_KEYS = { n: "minor", j: "major" };
// Letters this close together spell one category's name.
const SPELLING_MS = 1000;

const isOmission = (mark) => mark.start === null;
const inTextOrder = (a, b) => isOmission(a) - isOmission(b) || a.start - b.start || a.end - b.end;

/** A mark is {start, end, severity, category, text}. The hidden field always has them all. */
class Errors {
  #rows = new Map();
  #named = 0;
  #active = null;
  #drawn = new Map();

  constructor(form, say) {
    this.say = say;
    this.panel = form.querySelector(".errors");
    this.words = this.panel.dataset;
    this.kept = new UndoableList(form.elements.marks, () => this.#restore());
    this.list = this.panel.querySelector("ol");
    this.omit = this.panel.querySelector(".omit");
    const text = form.querySelector(".current .output .prose");
    text?.setAttribute("aria-labelledby", "output-label");
    this.marking = text && new Marking(text, {
      markLabel: this.words.mark,
      onSelect: (span) => this.#add({ ...span, text: slice(this.marking.text, span) }),
      onActivate: (span) => this.focus(span.mark),
      onRemove: (span) => this.#remove(span.mark),
      onUndo: () => this.kept.undo(),
    });
    text?.addEventListener("focusin", (event) => {
      const drawn = [...this.#drawn.values()];
      const span = drawn.find((each) => this.marking.marksOf(each).includes(event.target));
      if (span) this.#activate(span.mark);
    });
    this.omit.addEventListener("click", () => this.#add({ start: null, end: null, text: "" }));
    this.#restore();
    this.panel.hidden = false;
  }

  get marks() {
    return [...this.#rows.keys()].sort(inTextOrder);
  }

  /** What still lacks an answer, each as {element, message}. */
  unanswered() {
    return this.marks.flatMap((mark) => {
      const [radio, menu] = ["input", "select"].map((tag) => this.#rows.get(mark).querySelector(tag));
      return [
        ...(mark.severity ? [] : [{ element: radio, message: this.words.noSeverity }]),
        ...(mark.category || !menu ? [] : [{ element: menu, message: this.words.noCategory }]),
      ];
    });
  }

  focus(mark) {
    const row = this.#rows.get(mark);
    // A focus ring on the first severity would look like a suggestion.
    (row.querySelector("input:checked") ?? row.querySelector(".about")).focus({ preventScroll: true });
    row.scrollIntoView({ block: "nearest" });
  }

  focusText() {
    if (this.marking) this.marking.focus();
    else this.omit.focus();
  }

  /** Sets the severity of the mark last touched, and moves on to what it still needs. */
  setSeverity(severity) {
    const row = this.#rows.get(this.#active);
    if (!row) return;
    row.querySelector(`[value=${severity}]`).click();
    const menu = row.querySelector("select");
    if (menu && !menu.value) menu.focus();
    else this.focusText();
  }

  #restore() {
    const hadFocus = this.panel.contains(document.activeElement);
    this.list.replaceChildren();
    this.#rows.clear();
    for (const mark of this.kept.items) this.#addRow(mark);
    this.#draw();
    if (hadFocus) this.focusText();
  }

  /** Says whether that made a new mark. */
  #add(span) {
    const known = this.marks.find((each) => !isOmission(each) && !inTextOrder(each, span));
    const mark = known ?? { ...span, severity: "", category: "" };
    if (!known) {
      if (this.#rows.size >= this.words.most) return void this.say(this.words.tooMany);
      this.#addRow(mark);
      this.#changed();
    }
    this.focus(mark);
    return !known;
  }

  #remove(mark) {
    this.#rows.get(mark).remove();
    this.#rows.delete(mark);
    this.#changed();
    this.focusText();
  }

  #addRow(mark) {
    const row = this.panel.querySelector("template").content.firstElementChild.cloneNode(true);
    const [words, menu] = [row.querySelector(".words"), row.querySelector("select")];
    const name = `mark-${++this.#named}`;
    words.id = name;
    words.textContent = words.title = isOmission(mark) ? this.words.omission : mark.text;
    if (isOmission(mark)) for (const attribute of ["lang", "dir"]) words.removeAttribute(attribute);
    row.classList.toggle("omission", isOmission(mark));
    row.querySelector(".about").setAttribute("aria-labelledby", name);
    for (const radio of row.querySelectorAll("input")) {
      Object.assign(radio, { name, checked: radio.value === mark.severity });
    }
    if (menu) menu.value = mark.category;

    row.addEventListener("input", () => {
      mark.severity = row.querySelector("input:checked")?.value ?? "";
      mark.category = menu?.value ?? "";
      this.#activate(mark);
      this.#changed();
    });
    row.addEventListener("focusin", () => this.#activate(mark));
    row.querySelector(".remove").addEventListener("click", () => this.#remove(mark));
    row.addEventListener("keydown", (event) => {
      const leaves = event.key === "Escape" || (event.key === "Enter" && !event.target.matches("button"));
      if (event.key === "Delete" && !event.repeat) this.#remove(mark);
      else if (leaves && !event.ctrlKey && !event.metaKey) this.focusText();
      else return;
      event.preventDefault();
      event.stopPropagation();
    });

    const next = this.marks.find((other) => inTextOrder(mark, other) < 0);
    this.list.insertBefore(row, this.#rows.get(next) ?? null);
    this.#rows.set(mark, row);
  }

  #activate(active) {
    this.#active = active;
    for (const [mark, row] of this.#rows) row.classList.toggle("active", mark === active);
    for (const [mark, span] of this.#drawn) {
      for (const piece of this.marking.marksOf(span)) piece.classList.toggle("active", mark === active);
    }
  }

  #draw() {
    const spanOf = (mark) => ({
      start: mark.start,
      end: mark.end,
      className: mark.severity,
      label: this.#rows.get(mark).querySelector(":checked + * .name")?.textContent,
      mark,
    });
    const inText = this.marking ? this.marks.filter((mark) => !isOmission(mark)) : [];
    this.#drawn = new Map(inText.map((mark) => [mark, spanOf(mark)]));
    this.marking?.draw([...this.#drawn.values()]);
    this.#activate(this.#active);
  }

  #changed() {
    this.#draw();
    this.kept.set(this.marks);
  }
}

/** Where there is room, unfolds the document and puts the segment in the middle of it. */
function showDocument(panel) {
  if (!ROOMY.matches) return;
  for (const part of panel.querySelectorAll(".around")) part.open = true;
  const current = panel.querySelector(".current");
  panel.scrollTop = current.offsetTop - Math.max(8, (panel.clientHeight - current.offsetHeight) / 2);
}

export function enhance(form) {
  const error = form.querySelector(".actions .error");
  form.querySelector(".quoted").remove();
  form.noValidate = true;
  const errors = new Errors(form, (message) => (error.textContent = message));
  const [slider] = enhanceSliders(form);
  showDocument(form.querySelector(".document"));
  (form.querySelector(".marking") ?? errors.omit).dataset.focus = "";

  // Letters look for a category until the menu has one. Then the page's own keys work again.
  let speltAt = -Infinity;
  function keyInMenu(event) {
    const key = plainKeyOf(event);
    const isSpelling = !event.target.value || event.timeStamp - speltAt < SPELLING_MS;
    if (!/^[a-z]$/.test(key ?? "") || !isSpelling) return key;
    speltAt = event.timeStamp;
    return null;
  }

  let complained = false;
  function check() {
    const faults = errors.unanswered();
    for (const field of errors.list.querySelectorAll("[role=radiogroup], select")) {
      field.setAttribute("aria-invalid", faults.some(({ element }) => field.contains(element)));
    }
    slider.markInvalid(!slider.isSet);
    if (!slider.isSet) faults.push({ element: slider, message: slider.complaint || errors.words.noScore });
    error.textContent = faults[0]?.message ?? "";
    complained = faults.length > 0;
    return faults[0];
  }

  form.addEventListener("input", () => (complained ? check() : (error.textContent = slider.complaint)));
  form.addEventListener("focusin", () => (speltAt = -Infinity));
  form.addEventListener("submit", (event) => {
    const fault = check();
    if (!fault) return;
    event.preventDefault();
    fault.element.focus();
  });

  form.closest("main").addEventListener("keydown", (event) => {
    if (event.defaultPrevented) return;
    const inMenu = event.target.matches("select");
    const key = inMenu ? keyInMenu(event) : event.target === slider.box ? null : shortcutOf(event);
    if (event.key === "Enter") {
      // In the text, Enter marks a selection, so one press too many must not end the trial.
      const hasOwnUse = event.target.matches("button, summary, .marking");
      if (hasOwnUse && !event.ctrlKey && !event.metaKey) return;
      event.preventDefault();
      if (!event.repeat) form.requestSubmit(form.querySelector(".actions .primary"));
    } else if (key in SEVERITY_KEYS) {
      event.preventDefault();
      if (!event.repeat) errors.setSeverity(SEVERITY_KEYS[key]);
    } else if (key === errors.omit.dataset.key) {
      event.preventDefault();
      if (!event.repeat) errors.omit.click();
    } else if (/^\d$/.test(key)) {
      slider.type(event);
    }
  });
}
