// The dialog for a new game. It remembers the last choices.

import { byId } from "../shared/dom.js";
import { tell } from "../shared/notices.js";
import { replaceOnPaste } from "../shared/paste.js";

const MINUTES = [0.5, 1, 2, 3, 4, 5, 7, 10, 15, 20, 25, 30, 45, 60, 90, 120, 180];
const INCREMENTS = [0, 1, 2, 3, 5, 10, 15, 20, 30, 45, 60];
// Each word holds from its rating up to the next one.
const RATING_WORDS = [
  [600, "Beginner"],
  [900, "Novice"],
  [1200, "Casual player"],
  [1500, "Club player"],
  [1800, "Strong club player"],
  [2100, "Expert"],
];
const USUAL = { minutes: MINUTES.indexOf(5), increment: INCREMENTS.indexOf(3) };

export const minutesText = (minutes) => (minutes === 0.5 ? "½" : String(minutes));

const ratingText = (rating) =>
  `${rating} · ${RATING_WORDS.findLast(([from]) => from <= rating)[1]}`;

/** Returns the dialog. `start` takes the server's `NewGame`. */
export function setup(start) {
  const dialog = byId("setup");
  const form = dialog.querySelector("form");
  const fields = form.elements;
  fields.minutes.max = MINUTES.length - 1;
  fields.increment.max = INCREMENTS.length - 1;
  const remembered = { ...USUAL, ...JSON.parse(localStorage.setup1 ?? "{}") };
  for (const [name, value] of Object.entries(remembered)) {
    // An earlier release may have stored a field that the form no longer has.
    if (fields[name]) fields[name].value = value;
  }

  const minutes = () => MINUTES[fields.minutes.value];
  const increment = () => INCREMENTS[fields.increment.value];
  const reflect = () => {
    byId("position").hidden = fields.variant.value !== "fromPosition";
    byId("time").hidden = fields.clock.value !== "timed";
    byId("minutes").textContent = fields.minutes.ariaValueText = minutesText(minutes());
    byId("increment").textContent = fields.increment.ariaValueText = increment();
    // Only the usual rules have a model of people's moves, so the others have levels.
    const [isOther, isFull] = [fields.variant.value === "other", fields.opponent.value === "full"];
    byId("other").hidden = !isOther;
    byId("weaker").textContent = isOther ? "By level" : "Like a person";
    byId("rated").hidden = isFull || isOther;
    byId("levelled").hidden = isFull || !isOther;
    byId("level").textContent = fields.level.value;
    byId("odds").hidden = !isFull || fields.variant.value !== "standard";
    byId("rating").textContent = fields.rating.ariaValueText = ratingText(fields.rating.value);
    for (const field of [fields.fen, byId("start")]) tell(field);
  };
  reflect();
  form.oninput = dialog.onclose = reflect;
  replaceOnPaste(fields.fen);
  byId("cancel").onclick = () => dialog.close();

  form.onsubmit = (event) => {
    event.preventDefault();
    const hasFen = !byId("position").hidden;
    const newGame = {
      color: fields.color.value,
      rating: byId("rated").hidden ? null : Number(fields.rating.value),
      odds: (!byId("odds").hidden && fields.odds.value) || null,
      limit_s: byId("time").hidden ? null : minutes() * 60,
      increment_s: increment(),
      level: byId("levelled").hidden ? undefined : Number(fields.level.value),
      variant: byId("other").hidden ? fields.variant.value : fields.other.value,
      fen: hasFen ? fields.fen.value : "",
    };
    const accepted = () => {
      localStorage.setup1 = JSON.stringify(Object.fromEntries(new FormData(form)));
      dialog.close();
    };
    start(newGame).then(accepted, (error) => tell(hasFen ? fields.fen : byId("start"), error));
  };
  return dialog;
}
