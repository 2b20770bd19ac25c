// Key points and questions: a click, or one typed digit, for each in turn.

import { Choice, enhanceBoard } from "./board.js";

export function enhance(form) {
  const choices = [...form.querySelectorAll(".item")].map((element) => new Choice(element));
  enhanceBoard(form, choices, { debounced: true });
}
