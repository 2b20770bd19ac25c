// Keeps a job's page, or the list of jobs, up to date by fetching it again. Only the parts marked
// data-live are replaced, so the keyboard keeps its place and a screen reader hears each stage once.

const INTERVAL_MS = 1000;
const TIMEOUT_MS = 20000;

const isOneJob = document.getElementById("job") !== null;

// This script runs on until the next page arrives, and going anywhere would cancel that page. The
// pause has an end, since a download or a stopped request leaves the organizer here after all.
const LEAVING_MS = 10000;
let pausedUntil = 0;
const isLeaving = () => performance.now() < pausedUntil;
addEventListener("beforeunload", () => (pausedUntil = performance.now() + LEAVING_MS));
addEventListener("pageshow", () => (pausedUntil = 0));

/** Gives nothing if the job has gone, or the organizer has been signed out. */
async function fetchPage() {
  const response = await fetch(location.href, { signal: AbortSignal.timeout(TIMEOUT_MS) });
  if (response.redirected || response.status === 404) return null;
  if (!response.ok) throw new Error(response.statusText);
  return new DOMParser().parseFromString(await response.text(), "text/html");
}

function copyLiveParts(fresh) {
  for (const part of document.querySelectorAll("[data-live]")) {
    const update = fresh.getElementById(part.id);
    if (update && update.innerHTML !== part.innerHTML) part.replaceChildren(...update.childNodes);
    if (!update?.hasAttribute("data-live")) part.removeAttribute("data-live");
  }
  if (!fresh.getElementById("cancel")) document.getElementById("cancel")?.remove();
}

function showOffline(isOffline) {
  document.getElementById("offline")?.toggleAttribute("hidden", !isOffline);
}

async function watch() {
  while (document.querySelector("[data-live]")) {
    await new Promise((resolve) => setTimeout(resolve, INTERVAL_MS));
    if (document.hidden) continue;
    let fresh;
    try {
      fresh = await fetchPage();
    } catch {
      showOffline(!isLeaving());
      continue;
    }
    showOffline(false);
    if (!fresh || (isOneJob && !fresh.querySelector("[data-live]"))) {
      if (isLeaving()) continue;
      const onward = fresh?.querySelector("a[data-automatic]");
      return onward ? location.replace(onward.getAttribute("href")) : location.reload();
    }
    copyLiveParts(fresh);
  }
}

watch();
