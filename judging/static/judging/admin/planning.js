// Fetches the page again with its plan, which for a large campaign takes a while, and puts that in.

import { enhance } from "./main.js";

const [outline, heading, link] = ["outline", "planning", "whole"].map((id) => document.getElementById(id));

function showWaiting(isWaiting) {
  heading.hidden = !isWaiting;
  link.hidden = isWaiting;
}

async function fetchPlan() {
  const response = await fetch(link.href);
  // Signed out, or the study has gone.
  if (response.redirected || response.status === 404) return location.reload();
  if (!response.ok) throw new Error(response.statusText);
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  outline.replaceChildren(...page.getElementById("outline").childNodes);
  enhance(outline);
  // A draft that cannot work offers no preview, dry run or opening.
  const [old, fresh] = [document, page].map((root) => root.querySelector(".heading .buttons"));
  if (old.textContent !== fresh.textContent) old.replaceWith(fresh);
  const status = document.getElementById("planned");
  status.textContent = status.dataset.text;
  document.getElementById(location.hash.slice(1))?.scrollIntoView();
}

showWaiting(true);
fetchPlan().catch(() => {
  showWaiting(false);
  document.getElementById("unplanned").hidden = false;
});
