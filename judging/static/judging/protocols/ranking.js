// Ranking: a rank serves one text, unless ties are allowed or the texts are the same.

import { Choice, enhanceBoard } from "./board.js";

function sharesARank(one, other) {
  const [own, theirs] = [one.element.dataset, other.element.dataset];
  return (
    one !== other &&
    one.isSet &&
    one.value === other.value &&
    own.criterion === theirs.criterion &&
    !own.twins.includes(theirs.letter)
  );
}

export function enhance(form) {
  const board = form.querySelector(".board");
  const choices = [...form.querySelectorAll(".ranks")].map((element) => new Choice(element));
  const repeated = () => choices.filter((one) => choices.some((other) => sharesARank(one, other)));
  const rules = "ties" in board.dataset ? {} : { conflicts: repeated, conflict: board.dataset.repeated };
  enhanceBoard(form, choices, rules);
}
