// A double click, a double tap and a held Enter key each act once, on every page.
// The second click is dropped whatever it lands on, since the first may have put another control
// there: Resume in the place of Pause, or a question in the place of its button.

// These step once for each click. On the board, the second click of a promotion picks the queen.
const REPEATING = "#back, #forward, .board";
const DOUBLE_TAP_MS = 350;
const DOUBLE_TAP_PX = 30;

let lastTap;
let isSecondTap = false;

function drop(event) {
  if (event.target.closest(REPEATING)) return;
  event.preventDefault();
  event.stopImmediatePropagation();
}

/** Not every browser counts taps in a click's `detail`, as all of them count a mouse's clicks. */
function notePress({ pointerType, timeStamp: at, screenX: x, screenY: y }) {
  const last = lastTap;
  lastTap = pointerType === "touch" ? { at, x, y } : undefined;
  const isSoon = Boolean(last && lastTap) && at - last.at < DOUBLE_TAP_MS;
  isSecondTap = isSoon && Math.hypot(x - last.x, y - last.y) < DOUBLE_TAP_PX;
}

function checkClick(event) {
  // A click by a key or by a script has a `detail` of 0.
  if (event.detail > 1 || (event.detail === 1 && isSecondTap)) drop(event);
}

function checkKey(event) {
  if (event.repeat && event.key === "Enter" && !event.target.matches("textarea")) drop(event);
}

addEventListener("pointerdown", notePress, { capture: true });
addEventListener("click", checkClick, { capture: true });
addEventListener("keydown", checkKey, { capture: true });
