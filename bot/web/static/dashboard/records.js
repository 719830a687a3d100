// The recorded games, each of which opens in Explain.

import { byId, h, refill } from "../shared/dom.js";
import { capital, count, signed } from "../shared/format.js";
import { toast } from "../shared/notices.js";
import { playerName } from "../shared/player.js";
import { dateText } from "./times.js";

const RESULTS = { win: "Won", loss: "Lost", draw: "Drawn" };
const ENDINGS = {
  mate: "checkmate",
  resign: "resignation",
  outoftime: "on time",
  timeout: "abandoned",
  stalemate: "stalemate",
};
const WHEN = {
  day: "numeric",
  month: "short",
  year: "numeric",
  hour: "2-digit",
  minute: "2-digit",
};

function record({ id, at, color, player, terms, result, status, rating_change: change, plies }) {
  const href = `/explain?${new URLSearchParams({ game: id, color })}`;
  const ending = [count(Math.ceil(plies / 2), "move"), ENDINGS[status]].filter(Boolean).join(", ");
  const cells = [
    h(`b.result.${result}`, RESULTS[result] ?? capital(result), change ? ` ${signed(change)}` : ""),
    playerName(player),
    h("span.terms.dim", terms),
    h("span.ending.dim", `${capital(color)}, ${ending}`),
    h("span.aside.dim", dateText(at, WHEN)),
  ];
  return h(
    "li",
    plies ? h("a.record", { href, title: "Open in Explain" }, cells) : h("div.record", cells),
  );
}

/** Returns the function to call when there is a new record. */
export function records(askGames) {
  const [list, older, opponent] = ["records", "older", "opponent"].map(byId);
  let games = [];
  let isPaged = false;
  const load = (before) =>
    askGames({ opponent: opponent.value, before }).then((found) => {
      isPaged = Boolean(before);
      games = [...(isPaged ? games.filter((game) => game.at >= before) : []), ...found.games];
      const none = opponent.value ? "No game against that name." : "No game has been recorded yet.";
      refill(list, games.length ? games.map(record) : h("li.empty", none));
      older.hidden = !found.more;
    }, toast);

  let typing;
  opponent.oninput = () => {
    clearTimeout(typing);
    typing = setTimeout(() => load(null), 250);
  };
  older.onclick = () => load(games.at(-1).at);
  // Someone who has gone back through the games keeps their place.
  return () => isPaged || load(null);
}
