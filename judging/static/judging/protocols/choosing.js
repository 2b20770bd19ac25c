// Key points and questions: one typed digit for each in turn. The server checks the answer again.

import { isHeldOrBounced, shortcutOf } from "../judge/keys.js";

const isOpen = (group) => !group.querySelector(":checked");

export function enhance(form) {
  const groups = [...form.querySelectorAll(".item")];
  const error = form.querySelector(".error");
  const save = form.querySelector(".actions .primary");
  // Where a digit goes. Null once all have been passed, so that a stray one changes nothing.
  let current = null;
  form.noValidate = true;

  function pointAt(group) {
    current = group ?? null;
    for (const each of groups) each.classList.toggle("current", each === current);
  }

  function moveTo(group) {
    pointAt(group);
    if (!group) return save.focus();
    // Not its first choice, whose focus ring would look like a suggestion.
    group.focus({ preventScroll: true });
    group.scrollIntoView({ block: "nearest" });
  }

  // The next that is open. One who is revising a full screen goes down it in order.
  function after(group, wasOpen) {
    const later = groups.slice(groups.indexOf(group) + 1);
    return wasOpen ? (later.find(isOpen) ?? groups.find(isOpen)) : later[0];
  }

  pointAt(groups.find(isOpen) ?? groups[0]);

  form.addEventListener("focusin", (event) => {
    const group = event.target.closest(".item");
    if (group) pointAt(group);
  });

  form.addEventListener("input", (event) => {
    event.target.closest(".item").removeAttribute("aria-invalid");
    if (!groups.some(isOpen)) error.textContent = "";
  });

  form.addEventListener("submit", (event) => {
    const open = groups.filter(isOpen);
    if (!open.length) return;
    event.preventDefault();
    for (const group of open) group.setAttribute("aria-invalid", "true");
    error.textContent = form.querySelector(".desk").dataset.missing;
    moveTo(open[0]);
  });

  form.closest("main").addEventListener("keydown", (event) => {
    // A paused screen is hidden, and takes no answer.
    if (form.hidden || event.ctrlKey || event.metaKey || event.altKey) return;
    if (event.key === "Enter" && !event.target.matches("button, summary")) {
      event.preventDefault();
      if (!event.repeat) form.requestSubmit(save);
    } else if (event.key === "Backspace") {
      moveTo(current ? groups[Math.max(0, groups.indexOf(current) - 1)] : groups.at(-1));
    } else {
      const group = current;
      const radio = group?.querySelector(`[data-shortcut="${shortcutOf(event)}"]`);
      if (!radio) return;
      event.preventDefault();
      if (isHeldOrBounced(event)) return;
      const wasOpen = isOpen(group);
      radio.click();
      moveTo(after(group, wasOpen));
    }
  });
}
