// Keeps the dashboard current by fetching it again, without losing the reader's place.

import { enhance } from "./main.js";

const INTERVAL_MS = 10000;
const TIMEOUT_MS = 20000;

const live = document.getElementById("live");
const offline = document.getElementById("offline");
const control = document.getElementById("refreshing");

function replaceWith(fresh) {
  const stops = () => [...live.querySelectorAll("a, .table")];
  const same = (one) => stops().filter((other) => other.href === one.href);
  const focused = live.contains(document.activeElement) && document.activeElement;
  const place = focused && same(focused).indexOf(focused);
  const scrolled = live.querySelector(".table").scrollLeft;

  live.replaceChildren(...fresh.childNodes);
  enhance(live);
  live.querySelector(".table").scrollLeft = scrolled;
  if (!focused) return;
  const again = same(focused)[place] ?? same(focused)[0];
  if (again?.matches(".table")) again.tabIndex = 0;
  again?.focus({ preventScroll: true });
}

async function refresh() {
  const response = await fetch(location.href, { signal: AbortSignal.timeout(TIMEOUT_MS) });
  // Signed out, or no longer an organizer of this campaign.
  if (response.redirected || response.status === 404) return location.reload();
  if (!response.ok) throw new Error(response.statusText);
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  replaceWith(page.getElementById("live"));
  // Someone else may have closed the study, or a judge reported a problem.
  for (const selector of [".tabs", ".heading .row"]) {
    const [old, fresh] = [document, page].map((root) => root.querySelector(selector));
    if (old.innerHTML !== fresh.innerHTML) old.replaceWith(fresh);
  }
}

async function tick() {
  if (!document.hidden && control.control.checked) {
    offline.hidden = await refresh().then(
      () => true,
      () => false,
    );
  }
  setTimeout(tick, INTERVAL_MS);
}

control.hidden = false;
setTimeout(tick, INTERVAL_MS);
