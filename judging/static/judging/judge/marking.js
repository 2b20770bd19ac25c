// Lets a judge select spans of a text, and draws spans as marks. Its styles are in marking.css,
// which a protocol's stylesheet imports.
//
//   const marking = new Marking(form.querySelector(".prose"), {
//     markLabel: "Mark",                    // translated; the button that touch screens get
//     onSelect: ({ start, end }) => {},     // a span was selected
//     onActivate: (span, mark) => {},       // its mark was clicked, or Enter or Space pressed on it
//     onRemove: (span) => {},               // Delete or Backspace was pressed on its mark
//     onUndo: () => {},                     // the last change is to be taken back
//   });
//   marking.draw([{ start: 0, end: 4, className: "minor", label: "Minor error" }]);
//
// `onSelect` and `onActivate` give true where they changed something. A double or triple click is
// one gesture, so each of its clicks takes back such a change by the click before.
//
// Mouse: drag, double-click a word, or triple-click a paragraph.
// Touch: press and hold, move the handles, tap the button.
// Keyboard: Tab to the text; the arrows, Home and End move a caret, by words with Ctrl or Alt;
// Shift selects; Enter or Space marks; Escape lets go. Keys that it uses do not bubble.
//
// The element's text content must be exactly the text (see offsets.js). Give it a name with
// aria-labelledby.

import { isInMargin, selectFromMargin } from "./dragging.js";
import { isDrawn, offsetAt, positionAt, rangeOf, selectedSpan, slice, textNodes } from "./offsets.js";

const MOVES = {
  ArrowLeft: ["left", "character"],
  ArrowRight: ["right", "character"],
  ArrowUp: ["backward", "line"],
  ArrowDown: ["forward", "line"],
  Home: ["backward", "lineboundary"],
  End: ["forward", "lineboundary"],
};

// The touch button keeps clear of the selection's handles below it, and of the phone's menu above.
const BELOW_PX = 28;
const ABOVE_PX = 72;
const EDGE_PX = 8;

const create = (tag, className) => Object.assign(document.createElement(tag), { className });
const size = (span) => span.end - span.start;

export class Marking {
  #element;
  #options;
  #spanOfMark = new Map();
  #tools = create("div", "marking-tools");
  #caret = create("span", "marking-caret");
  #button = create("button", "marking-button");
  #caretOffset = 0;
  #pointer = null;
  #touched = null;
  #hasJustChanged = false;

