// How the pages say that something went wrong, or make sure of a command.

import { byId } from "./dom.js";
import { sentence } from "./format.js";

const TOAST_MS = 4000;
const CONFIRM_MS = 4000;

export class Refusal extends Error {}
export class Offline extends Refusal {}

let toastTimer;

/** A handler for `catch`. The lost connection has its own notice, and a bug is not hidden. */
export function toast(error) {
  if (!(error instanceof Refusal)) throw error;
  if (error instanceof Offline) return;
  const element = Object.assign(byId("toast"), { textContent: sentence(error.message) });
  element.hidden = false;
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => element.toggleAttribute("hidden", true), TOAST_MS);
}

/** Takes away the refusal of a typed move, with its text, and the toast. */
export function clearRefusals() {
  const field = byId("move");
  if (field.ariaInvalid === "true") field.value = "";
  tell(field);
  byId("toast").hidden = true;
}

/** Fills the message that describes `field`: with a refusal, with remarks, or with nothing. */
export function tell(field, what = []) {
  const isRefusal = what instanceof Refusal;
  if (what instanceof Error && !isRefusal) throw what;
  const message = byId(field.getAttribute("aria-describedby"));
  message.textContent = (isRefusal ? [what.message] : what).map(sentence).join(" ");
  message.classList.toggle("refused", isRefusal);
  field.setAttribute("aria-invalid", isRefusal);
}

/** The first press turns the button's label into `question()`, if any, and the second acts. */
export function onConfirmed(button, question, act) {
  const label = button.querySelector("span");
  let asked;
  const withdraw = () => {
    if (!asked) return;
    clearTimeout(asked.timer);
    label.textContent = asked.label;
    button.classList.remove("confirming");
    asked = undefined;
  };
  // On "blur" the shorter label would move the next button away from under a click that has begun.
  for (const type of ["click", "keyup"]) {
    document.addEventListener(type, (event) => button.contains(event.target) || withdraw());
  }
  button.addEventListener("click", () => {
    if (asked || !question()) {
      withdraw();
      act();
      return;
    }
    asked = { label: label.textContent, timer: setTimeout(withdraw, CONFIRM_MS) };
    label.textContent = question();
    button.classList.add("confirming");
  });
}
