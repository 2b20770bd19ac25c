// The dialog in which a judge reports a problem with the trial on screen.

import { send } from "./server.js";

const dialog = document.getElementById("problem");
const form = dialog.querySelector("form");

function showOutcome(outcome) {
  for (const message of form.querySelectorAll("[data-outcome]")) {
    message.hidden = message.dataset.outcome !== outcome;
  }
}

form.addEventListener("submit", async (event) => {
  if (event.submitter.value !== "send") return;
  event.preventDefault();
  const { outcome } = await send({
    step: "problem",
    assignment: document.querySelector("#answer [name=assignment]")?.value,
    problem: form.elements.problem.value,
  });
  if (outcome === "reported") form.reset();
  showOutcome(outcome === "reported" ? outcome : "refused");
});

dialog.addEventListener("close", () => showOutcome(null));
