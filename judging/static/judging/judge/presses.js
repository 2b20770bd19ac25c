// Mouse and touch. One deliberate press does one thing.

// A second press this soon and this near is the rest of a double tap.
const DOUBLE_MS = 400;
const DOUBLE_PX = 32;
const LINE_PX = 40;

// The last press. `follows` says that it came where a button was pressed just before.
let last = {};
// The choice that was last pressed, until keys are used to move on from it.
let pressedChoice = null;

// A button may bring a new screen, a dialog or a scroll, and its double would land on whatever is
// then in its place. Only buttons with `data-repeats`, such as Back, are pressed in bursts.
function begin(event) {
  const { clientX: x, clientY: y, timeStamp: at } = event;
  const button = event.target.closest("button");
  const repeats = button?.matches("[data-repeats]");
  const follows = last.onButton && !(last.repeats && repeats) && Math.hypot(x - last.x, y - last.y) < DOUBLE_PX;
  const isEcho = follows && at - last.at < DOUBLE_MS;
  const byMouse = event.pointerType === "mouse";
  last = { x, y, at, follows, isEcho, byMouse, onButton: isEcho || button, repeats: repeats && !isEcho };
  pressedChoice = event.target.closest("label, .track, select") ?? pressedChoice;
  if (isEcho) event.stopImmediatePropagation();
}

function end(event) {
  // A key or a script clicks with no count.
  if (!event.detail) return;
  last.at = event.timeStamp;
  // The system says what a mouse's double click is. For a finger, not every browser does.
  if (!(last.byMouse ? last.follows && event.detail > 1 : last.isEcho)) return;
  event.preventDefault();
  event.stopImmediatePropagation();
}

addEventListener("pointerdown", begin, true);
addEventListener("mousedown", end, true);
addEventListener("click", end, true);

/** How long a tap would still be taken for the rest of a double tap. */
export function echoRemaining() {
  return last.onButton && !last.byMouse ? last.at + DOUBLE_MS - performance.now() : 0;
}

function scrollerOf(element) {
  const scrolls = element.scrollHeight > element.clientHeight && getComputedStyle(element).overflowY === "auto";
  return scrolls || !element.parentElement ? element : scrollerOf(element.parentElement);
}

// After a click on a choice, ↑ and ↓ mean to scroll. The browser would move the choice instead.
addEventListener(
  "keydown",
  (event) => {
    const step = { ArrowUp: -LINE_PX, ArrowDown: LINE_PX }[event.key];
    const isChosen = event.target.matches?.("[type=radio], [type=range], select") && event.target.value;
    const movesOn = ["Tab", "ArrowLeft", "ArrowRight"].includes(event.key);
    if (movesOn && !event.altKey && !event.ctrlKey && !event.metaKey) pressedChoice = null;
    if (!step || !isChosen || !pressedChoice?.contains(event.target)) return;
    event.preventDefault();
    scrollerOf(event.target).scrollBy(0, step);
  },
  true,
);
