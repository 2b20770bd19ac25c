// Offsets count code points of the stored text, end exclusive; the DOM counts UTF-16 units.
// `element` is one whose text content is exactly the stored text, as the tag `prose` makes it.
// It may hold any markup, so long as that adds no text.

const segmenter = Intl.Segmenter && new Intl.Segmenter(undefined, { granularity: "grapheme" });

export const countCodePoints = (text) => [...text].length;
export const slice = (text, { start, end }) => [...text].slice(start, end).join("");

/** What a reader sees as single characters: a letter with its marks, an emoji sequence, a flag. */
export function graphemes(text) {
  return segmenter ? Array.from(segmenter.segment(text), (part) => part.segment) : [...text];
}

/** The span, widened so that it cuts no grapheme cluster. An empty span stays empty. */
export function snap(text, { start, end }) {
  const snapped = { start: 0, end: 0 };
  for (const grapheme of graphemes(text)) {
    if (snapped.end >= end) break;
    snapped.end += countCodePoints(grapheme);
    if (snapped.end <= start) snapped.start = snapped.end;
  }
  return start === end ? { start: snapped.start, end: snapped.start } : snapped;
}

/** The span without the white space at its ends, or null where it holds nothing else. */
export function trim(text, span) {
  const parts = graphemes(slice(text, span));
  const first = parts.findIndex((part) => part.trim());
  if (first < 0) return null;
  const last = parts.findLastIndex((part) => part.trim());
  return {
    start: span.start + countCodePoints(parts.slice(0, first).join("")),
    end: span.end - countCodePoints(parts.slice(last + 1).join("")),
  };
}

/** The element's text nodes in order, each as {node, start, end}. */
export function textNodes(element) {
  const walker = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
  const found = [];
  for (let start = 0; walker.nextNode(); start = found.at(-1).end) {
    const node = walker.currentNode;
    found.push({ node, start, end: start + countCodePoints(node.data) });
  }
  return found;
}

/** The line feed between two paragraphs is part of the text, but is not drawn. */
export const isDrawn = ({ node }) => node.data !== "" && node.data !== "\n";

/** The offset of a DOM position. One outside the element counts as its nearer end. */
export function offsetAt(element, node, index) {
  const before = document.createRange();
  before.selectNodeContents(element);
  const side = before.comparePoint(node, index);
  if (side < 0) return 0;
  if (side === 0) before.setEnd(node, index);
  return countCodePoints(before.toString());
}

/** The DOM position [node, index] of an offset. Between two nodes, `side` picks one. */
export function positionAt(element, offset, side = "after") {
  const all = textNodes(element);
  const touching = all.filter(({ start, end }) => start <= offset && offset <= end);
  if (side === "after") touching.reverse();
  const found = touching.find(isDrawn) ?? touching[0] ?? all.at(-1);
  if (!found) return [element, 0];
  return [found.node, slice(found.node.data, { start: 0, end: offset - found.start }).length];
}

export function rangeOf(element, { start, end }) {
  const range = document.createRange();
  range.setStart(...positionAt(element, start));
  if (end > start) range.setEnd(...positionAt(element, end, "before"));
  else range.collapse(true);
  return range;
}

/** The part of a DOM range that lies in the element, in whole grapheme clusters. */
export function spanOf(element, range) {
  const start = offsetAt(element, range.startContainer, range.startOffset);
  const end = offsetAt(element, range.endContainer, range.endOffset);
  // A range that starts inside a surrogate pair starts with that character.
  const splitsPair = /^[\udc00-\udfff]/.test(range.toString()) && start > 0;
  return snap(element.textContent, { start: splitsPair ? start - 1 : start, end });
}

/** What is selected in the element, without white space at its ends; null if nothing is. */
export function selectedSpan(element) {
  const selection = getSelection();
  if (!selection.rangeCount || selection.isCollapsed) return null;
  return trim(element.textContent, spanOf(element, selection.getRangeAt(0)));
}

/** A piece of the span for each turn of a conversation, without the hidden lines between them. */
export function withinTurns(element, span) {
  const hidden = textNodes(element).filter(({ node }) => node.parentElement.closest(".said > [hidden]"));
  if (!hidden.length) return [span];
  return hidden
    .map(({ end }, index) => ({ start: Math.max(span.start, end), end: Math.min(span.end, hidden[index + 1]?.start ?? span.end) }))
    .filter(({ start, end }) => start < end)
    .map((piece) => trim(element.textContent, piece))
    .filter(Boolean);
}
