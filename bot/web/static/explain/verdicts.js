// The two evaluations side by side, and what is to be said about them.

import { byId, h, refill } from "../shared/dom.js";
import { capital, pawns } from "../shared/format.js";

function verdict(name, score, words, isPlayedBy) {
  return h(
    `div.verdict.${isPlayedBy ? "played" : ""}`,
    h("p", name, isPlayedBy && h("span.badge", "The bot plays by this")),
    h("strong", pawns(score)),
    h("p.dim", capital(words)),
  );
}

function comparison({ gap, is_known_ending: isKnown }) {
  const who = isKnown ? "Endgame knowledge replaces the network, and" : "The network";
  if (!gap) return `${who} agrees with the rows.`;
  const size = (Math.abs(gap) / 100).toFixed(2);
  return `${who} gives ${gap > 0 ? "White" : "Black"} ${size} more than the rows.`;
}

export function showVerdicts(explanation) {
  const { total, network, plays_by: playsBy } = explanation;
  const source = network.is_known_ending ? "Known ending" : "Network";
  refill(
    byId("verdicts"),
    verdict("Rows", total, explanation.verdict, playsBy === "classical"),
    verdict(source, network.score, network.verdict, playsBy === "network"),
  );
}

function secondThought(gameOver, opinion) {
  if (gameOver)
    return h("p.warning", h("b", `This is ${gameOver},`), " which neither number knows.");
  if (!opinion?.disagrees) return h("p.dim", opinion && `By the search, ${opinion.verdict}.`);
  const opening = h("b", "The search sees what the rows cannot:");
  return h("p.warning", opening, ` ${opinion.verdict}.`);
}

/** `opinion` is the search's, once it has one. */
export function showRemarks({ network, game_over: gameOver }, opinion) {
  refill(byId("remarks"), h("p.dim", comparison(network)), secondThought(gameOver, opinion));
}
