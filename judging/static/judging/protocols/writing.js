// Writing: the live count of a free summary, or the marking of parts and the summary they make.

import { Marking } from "../judge/marking.js";
import { keepTally, length, openResult, saveByKey } from "./desk.js";

function enhanceFree(form, count) {
  const area = form.elements.text;
  const byLines = "lines" in form.querySelector(".desk").dataset;

  function update(event) {
    const lines = area.value.split("\n").filter((line) => line.trim());
    count(byLines ? lines.length : length(area.value), { composing: event?.isComposing });
  }

  area.addEventListener("input", update);
  area.addEventListener("compositionend", update);
  update();
}

// This and `joined` follow metrics/text/parts.py.
function merged(spans) {
  const parts = [];
  for (const [start, end] of spans.toSorted((a, b) => a[0] - b[0])) {
    const last = parts.at(-1);
    if (last && start <= last[1]) last[1] = Math.max(last[1], end);
    else parts.push([start, end]);
  }
  return parts;
}

function joined(characters, parts, { gap, closing, ends }) {
  const sentenceEnds = new Set(ends.trim().split(" ").map(Number));
  const joint = (previous, start) => {
    if (sentenceEnds.has(previous) && characters.slice(previous, start).includes("\n")) return "\n";
    return previous === undefined || closing.includes(characters[start]) ? "" : gap;
  };
  return parts
    .map(([start, end], index) => joint(parts[index - 1]?.[1], start) + characters.slice(start, end).join(""))
    .join("");
}

function enhanceParts(form, count) {
  const field = form.elements.parts;
  const panel = form.querySelector(".source");
  const text = panel.querySelector(".prose");
  const summary = openResult(form);
  const characters = [...text.textContent];
  let parts = JSON.parse(field.value || "[]");

  const remove = (span) => change(parts.filter(([start]) => start !== span.start));
  const marking = new Marking(text, {
    markLabel: field.dataset.mark,
    onSelect: ({ start, end }) => change(merged([...parts, [start, end]])),
    onActivate: remove,
    onRemove: remove,
  });

  function show() {
    marking.draw(parts.map(([start, end]) => ({ start, end, label: field.dataset.remove })));
    summary.textContent = joined(characters, parts, field.dataset);
    count(length(summary.textContent));
  }

  function change(next) {
    parts = next;
    field.value = JSON.stringify(parts);
    show();
    field.dispatchEvent(new Event("input", { bubbles: true }));
  }

  // The box for copied parts serves a page without scripts.
  form.querySelector(".editor").remove();
  panel.removeAttribute("tabindex");
  delete panel.dataset.focus;
  text.dataset.focus = "";
  text.setAttribute("aria-labelledby", "source-label");
  show();
}

export function enhance(form) {
  (form.elements.parts ? enhanceParts : enhanceFree)(form, keepTally(form));
  saveByKey(form);
}
