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
    if (event.submitter?.hidden || performance.now() - shownAt < TOO_SOON_MS) event.preventDefault();
  });
  giveKey(form.querySelector('.moves [name="position"]:not([value=""])'), "z");
  if (form.querySelector(".review")) giveKey(form.querySelector(".actions .primary"), "n");
}
