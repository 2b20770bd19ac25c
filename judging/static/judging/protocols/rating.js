// Rating: each question is a row of buttons or a slider.

import { enhanceSliders } from "../judge/slider.js";
import { Choice, enhanceBoard } from "./board.js";

export function enhance(form) {
  const choices = [...form.querySelectorAll(".ranks")].map((element) => new Choice(element));
  enhanceBoard(form, [...choices, ...enhanceSliders(form)]);
  // A comment that came back from a draft must not be sent unseen.
  const comment = form.querySelector(".comment");
  if (comment?.querySelector("textarea").value) comment.open = true;
}
