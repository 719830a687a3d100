// A small board for each game that is running or has just ended, with the bot at the bottom.

import { Board } from "../shared/board.js";
import { Clock } from "../shared/clock.js";
import { Counters } from "../shared/counters.js";
import { byId, h, refill } from "../shared/dom.js";
import { opposite, scoreText, turnOf } from "../shared/format.js";
import { playerName } from "../shared/player.js";
import { causeOf, resultWord } from "./endings.js";

function remarkOn({ ending, connected, score, depth }) {
  if (ending) {
    return h(`b.${ending.result}`, `${resultWord(ending.result)} ${causeOf(ending.status)}`.trim());
  }
  if (!connected) return h("span.loss", "The game's stream is down");
  if (!score) return h("span.dim", "No score for this position");
  return [
    h("b", scoreText(score)),
    h("span.dim", ` for the bot${depth ? `, depth ${depth}` : ""}`),
  ];
}

class LiveGame {
  #clocks = { ours: new Clock(), theirs: new Clock() };
  #counters = { ours: new Counters(), theirs: new Counters() };
  #thought = h("span.thought");
  #means = h("span.dim");
  #explain = h("a", { href: "/explain" }, "Explain");
  #board;
  #fen;

  constructor({ id, color, bot, opponent, terms, variant }, site) {
    const board = h("div.board");
    const watch = h("a", { href: `${site}/${id}`, target: "_blank", rel: "noreferrer" }, "Watch");
    this.element = h(
      "article.game",
      h("p", playerName(opponent), this.#clocks.theirs.element),
      this.#counters.theirs.element,
      board,
      this.#counters.ours.element,
      h("p", playerName(bot), this.#clocks.ours.element),
      h("p", this.#thought, this.#explain),
      h("p", h("span.dim", terms), site.startsWith("https:") && watch),
      h("p", this.#means),
    );
    byId("games").append(this.element);
    this.#board = new Board(board);
    this.#board.orient(color);
    this.#board.setVariant(variant);
  }

  show(game) {
    const { step, color, clock_runs: runs, our_ms: ours, their_ms: theirs } = game;
    if (step.fen !== this.#fen) this.#board.show(step);
    this.#fen = step.fen;
    this.#counters.ours.show(color, step);
    this.#counters.theirs.show(opposite(color), step);
    this.#explain.search = new URLSearchParams({ fen: step.fen, color });
    this.#explain.hidden = !game.can_explain;
    refill(this.#means, [game.engine, ...game.rules].join(" · "));
    this.#clocks.ours.set(ours, runs && turnOf(step) === color);
    this.#clocks.theirs.set(theirs, runs && turnOf(step) !== color);
    refill(this.#thought, remarkOn(game));
    this.element.classList.toggle("over", Boolean(game.ending));
  }

  stop() {
    for (const clock of Object.values(this.#clocks)) clock.stop();
  }
}

const shown = new Map();

export function showGames(games, site) {
  for (const [id, view] of shown) {
    if (games.some((game) => game.id === id)) continue;
    view.stop();
    view.element.remove();
    shown.delete(id);
  }
  for (const game of games) {
    if (!shown.has(game.id)) shown.set(game.id, new LiveGame(game, site));
    shown.get(game.id).show(game);
  }
  byId("idle").hidden = games.some((game) => !game.ending);
}
