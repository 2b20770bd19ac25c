// Talking to the server. A request is repeated until Hantei itself replies, and an answer stays
// in the browser until then. Repeating is safe, because each answer carries its own id.

import { forgetTime } from "./clock.js";
import { settleDraft } from "./drafts.js";
import * as store from "./store.js";

const SLOW_MS = 600;
const TIMEOUT_MS = 20000;
const LONGEST_WAIT_MS = 5000;

const giveUp = document.getElementById("give-up");

export function report(state) {
  for (const message of document.querySelectorAll("[data-connection]")) {
    message.hidden = message.dataset.connection !== state;
  }
}

/** One try. Gives Hantei's reply, or else {status}, which is 0 where nobody answered. */
export async function attempt(body) {
  let status = 0;
  try {
    const response = await fetch(location.pathname, {
      method: "POST",
      body: new URLSearchParams(body),
      headers: { Accept: "application/json" },
      credentials: "same-origin",
      signal: AbortSignal.timeout(TIMEOUT_MS),
    });
    status = response.status;
    // Whether Hantei or a proxy says so, sending it again would never help.
    if (status === 413) return { outcome: "refused" };
    const reply = await response.json();
    if (typeof reply.html === "string") return reply;
  } catch {
    // A proxy's error page or a hotel's sign-in page ends here, whatever its status.
  }
  return { status };
}

/** Waits to try again, and says whether the judge has called it off instead. */
function waitOrReconnect(milliseconds) {
  return new Promise((resolve) => {
    const waiting = new AbortController();
    const done = (event) => {
      clearTimeout(timer);
      waiting.abort();
      resolve(event?.type === "click");
    };
    const timer = setTimeout(done, milliseconds);
    addEventListener("online", done, { signal: waiting.signal });
    giveUp.addEventListener("click", done, { signal: waiting.signal });
  });
}

/** Gives the reply. One with no `html` leaves the judge on their screen, with nothing taken. */
export async function send(body, trouble = "unreachable") {
  const slow = setTimeout(() => report("slow"), SLOW_MS);
  for (let wait = 250; ; wait = Math.min(2 * wait, LONGEST_WAIT_MS)) {
    const reply = await attempt(body);
    clearTimeout(slow);
    if (reply.outcome) {
      report(reply.outcome === "refused" && reply.html === undefined ? "refused" : null);
      return reply;
    }
    report(trouble);
    // A firewall that objects to something in the answer will object for ever.
    giveUp.hidden = reply.status < 400 || reply.status >= 500 || reply.status === 429;
    if (await waitOrReconnect(wait)) {
      report(null);
      return { outcome: "withdrawn" };
    }
  }
}

async function deliver(key) {
  const body = new URLSearchParams(store.read(key).body);
  const isAnswer = body.get("step") === "answer";
  const warn = (event) => store.survivesReload(key) || event.preventDefault();
  addEventListener("beforeunload", warn);
  const reply = await send(body, isAnswer ? "unsaved" : "unreachable");
  removeEventListener("beforeunload", warn);
  if (isAnswer) {
    const trial = `${body.get("assignment")}:${body.get("revision")}`;
    if (reply.outcome === "saved" || reply.outcome === "stale") forgetTime(trial);
    settleDraft(trial, reply.outcome);
  }
  // A study can reopen and a link can be reissued, so those answers wait for the next visit.
  if (reply.outcome !== "closed" && reply.outcome !== "unknown") store.remove(key);
  return reply;
}

/** Like `send`, but what is not delivered on this visit is sent on the next. */
export function sendSurely(id, body) {
  const key = `unsent:${id}`;
  store.write(key, { body: String(new URLSearchParams(body)), at: Date.now() });
  return deliver(key);
}

/** Sends what an earlier visit left unsent, oldest first. Gives the reply to show, if any. */
export async function sendLeftovers() {
  const age = (key) => store.read(key)?.at ?? 0;
  let shown = null;
  for (const key of store.keysStartingWith("unsent:").sort((a, b) => age(a) - age(b))) {
    const reply = store.read(key) && (await deliver(key));
    // One answer's success must not hide that another was not taken.
    if (reply?.html && (!shown || shown.outcome === "saved")) shown = reply;
  }
  return shown;
}
