// Grading and its follow-on studies, where one key saves an answer and brings the next text.

// Nobody reads a text this quickly, so such a press was meant for the text before.
const TOO_SOON_MS = 200;

function giveKey(button, key) {
  if (!button) return;
  button.dataset.key = key;
  button.setAttribute("aria-keyshortcuts", key.toUpperCase());
}

export function enhance(form) {
  const shownAt = performance.now();
  form.addEventListener("submit", (event) => {
    // Enter in the tick for "unsure" names no grade.
    const lacksGrade = form.querySelector(".choices") && !event.submitter?.name;
    if (lacksGrade || performance.now() - shownAt < TOO_SOON_MS) event.preventDefault();
  });
  giveKey(form.querySelector("[data-back]"), "z");
  if (form.querySelector(".review")) giveKey(form.querySelector(".actions .primary"), "n");
}
