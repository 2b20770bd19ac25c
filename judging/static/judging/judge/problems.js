// The dialog in which a judge reports a problem with the trial on screen. What is typed and not
// sent stays with that trial.

import { sendSurely } from "./server.js";
import * as store from "./store.js";

const dialog = document.getElementById("problem");
const form = dialog.querySelector("form");
const area = form.elements.problem;

let assignment = null;

function showOutcome(outcome) {
  for (const message of form.querySelectorAll("[data-outcome]")) {
    message.hidden = message.dataset.outcome !== outcome;
  }
}

function show(outcome) {
  area.value = store.read(`problem:${assignment}`) ?? "";
  showOutcome(outcome);
}

export function openProblemReport(about) {
  assignment = about;
  show(null);
  dialog.showModal();
}

area.addEventListener("input", () => store.write(`problem:${assignment}`, area.value));

form.addEventListener("submit", async (event) => {
  if (event.submitter.value !== "send") return;
  event.preventDefault();
  const [about, problem] = [assignment, area.value];
  store.remove(`problem:${about}`);
  show("waiting");
  const { outcome } = await sendSurely(`problem-${Date.now()}`, { step: "problem", assignment: about, problem });
  if (outcome !== "reported" && !store.read(`problem:${about}`)) store.write(`problem:${about}`, problem);
  if (assignment === about) show(outcome === "reported" ? outcome : "refused");
});
