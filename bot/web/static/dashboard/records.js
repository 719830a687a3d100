// The recorded games, each of which opens in Explain.

import { byId, h, refill } from "../shared/dom.js";
import { capital, count, sentence, signed } from "../shared/format.js";
import { playerName } from "../shared/player.js";
import { causeOf, resultWord } from "./endings.js";
import { keep, place } from "./place.js";
import { dateText } from "./times.js";

const TYPING_MS = 250;
const WHEN = {
  day: "numeric",
  month: "short",
  year: "numeric",
  hour: "2-digit",
  minute: "2-digit",
};

/** Its key keeps the focus on the same game when a new one comes in above it. */
function record(game, isFrozen) {
  const { id, at, color, player, terms, result, status, rating_change: change, plies } = game;
  const href = `/explain?${new URLSearchParams({ game: id, color })}`;
  const length = plies && count(Math.ceil(plies / 2), "move");
  const ending = [`As ${capital(color)}`, length, causeOf(status)];
  const cells = [
    h(`b.result.${result}`, resultWord(result), change ? ` ${signed(change)}` : ""),
    playerName(player),
    h("span.terms.dim", terms),
    h("span.ending.dim", ending.filter(Boolean).join(", ")),
    h("span.aside.dim", dateText(at, WHEN)),
  ];
  const link = { href, title: "Open in Explain", onclick: () => keep({ opened: id }) };
  const row =
    plies && game.can_explain && !isFrozen ? h("a.record", link, cells) : h("div.record", cells);
  return h("li", { key: id }, row);
}

export class Records {
  #askGames;
  #found;
  #isFrozen = false;
  #returnTo = place.opened;

  constructor(askGames) {
    this.#askGames = askGames;
    const field = Object.assign(byId("opponent"), { value: place.opponent });
    let typing;
    field.oninput = () => {
      clearTimeout(typing);
      typing = setTimeout(() => this.ask({ opponent: field.value, since: null }), TYPING_MS);
    };
    byId("older").onclick = () => this.ask({ since: this.#found.older });
  }

  ask(changes = {}) {
    keep(changes);
    this.#askGames({ opponent: place.opponent, since: place.since });
  }

  show(found) {
    const [list, older] = ["records", "older"].map(byId);
    const { games = [], name, refusal } = found;
    const none = name ? `no opponent's name contains “${name}”` : "no game has been recorded yet";
    const rows = games.map((game) => record(game, this.#isFrozen));
    const [firstNew, wasOnOlder] = [list.children.length, document.activeElement === older];
    this.#found = found;
    refill(list, rows.length ? rows : h("li.empty", sentence(refusal ?? none)));
    older.hidden = !found.older || this.#isFrozen;
    if (wasOnOlder && older.hidden) focusRow(list.children[firstNew]);
    if (this.#returnTo && !refusal) {
      focusRow([...list.children].find((row) => row.key === this.#returnTo));
      this.#returnTo = null;
      keep({ opened: null });
    }
  }

  /** Once the bot has exited, no server is left to open a game or to find older ones. */
  freeze(isFrozen) {
    if (isFrozen === this.#isFrozen) return;
    this.#isFrozen = isFrozen;
    if (this.#found) this.show(this.#found);
  }
}

function focusRow(row) {
  row?.querySelector("a")?.focus();
}
