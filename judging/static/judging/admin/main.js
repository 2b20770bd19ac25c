// What every admin page does with JavaScript. Each page also works without it.

/** Shows times in the reader's own zone, and lets the keyboard scroll a table that overflows. */
export function enhance(root) {
  const format = new Intl.DateTimeFormat(document.documentElement.lang, {
    dateStyle: "medium",
    timeStyle: "short",
  });
  for (const time of root.querySelectorAll("time[datetime]")) {
    time.textContent = format.format(new Date(time.dateTime));
  }
  for (const table of root.querySelectorAll(".table")) overflow.observe(table);
}

const overflow = new ResizeObserver((entries) => {
  for (const { target } of entries) {
    if (target.scrollWidth > target.clientWidth) target.tabIndex = 0;
    else target.removeAttribute("tabindex");
  }
});

function closeMenus(except) {
  for (const menu of document.querySelectorAll(".menu[open]")) {
    if (!menu.contains(except)) menu.open = false;
  }
}

document.addEventListener("click", (event) => closeMenus(event.target));
document.addEventListener("focusin", (event) => closeMenus(event.target));
document.addEventListener("keydown", (event) => {
  if (event.key !== "Escape") return;
  event.target.closest(".menu[open]")?.querySelector("summary").focus();
  closeMenus(null);
});

// A tunnel would refuse a large file with a page of its own, and only after a long wait.
document.addEventListener("change", ({ target }) => {
  const notice = target.type === "file" && target.form?.querySelector(".too-large");
  if (!notice) return;
  target.after(notice);
  notice.hidden = !(target.files[0]?.size > Number(notice.dataset.maxBytes));
  target.setCustomValidity(notice.hidden ? "" : notice.textContent);
});

// Opening a study freezes what is stored, so a consent form that was only typed would be lost.
const guarded = document.querySelector("form[data-guarded]");
if (guarded) {
  const switcher = document.querySelector("form.languages");
  // In reply to a form, even the values that the page came with are not stored yet.
  let isUnsaved = switcher.hasAttribute("data-reply");
  guarded.addEventListener("input", () => (isUnsaved = true));
  document.addEventListener("submit", ({ target, defaultPrevented }) => {
    if (!defaultPrevented && [guarded, switcher].includes(target)) isUnsaved = false;
  });
  addEventListener("beforeunload", (event) => isUnsaved && event.preventDefault());
}

enhance(document);
