// What a variant counts beside the board: a side's pocket, or the checks that it has given.

import { h, refill } from "./dom.js";
import { count } from "./format.js";

const WINNING_CHECKS = 3;

export class Counters {
  element = h("div.counters.cg-wrap");

  /** `onLift` gets a piece of the pocket, and the event that took it up. */
  constructor(onLift) {
    const lift = (event) => {
      const { role, color, number } = event.target.closest(".slot")?.dataset ?? {};
      if (!(number > 0) || event.button) return;
      // Otherwise a touch would scroll the page, and a mouse would select text.
      event.preventDefault();
      onLift({ role, color }, event);
    };
    for (const type of onLift ? ["mousedown", "touchstart"] : [])
      this.element.addEventListener(type, lift);
  }

  show(color, { pockets, checks }) {
    this.element.hidden = !pockets && !checks;
    refill(this.element, pockets && pocket(color, pockets[color]), checks && given(checks[color]));
  }
}

function pocket(color, numbers) {
  const slot = ([role, number]) => {
    const data = { "data-role": role, "data-color": color, "data-number": number };
    const label = { role: "img", "aria-label": `${count(number, `${color} ${role}`)} in hand` };
    return h("span.slot", { ...data, ...label }, h(`piece.${role}.${color}`));
  };
  return Object.entries(numbers).map(slot);
}

function given(number) {
  return h("span.checks", "Checks given ", h("b", number), ` of ${WINNING_CHECKS}`);
}
