// How the game stands, and the buttons and links that go with that.

import { byId, h, refill } from "../shared/dom.js";
import { resultText, sentence } from "../shared/format.js";
import { movesOf } from "../shared/tree.js";
import { minutesText } from "./setup.js";

const FEWEST_REVIEWED_STEPS = 5;

function status({ game, problem, is_waiting: isWaiting, isLost }) {
  if (isLost && !game?.ending) return "No connection";
  if (problem) return sentence(problem);
  if (isWaiting) return "Waiting for the bot…";
  if (!game) return "";
  if (game.ending) return [game.result !== "*" && h("b", resultText(game.result)), game.ending];
  return game.legal.length ? "Your turn" : "The bot is thinking";
}

export function showControls(session) {
  const { game } = session;
  const isRunning = Boolean(game && !game.ending);
  refill(byId("status"), status(session));
  refill(byId("notice"), game?.notice).hidden = !game?.notice;
  document.title = `${isRunning ? status(session) : "Play"} · Zeitnot`;
  byId("during").hidden = byId("entry").hidden = !isRunning;
  byId("after").hidden = isRunning;
  byId("rematch").hidden = byId("about").hidden = !game;
  byId("review").hidden = !game?.can_explain || game.steps.length < FEWEST_REVIEWED_STEPS;
  byId("explain").hidden = !game?.can_explain;
  byId("offer").hidden = !game?.bot_offers_draw || session.isLost;
  if (!game) return;
  byId("takeback").disabled = byId("draw").disabled = game.is_abortable || session.isLost;
  byId("resign").disabled = byId("rematch").disabled = session.isLost;
  if (!byId("resign").matches(".confirming")) {
    byId("resign").querySelector("span").textContent = game.is_abortable ? "Abort" : "Resign";
  }
  showAbout(session);
}

function showAbout({ game, bot }) {
  const { steps, color, result } = game;
  const clock = game.clocks ? `${minutesText(game.limit_s / 60)}+${game.increment_s}` : "Unlimited";
  const kind = game.odds ? `Odds of a ${game.odds}` : game.variant_name;
  byId("terms").textContent = `${clock} · Casual · ${kind}`;
  const [White, Black] = color === "white" ? ["You", bot] : [bot, "You"];
  const query = { fen: steps[0].fen, moves: movesOf(steps), color, White, Black };
  if (game.rating) {
    query[color === "white" ? "BlackPlayedRating" : "WhitePlayedRating"] = game.rating;
  }
  byId("explain").search = byId("review").search = new URLSearchParams(
    result === "*" ? query : { ...query, Result: result },
  );
}
