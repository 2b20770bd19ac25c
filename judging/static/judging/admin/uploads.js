// Dropping files, refusing too many before they are sent, and noticing changes to a review.

const form = document.getElementById("upload");
const input = document.getElementById("files");
const zone = input.closest(".drop");

function show(id, isShown) {
  document.getElementById(id)?.toggleAttribute("hidden", !isShown);
}

/** Lists the chosen files, and gives whether they are within the limits. */
function reviewFiles() {
  const files = [...input.files];
  zone.querySelector(".chosen").replaceChildren(
    ...files.map(({ name }) =>
      Object.assign(document.createElement("li"), { className: "badge info", textContent: name }),
    ),
  );
  const isTooLarge = files.reduce((sum, { size }) => sum + size, 0) > Number(zone.dataset.maxBytes);
  const isTooMany = files.length > Number(zone.dataset.maxFiles);
  show("too-large", isTooLarge);
  show("too-many", isTooMany);
  return !isTooLarge && !isTooMany;
}

/** A drop anywhere on the page adds to the files already chosen. */
function takeDrop(event) {
  if (!event.dataTransfer.types.includes("Files")) return;
  event.preventDefault();
  zone.classList.remove("over");
  const items = [...event.dataTransfer.items].filter(({ kind }) => kind === "file");
  const dropped = items.filter((item) => !item.webkitGetAsEntry()?.isDirectory);
  show("is-folder", dropped.length < items.length);
  const files = [...input.files, ...dropped.map((item) => item.getAsFile())];
  const chosen = new DataTransfer();
  for (const file of new Map(files.map((each) => [each.name, each])).values()) {
    chosen.items.add(file);
  }
  input.files = chosen.files;
  input.dispatchEvent(new Event("change", { bubbles: true }));
  zone.scrollIntoView({ block: "nearest" });
}

document.addEventListener("drop", takeDrop);
document.addEventListener("dragover", (event) => {
  if (!event.dataTransfer.types.includes("Files")) return;
  event.preventDefault();
  zone.classList.add("over");
});
document.addEventListener("dragleave", (event) => {
  if (!event.relatedTarget) zone.classList.remove("over");
});
input.addEventListener("change", reviewFiles);

// What was checked is what gets imported, so after a change the next step is another check.
for (const type of ["input", "change"]) {
  form.addEventListener(type, () => {
    document.getElementById("confirm")?.setAttribute("disabled", "");
    document.getElementById("check")?.classList.add("primary");
    show("changed", true);
  });
}

form.addEventListener("submit", (event) => {
  if (!reviewFiles()) {
    event.preventDefault();
    zone.scrollIntoView({ block: "center" });
  } else if (input.files.length) {
    show("sending", true);
  }
});
// A wide table has more menus than the server takes in one request, and few of them change.
form.addEventListener("formdata", ({ formData }) => {
  for (const menu of form.querySelectorAll(".preview select")) {
    if (menu.selectedOptions[0].defaultSelected && !form.hasAttribute("data-unsaved")) {
      formData.delete(menu.name);
    }
  }
});
addEventListener("pageshow", () => show("sending", false));
