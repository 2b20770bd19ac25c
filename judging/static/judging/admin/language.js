// Switching the language draws the page anew. What was typed into its forms is carried over.

const KEY = "typed before switching language";

const switcher = document.querySelector("form.languages");
const page = switcher.elements.next.value;
const forms = [...document.querySelectorAll("main form")];

const isBox = ({ type }) => type === "checkbox" || type === "radio";

/** Hidden ones too: they say what the page first showed, which a save is checked against. */
function fieldsOf(form) {
  return [...form.querySelectorAll("input, select, textarea")].filter(
    ({ name, type }) => name !== "csrfmiddlewaretoken" && !["file", "password"].includes(type),
  );
}

function isEdited(field) {
  if (isBox(field)) return field.checked !== field.defaultChecked;
  if (!field.options) return field.value !== field.defaultValue;
  const usual = [...field.options].find((option) => option.defaultSelected) ?? field.options[0];
  return Boolean(usual) && field.value !== usual.value;
}

/** Gives whether all of it could be kept. A browser offers no way to put a chosen file back. */
function keep() {
  // In reply to a form, even the values that the page came with are not stored yet.
  const isReply = switcher.hasAttribute("data-reply");
  const typed = forms.map((form) => {
    const fields = fieldsOf(form);
    if (!isReply && !fields.some(isEdited)) return [];
    const sent = fields.filter((field) => !isBox(field) || field.checked);
    return sent.map(({ name, value }) => [name, value]);
  });
  try {
    sessionStorage.setItem(KEY, JSON.stringify({ page, isReply, typed }));
  } catch {
    if (typed.flat().length) return false;
  }
  return ![...document.querySelectorAll("main [type=file]")].some(({ value }) => value);
}

function fill(form, entries) {
  const values = Map.groupBy(entries, ([name]) => name);
  for (const field of fieldsOf(form)) {
    const given = values.get(field.name) ?? [];
    if (isBox(field)) field.checked = given.some(([, value]) => value === field.value);
    else if (given.length) field.value = given.shift()[1];
    if (isEdited(field)) field.closest("details")?.setAttribute("open", "");
  }
  if (fieldsOf(form).some(isEdited)) form.dispatchEvent(new Event("input", { bubbles: true }));
}

/** A reply may have rows that the stored page lacks. The server draws them, and stores nothing. */
function redraw(form, entries) {
  const token = form.elements.csrfmiddlewaretoken;
  const carrier = Object.assign(document.createElement("form"), { method: "post", hidden: true });
  for (const [name, value] of [...entries, [token.name, token.value], ["_redraw", ""]]) {
    carrier.append(Object.assign(document.createElement("input"), { type: "hidden", name, value }));
  }
  document.body.append(carrier);
  HTMLFormElement.prototype.submit.call(carrier);
}

switcher.addEventListener("submit", (event) => {
  if (keep() || confirm(switcher.dataset.loss)) return;
  event.preventDefault();
  sessionStorage.removeItem(KEY);
});

// By then the page's own scripts are listening.
addEventListener("DOMContentLoaded", () => {
  const kept = JSON.parse(sessionStorage.getItem(KEY));
  sessionStorage.removeItem(KEY);
  if (kept?.page !== page) return;
  for (const [place, form] of forms.entries()) {
    const entries = kept.typed[place] ?? [];
    if (kept.isReply && entries.some(([name]) => name === "seen")) return redraw(form, entries);
    if (entries.length) fill(form, entries);
  }
});
