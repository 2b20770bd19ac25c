// Runs the judge's page: swaps screens in place, and keeps the clock in step with what is visible.

import { Clock } from "./clock.js";
import { forgetDraft, keepDraft } from "./drafts.js";
import { isHeldOrBounced, shortcutOf } from "./keys.js";
import "./problems.js";
import { send, sendAnswer, sendLeftovers } from "./server.js";

// Nobody reads a text this quickly, so such a press was meant for the text before.
const TOO_SOON_MS = 200;
// After a wait this long the judge may have looked away, so the next text waits for them.
const LONG_WAIT_MS = 3000;

const screen = document.getElementById("screen");
const openDialog = () => document.querySelector("dialog[open]");

let protocol = {};
let trial = null;
let busy = true;

// Only a trial waits for its protocol's script. Without it the form still works, as the server
// checks every answer.
const protocolLoaded =
  screen.dataset.script && import(screen.dataset.script).then((module) => (protocol = module), () => {});

function isOnShow() {
  const tabHidden = document.hidden || document.visibilityState === "hidden";
  return !trial.paused && !tabHidden && !openDialog();
}

/** The text is visible exactly while the clock runs, but for the wait after an answer. */
function sync() {
  if (!trial) return;
  const current = trial;
  const wasHidden = current.form.hidden;
  if (current.timed) {
    current.form.hidden = !isOnShow();
    screen.querySelector("#paused").hidden = isOnShow();
    if (wasHidden !== current.form.hidden && !openDialog()) focusScreen();
  }
  if (busy || !isOnShow()) {
    current.clock.stop();
    setAnswerable(false);
    return;
  }
  // A frame's callbacks run as it is about to be painted.
  requestAnimationFrame(() => {
    if (trial !== current || busy || !isOnShow()) return;
    current.clock.start();
    clearTimeout(current.timer);
    current.timer = setTimeout(() => setAnswerable(true), TOO_SOON_MS);
  });
}

function setAnswerable(answerable) {
  clearTimeout(trial.timer);
  trial.answerable = answerable || !trial.timed;
  for (const button of trial.form.querySelectorAll("button")) {
    button.setAttribute("aria-disabled", !trial.answerable);
  }
}

function focusScreen() {
  const target = screen.querySelector("#paused:not([hidden]) button") ?? screen.querySelector("[data-focus]");
  (target ?? screen.querySelector("main")).focus({ preventScroll: true });
}

function enter({ paused = false } = {}) {
  const form = screen.querySelector("#answer");
  trial = null;
  busy = false;
  screen.removeAttribute("aria-busy");
  if (form) {
    const timed = "timed" in form.dataset;
    trial = { form, timed, paused: timed && paused, clock: new Clock(form.dataset.trial) };
    keepDraft(form);
    protocol.enhance?.(form);
    setAnswerable(false);
    sync();
  }
  scrollTo(0, 0);
  focusScreen();
  const automatic = screen.querySelector("form[data-automatic]");
  automatic?.requestSubmit(automatic.querySelector("button"));
}

async function submit(form, submitter) {
  const left = trial;
  const body = new URLSearchParams(new FormData(form));
  if (submitter?.name) body.append(submitter.name, submitter.value);
  busy = true;
  screen.setAttribute("aria-busy", "true");
  sync();

  const sentAt = performance.now();
  let reply;
  if (form === left?.form) {
    body.set("seconds", left.clock.seconds.toFixed(4));
    reply = await sendAnswer(body);
    if (reply.outcome === "saved" || reply.outcome === "stale") {
      left.clock.forget();
      forgetDraft(form.dataset.trial);
    }
  } else {
    reply = await send(body);
  }
  await protocolLoaded;
  screen.innerHTML = reply.html;
  enter({ paused: left?.paused || performance.now() - sentAt > LONG_WAIT_MS });
}

function setPaused(paused) {
  if (trial?.timed) trial.paused = paused;
  sync();
}

const commands = {
  pause: () => setPaused(!trial.paused),
  resume: () => setPaused(false),
};

screen.addEventListener("submit", (event) => {
  const stopped = event.defaultPrevented;
  event.preventDefault();
  if (stopped || busy || (event.target === trial?.form && !trial.answerable)) return;
  submit(event.target, event.submitter);
});

screen.addEventListener("click", (event) => {
  const button = event.target.closest("button");
  // The second click of a double click lands on the next screen. Only Back is clicked in bursts.
  if (button && event.detail > 1 && button.getAttribute("form") !== "move") {
    event.preventDefault();
  } else if (button?.dataset.opens) {
    document.getElementById(button.dataset.opens).showModal();
    sync();
  } else {
    commands[button?.dataset.command]?.();
  }
});

addEventListener("keydown", (event) => {
  if (openDialog()) return;
  if (event.key === "Enter" && event.repeat) event.preventDefault();
  const button = screen.querySelector(`[data-key="${shortcutOf(event)}"]`);
  if (!button) return;
  event.preventDefault();
  if (!isHeldOrBounced(event)) button.click();
});

document.addEventListener("visibilitychange", sync);
addEventListener("pagehide", () => trial?.clock.stop());
addEventListener("pageshow", sync);
for (const dialog of document.querySelectorAll("dialog")) {
  dialog.addEventListener("close", () => {
    sync();
    focusScreen();
  });
}

async function start() {
  screen.setAttribute("aria-busy", "true");
  // The buttons wait, visibly, until a press on them can be acted on.
  const buttons = [...screen.querySelectorAll("button")];
  for (const button of buttons) button.disabled = true;
  const reply = await sendLeftovers();
  if (reply || screen.querySelector("#answer")) await protocolLoaded;
  for (const button of buttons) button.disabled = false;
  if (reply) screen.innerHTML = reply.html;
  enter({ paused: reply !== null });
}

document.documentElement.classList.add("scripted");
start();
