// The daemon's mode, health, budgets and challenges.

import { byId, h, refill } from "../shared/dom.js";
import { count } from "../shared/format.js";
import { playerName } from "../shared/player.js";
import { fromNow } from "./times.js";

const MODES = {
  playing: "Taking games",
  paused: "Paused",
  draining: "Draining: it exits when its games are over",
};
// Lichess's reasons name what the bot would accept instead.
const REASONS = {
  generic: "Not accepted",
  later: "Not now",
  tooFast: "Too fast",
  tooSlow: "Too slow",
  timeControl: "Not this clock",
  rated: "Rated only",
  casual: "Casual only",
  standard: "Standard only",
  variant: "Not this variant",
  noBot: "No bots",
  onlyBot: "Bots only",
};

const vital = (name, value, ...details) =>
  h("div.box", h("dt", name), h("dd.value", value), h("dd.dim", details));

function budget(name, { left, most, renews_at: renewsAt }, now) {
  const meter = h("span.meter", { "--share": left / most });
  const renewal = renewsAt ? `More ${fromNow(renewsAt, now)}` : "None used";
  return vital(name, [left, h("span.dim", ` of ${most}`)], meter, renewal);
}

function plans({ arena, next_matchmaking_at: next, at }) {
  if (arena) return `In the arena ${arena}`;
  if (next === null) return "Matchmaking is off";
  return next > at ? `Next challenge ${fromNow(next, at)}` : "Matchmaking is on";
}

function showList(id, items, none) {
  refill(byId(id), items.length ? items : h("li.empty", none));
}

const challenge = ({ player, terms }, aside, detail) =>
  h(
    "li",
    playerName(player),
    h("span.aside", aside),
    h("span.dim", terms),
    h("span.aside.dim", detail),
  );

export function showVitals(live) {
  const { mode, connected, at } = live;
  refill(byId("account"), playerName({ name: live.account, title: "BOT" }));
  refill(byId("mode"), MODES[mode]);
  byId("mode").dataset.mode = mode;
  const waiting = live.correspondence_waiting;
  refill(
    byId("vitals"),
    vital(
      "Connection",
      h(`span.${connected ? "win" : "loss"}`, connected ? "Online" : "Down"),
      new URL(live.site).host,
    ),
    vital("Lag", [live.lag_ms, h("span.dim", " ms")], "Set aside for each move"),
    vital(
      "Slots taken",
      [live.slots_taken, h("span.dim", ` of ${live.slots}`)],
      h("p", plans(live)),
      waiting > 0 && `${count(waiting, "correspondence game")} waiting`,
    ),
    budget("Bot games left today", live.bot_games, at),
    budget("Challenge points left", live.challenge_points, at),
  );
  const queue = [
    ...live.queue.map((waiter, index) => challenge(waiter, `#${index + 1}`)),
    ...live.invitations.map((sent) => challenge(sent, "Our challenge")),
  ];
  showList("queue", queue, "Nobody is waiting.");
  const declined = (one) =>
    challenge(
      one,
      [REASONS[one.reason] ?? one.reason, ": ", h("code", one.cause)],
      fromNow(one.at, at),
    );
  showList("declines", live.declines.map(declined), "No challenge has been declined.");
}
