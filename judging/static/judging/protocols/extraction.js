// Extraction: the running count, the extract so far, and the arrow keys.

import { keepTally, openResult, saveByKey } from "./desk.js";

export function enhance(form) {
  const list = form.querySelector(".sentences");
  const boxes = [...list.querySelectorAll("input")];
  const count = keepTally(form, { exact: "exact" in form.querySelector(".desk").dataset });
  const extract = openResult(form);

  function update() {
    const picked = boxes.filter((box) => box.checked);
    count(picked.reduce((sum, box) => sum + Number(box.dataset.size ?? 1), 0));
    const line = (box) =>
      Object.assign(document.createElement("p"), { className: "line", textContent: box.labels[0].textContent });
    extract.replaceChildren(...picked.map(line));
  }

  // The list is one stop for Tab, however long it is.
  function enter(current) {
    for (const box of boxes) box.tabIndex = box === current ? 0 : -1;
  }

  list.addEventListener("focusin", (event) => enter(event.target));
  list.addEventListener("keydown", (event) => {
    const at = boxes.indexOf(event.target);
    const moves = { ArrowDown: at + 1, ArrowUp: at - 1, Home: 0, End: boxes.length - 1 };
    // An IME that is on would swallow the space bar.
    if (event.code === "Space" && event.key !== " ") event.target.click();
    else if (!(event.key in moves)) return;
    event.preventDefault();
    const next = boxes[moves[event.key]];
    next?.focus({ preventScroll: true });
    next?.labels[0].scrollIntoView({ block: "nearest" });
  });
  form.addEventListener("input", update);
  saveByKey(form, { plain: true });
  enter(boxes[0]);
  update();
}
