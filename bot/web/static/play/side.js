// One player: the name, the clock, and the material that they are ahead.

import { Clock } from "../shared/clock.js";
import { h, refill } from "../shared/dom.js";
import { playerName } from "../shared/player.js";

export class Side {
  clock = new Clock();
  #name = h("div.who");
  #material = h("div.material.cg-wrap");
  parts = [this.#name, this.#material, this.clock.element];

  show(color, player, { surplus = {}, lead = 0 }) {
    const sign = color === "white" ? 1 : -1;
    const pieces = Object.entries(surplus).flatMap(([role, count]) =>
      Array.from({ length: Math.max(0, sign * count) }, () => h(`piece.${role}.black`)),
    );
    refill(this.#name, playerName(player));
    refill(this.#material, pieces, sign * lead > 0 && h("span", `+${sign * lead}`));
  }
}
