// Revision: the live view of the changes, and the tick for an output that needs none.

import { openResult, saveByKey } from "./desk.js";
import { changes, piecesOf } from "./diff.js";

function change(tag, text) {
  const className = /^\n+$/.test(text) ? "break" : "";
  return text && Object.assign(document.createElement(tag), { textContent: text, className });
}

export function enhance(form) {
  const { text: area, unchanged, emptied } = form.elements;
  const words = form.querySelector(".desk").dataset;
  const { original } = words;
  const error = form.querySelector(".error");
  const shown = openResult(form);
  const before = piecesOf(original);
  let frame;

  function draw() {
    const found = area.value === original ? [] : changes(before, piecesOf(area.value));
    shown.replaceChildren(
      ...found.flatMap((each) => each.kept ?? [change("del", each.removed), change("ins", each.added)]).filter(Boolean),
    );
  }

  function update() {
    unchanged.disabled = area.value !== original;
    if (unchanged.disabled) unchanged.checked = false;
    // Each of the two ticks has the place while it applies.
    const isEmptied = original.trim() !== "" && area.value.trim() === "";
    emptied.checked &&= isEmptied;
    emptied.labels[0].hidden = !isEmptied;
    unchanged.labels[0].hidden = isEmptied;
    cancelAnimationFrame(frame);
    frame = requestAnimationFrame(draw);
  }

  area.addEventListener("input", update);
  form.addEventListener("input", () => (error.textContent = ""));
  form.addEventListener("submit", (event) => {
    const isUntouched = area.value === original && !unchanged.checked;
    if (!isUntouched && (emptied.labels[0].hidden || emptied.checked)) return;
    event.preventDefault();
    error.textContent = isUntouched ? words.untouched : words.emptied;
  });
  saveByKey(form);
  update();
}
