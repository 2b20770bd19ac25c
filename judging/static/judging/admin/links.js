// Copying and printing judges' links.

const SHOWN_MS = 2000;

async function copy(text) {
  // The clipboard API is missing on a plain http address, which is how a lab is usually served.
  if (navigator.clipboard) return navigator.clipboard.writeText(text);
  const fill = (event) => {
    event.clipboardData.setData("text/plain", text);
    event.preventDefault();
  };
  document.addEventListener("copy", fill);
  const copied = document.execCommand("copy");
  document.removeEventListener("copy", fill);
  if (!copied) throw new Error("The browser refused to copy.");
}

function textFor(button) {
  if (button.dataset.copy === "one") return button.previousElementSibling.value;
  const fields = [...document.querySelectorAll(".link input")];
  return fields.map((field) => `${field.dataset.judge}\t${field.value}\n`).join("");
}

for (const button of document.querySelectorAll("[data-copy]")) {
  const label = button.textContent;
  button.hidden = false;
  button.setAttribute("aria-live", "polite");
  button.addEventListener("click", async () => {
    try {
      await copy(textFor(button));
    } catch {
      return button.previousElementSibling?.select();
    }
    button.textContent = button.dataset.done;
    setTimeout(() => (button.textContent = label), SHOWN_MS);
  });
}

for (const field of document.querySelectorAll(".link input")) {
  field.addEventListener("focus", () => field.select());
}

for (const button of document.querySelectorAll("[data-print]")) {
  button.hidden = false;
  button.addEventListener("click", () => print());
}