  constructor(element, options) {
    this.#element = element;
    this.#options = options;
    element.classList.add("marking");
    element.tabIndex = 0;
    // Screen readers then pass the arrow keys on, and read out the selection.
    element.setAttribute("role", "application");
    Object.assign(this.#button, { type: "button", textContent: options.markLabel, hidden: true });
    this.#caret.hidden = true;
    this.#tools.append(this.#caret);
    element.after(this.#tools);
    // Outside the text's panel, which would cut it off.
    const page = element.closest("main");
    page.append(this.#button);

    page.addEventListener("pointerdown", (event) => {
      if (event.target !== this.#button) this.#pointer = event.pointerType;
    });
    page.addEventListener("mousedown", (event) => this.#startDrag(event));
    element.addEventListener("click", (event) => this.#click(event));
    element.addEventListener("keydown", (event) => this.#press(event));
    element.addEventListener("focus", () => element.matches(":focus-visible") && this.#showCaret());
    element.addEventListener("blur", () => (this.#caret.hidden = true));
    this.#button.addEventListener("mousedown", (event) => event.preventDefault());
    this.#button.addEventListener("click", () => this.#choose(this.#touched));
    const following = new AbortController();
    const follow = () => (element.isConnected ? this.#offerButton() : following.abort());
    for (const type of ["selectionchange", "scroll"]) {
      document.addEventListener(type, follow, { capture: true, signal: following.signal });
    }
  }

  get text() {
    return this.#element.textContent;
  }

  /**
   * Replaces the marks. A span is {start, end, className, label}, and is handed back as given.
   * Where spans overlap, the mark has every class, and stands for the shortest of them.
   * An empty span is drawn as an empty mark, with the class `point` too.
   */
  draw(spans) {
    const element = this.#element;
    const hadFocus = this.#spanOfMark.has(document.activeElement);
    for (const mark of this.#spanOfMark.keys()) mark.replaceWith(...mark.childNodes);
    this.#spanOfMark.clear();
    element.normalize();

    const shortestFirst = spans.toSorted((a, b) => size(a) - size(b));
    const cuts = [...new Set(spans.flatMap(({ start, end }) => [start, end]))].sort((a, b) => a - b);
    for (const { node, start, end } of textNodes(element).filter(isDrawn)) {
      const edges = [start, ...cuts.filter((cut) => start < cut && cut < end), end];
      const pieces = edges.slice(1).map((to, index) => {
        const from = edges[index];
        const piece = slice(node.data, { start: from - start, end: to - start });
        const covering = shortestFirst.filter((span) => span.start <= from && to <= span.end);
        return covering.length ? this.#createMark(piece, covering) : piece;
      });
      if (pieces.some((piece) => piece instanceof Node)) node.replaceWith(...pieces);
    }
    for (const span of spans.filter((each) => !size(each))) {
      const mark = this.#createMark("", [span]);
      const range = rangeOf(element, span);
      const around = range.startContainer.parentElement.closest("mark");
      mark.classList.add("point");
      if (!around) range.insertNode(mark);
      else if (range.startOffset) around.after(mark);
      else around.before(mark);
    }
    if (hadFocus) this.focus();
  }

  /** The elements that draw a span which was given to `draw`: one for each line or overlap. */
  marksOf(span) {
    return [...this.#spanOfMark].filter(([, each]) => each === span).map(([mark]) => mark);
  }

  /** Moves the focus to a span's mark or, with no span, to the text. */
  focus(span) {
    const [mark] = this.marksOf(span);
    (mark ?? this.#element).focus({ preventScroll: !mark });
  }

  #createMark(piece, covering) {
    const [span] = covering;
    const mark = create("mark", covering.map((each) => each.className ?? "").join(" ").trim());
    mark.textContent = piece;
    if (!this.marksOf(span).length) {
      mark.tabIndex = 0;
      mark.setAttribute("role", "button");
      if (span.label) mark.setAttribute("aria-label", `${slice(this.text, span)} (${span.label})`);
    }
    if (span.label) mark.title = span.label;
    this.#spanOfMark.set(mark, span);
    return mark;
  }

  #choose(span) {
    if (!span) return;
    getSelection().removeAllRanges();
    this.#button.hidden = true;
    this.#caretOffset = span.end;
    this.#hasJustChanged = this.#options.onSelect(span) === true;
  }

  #startDrag(down) {
    this.#caret.hidden = true;
    const takesBack = down.detail > 1 && this.#hasJustChanged;
    const byTouch = this.#pointer === "touch";
    this.#hasJustChanged = false;
    if (down.button !== 0) return;
    if (!byTouch && isInMargin(this.#element, down)) selectFromMargin(this.#element, down);
    else if (!this.#element.contains(down.target)) return;
    const finish = () => {
      const span = !byTouch && selectedSpan(this.#element);
      if (takesBack) this.#options.onUndo?.();
      if (!span) return;
      // The click that ends a drag must not activate a mark.
      this.#pointer = "dragged";
      this.#choose(span);
    };
    addEventListener("mouseup", finish, { once: true });
  }

  #click(event) {
    const span = this.#spanOfMark.get(event.target);
    const dragged = this.#pointer === "dragged" && event.detail > 0;
    if (span && !dragged && event.detail < 2) this.#activate(span);
  }

  #activate(span) {
    this.#caretOffset = span.end;
    this.#hasJustChanged = this.#options.onActivate?.(span, this.marksOf(span)[0]) === true;
  }

  #press(event) {
    // With an IME on, `key` can be "Process".
    const key = event.code === "Space" ? "Enter" : event.key === "Process" ? event.code : event.key;
    const focused = this.#spanOfMark.get(event.target);
    const selected = selectedSpan(this.#element);
    if (key in MOVES && !event.metaKey) {
      if (focused) this.#caretOffset = focused.start;
      this.#move(MOVES[key], event);
    } else if (key === "Enter" && !event.ctrlKey && !event.metaKey && (selected || focused)) {
      if (selected) this.#choose(selected);
      else if (!event.repeat) this.#activate(focused);
      if (document.activeElement === this.#element) this.#showCaret();
    } else if ((key === "Delete" || key === "Backspace") && focused && this.#options.onRemove) {
      this.#caretOffset = focused.start;
      this.#options.onRemove(focused);
    } else if (key === "Escape" && selected) {
      getSelection().removeAllRanges();
    } else {
      return;
    }
    event.preventDefault();
    event.stopPropagation();
  }

  #move([direction, unit], { shiftKey, ctrlKey, altKey }) {
    const element = this.#element;
    const selection = getSelection();
    if (document.activeElement !== element) {
      element.focus({ preventScroll: true });
      selection.removeAllRanges();
    }
    // Taking the focus leaves the browser's own caret on the element, not in its text.
    const inText = selection.focusNode instanceof Text && element.contains(selection.focusNode);
    const lost = !inText && selection.isCollapsed;
    if (lost || !element.contains(selection.anchorNode)) {
      selection.collapse(...positionAt(element, this.#caretOffset));
    }
    const byWord = unit === "character" && (ctrlKey || altKey);
    const before = [selection.anchorNode, selection.anchorOffset, selection.focusNode, selection.focusOffset];
    selection.modify(shiftKey ? "extend" : "move", direction, byWord ? "word" : unit);
    if (!selection.rangeCount) selection.setBaseAndExtent(...before);
    this.#caretOffset = offsetAt(element, selection.focusNode, selection.focusOffset);
    if (!element.contains(selection.focusNode) || !(selection.focusNode instanceof Text)) {
      selection[shiftKey ? "extend" : "collapse"](...positionAt(element, this.#caretOffset));
    }
    this.#pointer = null;
    this.#showCaret();
    this.#caret.scrollIntoView({ block: "nearest" });
  }

  #showCaret() {
    const range = rangeOf(this.#element, { start: this.#caretOffset, end: this.#caretOffset });
    const box = range.getClientRects()[0];
    this.#caret.hidden = !box;
    if (!box) return;
    const origin = this.#tools.getBoundingClientRect();
    Object.assign(this.#caret.style, {
      left: `${box.left - origin.left}px`,
      top: `${box.top - origin.top}px`,
      height: `${box.height}px`,
    });
  }

  /** Dragging the handles of a touch selection fires no event at its end, so a button ends it. */
  #offerButton() {
    const byTouch = this.#pointer === "touch" || this.#pointer === "pen";
    const span = byTouch && this.#element.contains(getSelection().anchorNode) && selectedSpan(this.#element);
    if (span) {
      this.#touched = span;
      const box = rangeOf(this.#element, span).getBoundingClientRect();
      this.#button.hidden = false;
      const { offsetTop, height } = visualViewport;
      const lowest = offsetTop + height - this.#button.offsetHeight - EDGE_PX;
      const top = box.bottom + BELOW_PX <= lowest ? box.bottom + BELOW_PX : box.top - ABOVE_PX - this.#button.offsetHeight;
      this.#button.style.top = `${Math.max(offsetTop + EDGE_PX, Math.min(top, lowest))}px`;
    } else {
      // On some phones a tap on the button clears the selection before it clicks.
      setTimeout(() => (this.#button.hidden ||= !selectedSpan(this.#element)), 300);
    }
  }
}
