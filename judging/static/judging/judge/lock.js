// While a request is out, the screen can be read and scrolled, but not changed: the reply will
// replace it, and what was sent must be what it last showed.

const GESTURES = ["click", "keydown", "mousedown", "mouseup", "pointerdown", "pointermove", "pointerup"];

let unlock = null;

for (const type of GESTURES) {
  const stop = (event) => unlock && event.target.closest?.("main") && event.stopPropagation();
  addEventListener(type, stop, true);
}

export const isLocked = () => unlock !== null;

export function lockScreen(screen) {
  const fields = [...screen.querySelectorAll("main :is(input, select, textarea):enabled")];
  // A text can still be selected and copied.
  const bar = (field, barred) => (field[field.matches("textarea") ? "readOnly" : "disabled"] = barred);
  for (const field of fields) bar(field, true);
  screen.setAttribute("aria-busy", "true");
  unlock = () => {
    for (const field of fields) bar(field, false);
    screen.removeAttribute("aria-busy");
  };
}

export function unlockScreen() {
  unlock?.();
  unlock = null;
}
