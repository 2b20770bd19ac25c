// Ranking: typed ranks, and a check before the answer is sent. The server checks again.

import { shortcutOf } from "../judge/keys.js";

const chosen = (group) => group.querySelector(":checked")?.value;

function moveTo(group) {
  (group.querySelector(":checked") ?? group.querySelector("input")).focus();
}

function repeatsARank(group, groups) {
  return groups.some(
    (other) =>
      other !== group &&
      other.dataset.criterion === group.dataset.criterion &&
      chosen(group) &&
      chosen(other) === chosen(group) &&
      !group.dataset.twins.includes(other.dataset.letter),
  );
}

export function enhance(form) {
  const board = form.querySelector(".board");
  const error = form.querySelector(".error");
  const save = form.querySelector(".actions .primary");
  // Typing goes along one criterion, then along the next.
  const groups = [...form.querySelectorAll(".ranks")].sort(
    (a, b) => a.dataset.criterion - b.dataset.criterion,
  );
  form.noValidate = true;

  function check({ complete }) {
    const repeated = "ties" in board.dataset ? [] : groups.filter((g) => repeatsARank(g, groups));
    const missing = complete ? groups.filter((group) => !chosen(group)) : [];
    const faults = [...repeated, ...missing];
    for (const group of groups) group.setAttribute("aria-invalid", faults.includes(group));
    if (repeated.length) error.textContent = board.dataset.repeated;
    else error.textContent = missing.length ? board.dataset.missing : "";
    return faults;
  }

  if (!error.textContent) check({ complete: false });
  form.addEventListener("input", () => check({ complete: false }));

  form.addEventListener("submit", (event) => {
    const [fault] = check({ complete: true });
    if (!fault) return;
    event.preventDefault();
    moveTo(fault);
  });

  form.closest("main").addEventListener("keydown", (event) => {
    const focused = event.target.closest(".ranks");
    if (event.key === "Enter" && !event.target.matches("button")) {
      event.preventDefault();
      if (!event.repeat) form.requestSubmit(save);
    } else if (event.key === "Backspace") {
      moveTo(focused ? groups[Math.max(0, groups.indexOf(focused) - 1)] : groups.at(-1));
    } else if (!event.repeat && event.target !== save) {
      const group = focused ?? groups.find((each) => !chosen(each)) ?? groups[0];
      const radio = group.querySelector(`[data-shortcut="${shortcutOf(event)}"]`);
      if (!radio) return;
      event.preventDefault();
      radio.click();
      const next = groups[groups.indexOf(group) + 1];
      if (next) moveTo(next);
      else save.focus();
    }
  });
}
