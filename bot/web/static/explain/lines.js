// The search's best lines, their arrows, and the gauge beside the board.

import { byId, h, refill } from "../shared/dom.js";
import { leaning, numbered, scoreText } from "../shared/format.js";

const STATES = {
  off: "The search is off",
  hidden: "Paused while you try",
  over: "The game is over",
  waiting: "Waiting: the bot's games need every core",
  displaced: "Another page has taken the search",
  failed: "The search has failed",
};

export class Lines {
  #board;
  #onPick;

  constructor(board, onPick) {
    this.#board = board;
    this.#onPick = onPick;
  }

  show({ state, depth, lines = [] }) {
    const progress = state === "searching" ? "…" : "";
    byId("depth").textContent =
      STATES[state] ?? `${depth ? `Depth ${depth}` : "Searching"}${progress}`;
    byId("score").textContent = lines.length ? scoreText(lines[0].score) : "";
    refill(
      byId("lines"),
      lines.map((line) => this.#line(line)),
    ).hidden = state === "off";
    this.#board.point(lines.map((line) => line.steps[0]));
    if (lines.length) this.lean(lines[0].score);
  }

  lean(score) {
    byId("gauge").style.setProperty("--white", ((1 + leaning(score)) / 2).toFixed(2));
  }

  #line({ score, steps }) {
    const move = (step, index) => {
      const onclick = () => this.#onPick(steps.slice(0, index + 1));
      return h("button", { onclick, tabindex: index ? -1 : 0 }, numbered(step, index === 0));
    };
    return h("li", h("b", scoreText(score)), steps.map(move));
  }
}
