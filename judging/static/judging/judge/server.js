// Talking to the server. A request is repeated until Hantei itself replies, and an answer stays
// in the browser until then. Repeating is safe, because each answer carries its own id.

import * as store from "./store.js";

const SLOW_MS = 600;
const TIMEOUT_MS = 20000;
const LONGEST_WAIT_MS = 5000;

function report(state) {
  for (const message of document.querySelectorAll("[data-connection]")) {
    message.hidden = message.dataset.connection !== state;
  }
}

async function attempt(body) {
  const response = await fetch(location.pathname, {
    method: "POST",
    body: new URLSearchParams(body),
    headers: { Accept: "application/json" },
    credentials: "same-origin",
    signal: AbortSignal.timeout(TIMEOUT_MS),
  });
  // A proxy's error page or a hotel's sign-in page fails here, whatever its status.
  const reply = await response.json();
  if (typeof reply.html !== "string") throw new Error("The reply is not from Hantei.");
  return reply;
}

function waitOrReconnect(milliseconds) {
  return new Promise((resolve) => {
    const done = () => {
      clearTimeout(timer);
      removeEventListener("online", done);
      resolve();
    };
    const timer = setTimeout(done, milliseconds);
    addEventListener("online", done);
  });
}

export async function send(body, trouble = "unreachable") {
  const slow = setTimeout(() => report("slow"), SLOW_MS);
  for (let wait = 250; ; wait = Math.min(2 * wait, LONGEST_WAIT_MS)) {
    try {
      const reply = await attempt(body);
      report(null);
      return reply;
    } catch {
      report(trouble);
    } finally {
      clearTimeout(slow);
    }
    await waitOrReconnect(wait);
  }
}

async function deliver(key) {
  const warn = (event) => store.survivesReload(key) || event.preventDefault();
  addEventListener("beforeunload", warn);
  const reply = await send(store.read(key).body, "unsaved");
  removeEventListener("beforeunload", warn);
  // A study can reopen and a link can be reissued, so those answers wait for the next visit.
  if (reply.outcome !== "closed" && reply.outcome !== "unknown") store.remove(key);
  return reply;
}

export function sendAnswer(body) {
  const key = `unsent:${body.get("submission")}`;
  store.write(key, { body: body.toString(), at: Date.now() });
  return deliver(key);
}

/** Sends what an earlier visit left unsent, oldest first. Gives the last reply, if there was one. */
export async function sendLeftovers() {
  const age = (key) => store.read(key)?.at ?? 0;
  let reply = null;
  for (const key of store.keysStartingWith("unsent:").sort((a, b) => age(a) - age(b))) {
    if (store.read(key)) reply = await deliver(key);
  }
  return reply;
}
