// What changed between two texts, for reading: by words, or by characters where there are no spaces.

import { graphemes } from "../judge/offsets.js";

const IN_A_WORD = /^[\p{L}\p{N}]/u;
const UNSPACED = /^[\p{scx=Han}\p{scx=Hiragana}\p{scx=Katakana}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}]/u;
// Past this many insertions and deletions, typing would lag, so the rest is shown as rewritten.
const MOST_STEPS = 1500;

export function piecesOf(text) {
  const pieces = [];
  let inWord = false;
  for (const grapheme of graphemes(text)) {
    const continues = inWord;
    inWord = IN_A_WORD.test(grapheme) && !UNSPACED.test(grapheme);
    pieces.push(continues && inWord ? pieces.pop() + grapheme : grapheme);
  }
  return pieces;
}

/** The runs [oldStart, newStart, size] that both keep, by Myers' O(ND) algorithm. */
function keptRuns(before, after) {
  // For each diagonal, the path that gets furthest along it.
  const paths = new Map([[1, { x: 0, run: null }]]);
  let best = null;
  for (let steps = 0; steps <= MOST_STEPS; steps++) {
    for (let k = -steps; k <= steps; k += 2) {
      const inserting = paths.get(k + 1);
      const deleting = paths.get(k - 1);
      const inserts = inserting && !(deleting?.x >= inserting.x);
      const from = inserts ? inserting : deleting;
      const start = inserts ? from.x : from?.x + 1;
      if (!(start <= before.length && start - k <= after.length)) {
        paths.delete(k);
        continue;
      }
      let x = start;
      while (x < before.length && before[x] === after[x - k]) x++;
      const run = x > start ? { at: [start, start - k, x - start], earlier: from.run } : from.run;
      const path = { x, run, reach: 2 * x - k };
      paths.set(k, path);
      if (!(best?.reach >= path.reach)) best = path;
    }
    if (best.reach === before.length + after.length) break;
  }
  const runs = [];
  for (let run = best.run; run; run = run.earlier) runs.push(run.at);
  return runs.reverse();
}

/** Both lists of pieces in matching stretches of text: {kept}, or {removed, added}. */
export function changes(before, after) {
  const found = [];
  let [x, y] = [0, 0];
  const runs = [...keptRuns(before, after), [before.length, after.length, 0]];
  for (const [oldStart, newStart, size] of runs) {
    const removed = before.slice(x, oldStart).join("");
    const added = after.slice(y, newStart).join("");
    // A lone space between two changes would only break up a rewritten phrase.
    if ((removed || added) && found.at(-1)?.kept === " " && found.length > 1) {
      found.pop();
      found.at(-1).removed += ` ${removed}`;
      found.at(-1).added += ` ${added}`;
    } else if (removed || added) {
      found.push({ removed, added });
    }
    if (size) found.push({ kept: before.slice(oldStart, oldStart + size).join("") });
    [x, y] = [oldStart + size, newStart + size];
  }
  return found;
}
