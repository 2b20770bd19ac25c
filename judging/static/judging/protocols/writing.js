// Writing: the live count of a free summary, or the marking of parts and the summary they make.

import { Marking } from "../judge/marking.js";
import { withinTurns } from "../judge/offsets.js";
import { attempt } from "../judge/server.js";
import { UndoableList } from "../judge/undo.js";
import { keepTally, length, openResult, saveByKey } from "./desk.js";

const COUNT_AFTER_MS = 300;
const COUNT_AGAIN_MS = 3000;

/** Only the server knows where a sentence ends, so it is asked whenever the typing rests. */
function sentenceCounter(form, count) {
  const { text: area, assignment } = form.elements;
  let timer;

  async function ask() {
    const text = area.value;
    const { size, status } = await attempt({ step: "measure", assignment: assignment.value, text });
    if (!area.isConnected || area.value !== text) return;
    if (status !== undefined) timer = setTimeout(ask, COUNT_AGAIN_MS);
    else if (Number.isInteger(size)) count(size);
  }

  return () => {
    clearTimeout(timer);
    count(area.value.trim() ? null : 0);
    if (area.value.trim()) timer = setTimeout(ask, COUNT_AFTER_MS);
  };
}

function enhanceFree(form, count) {
  const area = form.elements.text;
  const update =
    "sentences" in form.querySelector(".desk").dataset
      ? sentenceCounter(form, count)
      : (event) => count(length(area.value), { composing: event?.isComposing });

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
  const kept = new UndoableList(field, show);

  const remove = (span) => change(kept.items.filter(([start]) => start !== span.start));
  const marking = new Marking(text, {
    markLabel: field.dataset.mark,
    onSelect: (span) => change(merged([...kept.items, ...withinTurns(text, span).map(({ start, end }) => [start, end])])),
    onActivate: remove,
    onRemove: remove,
    onUndo: () => kept.undo(),
  });

  function show() {
    const parts = kept.items;
    marking.draw(parts.map(([start, end]) => ({ start, end, label: field.dataset.remove })));
    summary.textContent = joined(characters, parts, field.dataset);
    count(length(summary.textContent));
  }

  function change(parts) {
    const changed = kept.set(parts);
    show();
    return changed;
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
