// The dialog for a new game. It remembers the last choices.

import { byId, fill, h } from "../shared/dom.js";
import { tell } from "../shared/notices.js";
import { replaceOnPaste } from "../shared/paste.js";

const MINUTES = [0.5, 1, 2, 3, 4, 5, 7, 10, 15, 20, 25, 30, 45, 60, 90, 120, 180];
const INCREMENTS = [0, 1, 2, 3, 5, 10, 15, 20, 30, 45, 60];
const LEVELS = [1, 2, 3, 4, 5, 6, 7, 8, 9, 10];
const USUAL = { minutes: MINUTES.indexOf(5), increment: INCREMENTS.indexOf(3), level: 4 };

export const minutesText = (minutes) => (minutes === 0.5 ? "½" : String(minutes));

/** Returns the dialog. `start` takes the server's `NewGame`. */
export function setup(start) {
  const dialog = byId("setup");
  const form = dialog.querySelector("form");
  const fields = form.elements;
  const level = (value) =>
    h("label", h("input", { type: "radio", name: "level", value }), h("span", value));
  fill(byId("levels"), LEVELS.map(level));
  fields.minutes.max = MINUTES.length - 1;
  fields.increment.max = INCREMENTS.length - 1;
  const remembered = { ...USUAL, ...JSON.parse(localStorage.setup1 ?? "{}") };
  for (const [name, value] of Object.entries(remembered)) fields[name].value = value;

  const minutes = () => MINUTES[fields.minutes.value];
  const increment = () => INCREMENTS[fields.increment.value];
  const reflect = () => {
    byId("position").hidden = fields.variant.value !== "fromPosition";
    byId("time").hidden = fields.clock.value !== "timed";
    byId("minutes").textContent = fields.minutes.ariaValueText = minutesText(minutes());
    byId("increment").textContent = fields.increment.ariaValueText = increment();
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
      level: Number(fields.level.value),
      limit_s: byId("time").hidden ? null : minutes() * 60,
      increment_s: increment(),
      variant: fields.variant.value,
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
