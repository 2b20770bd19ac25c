// Shortcuts. One deliberate press does one thing.

// A worn switch, or a remote desktop's auto-repeat, presses again this soon after letting go.
const BOUNCE_MS = 40;
const released = new Map();

addEventListener("keyup", (event) => released.set(event.code, event.timeStamp), true);

export function isHeldOrBounced(event) {
  return event.repeat || event.timeStamp - (released.get(event.code) ?? -Infinity) < BOUNCE_MS;
}

/** The letter or digit pressed, unless it is typed into a field or comes with Ctrl or the like. */
export function shortcutOf(event) {
  return event.target.matches?.("textarea, select, [contenteditable], input[type=text]") ? null : plainKeyOf(event);
}

export function plainKeyOf(event) {
  return event.ctrlKey || event.metaKey || event.altKey ? null : keyOf(event);
}

/** The letter or digit pressed, also with an IME on or a keyboard that is not Latin. */
export function keyOf(event) {
  const typed = (event.key ?? "").normalize("NFKC").toLowerCase();
  if (/^[a-z0-9]$/.test(typed)) return typed;
  return /^(?:Key|Digit)(.)$/.exec(event.code)?.[1].toLowerCase() ?? null;
}
