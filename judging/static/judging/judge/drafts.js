// A half-filled answer survives a reload, and a look at an earlier trial.

import * as store from "./store.js";

const isChoice = (field) => field.type === "radio" || field.type === "checkbox";
const fieldsOf = (form) =>
  [...form.querySelectorAll("input, textarea, select")].filter(
    (field) => field.name && (field.type !== "hidden" || "draft" in field.dataset),
  );

export function keepDraft(form) {
  const key = `draft:${form.dataset.trial}`;
  const draft = store.read(key);
  if (draft) {
    const saved = new URLSearchParams(draft);
    for (const field of fieldsOf(form)) {
      if (isChoice(field)) field.checked = saved.getAll(field.name).includes(field.value);
      else field.value = saved.get(field.name) ?? "";
    }
  }
  form.addEventListener("input", () => {
    const filled = fieldsOf(form).filter((field) => !isChoice(field) || field.checked);
    store.write(key, filled.map((field) => [field.name, field.value]));
  });
}

export function forgetDraft(trial) {
  store.remove(`draft:${trial}`);
}
