// What the pages share on which a judge makes a text. The server checks every answer again.

/** As the server counts: the code points of the NFC form, line breaks aside. */
export const length = (text) => [...text.normalize("NFC").replace(/[\r\n]/g, "")].length;

/** Shows the running count, and holds back an answer outside the limit. Gives its setter, which
 * takes null while the count is not known. The server then has the last word. */
export function keepTally(form, { exact = false } = {}) {
  const tally = form.querySelector(".tally");
  const standing = tally.querySelector(".standing");
  const error = form.querySelector(".error");
  const limit = Number(tally.dataset.limit);
  let fits = false;
  for (const part of tally.querySelectorAll("[hidden]")) part.hidden = false;

  form.addEventListener("input", () => (error.textContent = ""));
  form.addEventListener("submit", (event) => {
    if (fits) return;
    event.preventDefault();
    error.textContent = tally.querySelector(".demand").textContent;
  });

  // An IME's reading is longer than the word that it becomes, so it raises no alarm.
  return (used, { composing = false } = {}) => {
    tally.classList.toggle("counting", used === null);
    if (used === null) {
      fits = true;
      return;
    }
    const over = used > limit && !composing;
    fits = used <= limit && used >= (exact ? limit : 1);
    tally.querySelector("output").textContent = used;
    tally.querySelector("progress").value = used;
    tally.classList.toggle("met", exact && fits);
    tally.classList.toggle("over", over);
    standing.textContent = over ? standing.dataset.over : "";
  };
}

/** Reveals the panel that shows what the judge has made, and gives the element for its text. */
export function openResult(form) {
  form.querySelector(".result").hidden = false;
  return form.querySelector(".result .prose");
}

/** Ctrl+Enter saves, and so does Enter alone where nothing is typed. An IME keeps its Enter. */
export function saveByKey(form, { plain = false } = {}) {
  form.closest("main").addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || event.isComposing || event.keyCode === 229) return;
    if (!(event.ctrlKey || event.metaKey || (plain && !event.target.matches("button")))) return;
    event.preventDefault();
    if (!event.repeat && !form.hidden) form.requestSubmit(form.querySelector(".actions .primary"));
  });
}
