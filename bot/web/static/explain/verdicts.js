// One verdict, and under it the two evaluations side by side.

import { byId, h, refill } from "../shared/dom.js";
import { pawns } from "../shared/format.js";

/** By the surest source that there is. */
function verdict({ game_over: gameOver, tables, network, verdict: byRows }, opinion) {
  const by = (source, words) => h("p", `${source}, `, h("b", `${words}.`));
  if (gameOver) return h("p.warning", h("b", `This is ${gameOver},`), " which no row knows.");
  if (tables && !opinion?.mate_in) return by("By the endgame tables", tables);
  if (opinion?.disagrees) {
    return h("p.warning", "The search sees what the rows cannot: ", h("b", `${opinion.verdict}.`));
  }
  if (opinion) return by("By the search", opinion.verdict);
  if (network.is_known_ending) return by("By what is known of this ending", network.verdict);
  return by("By the rows alone", byRows);
}

/** `opinion` is the search's, once it has one. */
export function showVerdict(explanation, opinion) {
  refill(byId("verdict"), verdict(explanation, opinion));
}

function card(name, score, isPlayedBy) {
  return h(
    `div.card.${isPlayedBy ? "played" : ""}`,
    h("p", name, isPlayedBy && h("span.badge", "The bot plays by this")),
    h("strong", score),
  );
}

function comparison({ gap, is_replaced: isReplaced }, tables) {
  if (tables) return "The bot plays by its endgame tables here.";
  if (isReplaced) return "The bot does not ask the network in this ending.";
  if (!gap) return "The network agrees with the rows.";
  const size = (Math.abs(gap) / 100).toFixed(2);
  return `The network gives ${gap > 0 ? "White" : "Black"} ${size} more than the rows.`;
}

export function showEvaluations({ total, network, tables, plays_by: playsBy }) {
  const isByNetwork = playsBy === "network" && !network.is_replaced;
  refill(
    byId("cards"),
    card("Rows", pawns(total), !tables && !isByNetwork),
    card("Network", network.is_replaced ? "–" : pawns(network.score), !tables && isByNetwork),
  );
  refill(byId("comparison"), comparison(network, tables));
}
