// One player: the name, the clock, the material that they are ahead, and a variant's counters.

import { Clock } from "../shared/clock.js";
import { Counters } from "../shared/counters.js";
import { h, refill } from "../shared/dom.js";
import { playerName } from "../shared/player.js";

export class Side {
  clock = new Clock();
  #name = h("div.who");
  #material = h("div.material.cg-wrap");
  #counters;

  constructor(onLift) {
    this.#counters = new Counters(onLift);
    this.parts = [this.#name, this.#material, this.clock.element, this.#counters.element];
  }

  show(color, player, step) {
    const { surplus = {}, lead = 0 } = step;
    this.#counters.show(color, step);
    const sign = color === "white" ? 1 : -1;
    const pieces = Object.entries(surplus).flatMap(([role, count]) =>
      Array.from({ length: Math.max(0, sign * count) }, () => h(`piece.${role}.black`)),
    );
    refill(this.#name, playerName(player));
    refill(this.#material, pieces, sign * lead > 0 && h("span", `+${sign * lead}`));
  }
}
