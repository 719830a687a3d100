// The daemon's health, quotas and challenges.

import { byId, h, refill } from "../shared/dom.js";
import { count, sentence } from "../shared/format.js";
import { playerName } from "../shared/player.js";
import { fromNow } from "./times.js";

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

function quota(name, { left, most, renews_at: renewsAt }, now) {
  const meter = h("span.meter", { "--share": left / most });
  const renewal = renewsAt ? `More ${fromNow(renewsAt, now)}` : "None used";
  return vital(name, [left, h("span.dim", ` of ${most}`)], meter, renewal);
}

/** A time is named only if nothing else holds the next challenge back. */
function plans({
  mode,
  connected,
  slots,
  slots_taken: taken,
  arena,
  next_matchmaking_at: next,
  at,
}) {
  if (arena && mode === "playing") return `In the arena ${arena}`;
  if (mode !== "playing") return `No new game while ${mode}`;
  if (next === null) return "Matchmaking is off";
  if (!connected) return "No challenge while offline";
  if (taken >= slots) return "Matchmaking waits for a slot";
  return next > at && !taken ? `Next challenge ${fromNow(next, at)}` : "Matchmaking is on";
}

/** A cause is a key of the config, or a few words. */
const causeText = (cause) => (cause.includes(" ") ? cause : h("code", cause));
const byRule = ({ rule }) => rule && `, by ${rule}`;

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

const failure = ({ at, game, engine, cause, outcome }, now) =>
  h(
    "li",
    h("span", `${engine} ${cause}`),
    h("span.aside.dim", fromNow(at, now)),
    h("span.dim", sentence(outcome)),
    h("span.aside.dim", game),
  );

export function showSummary(live) {
  const { connected, at } = live;
  const waiting = live.correspondence_waiting;
  refill(
    byId("summary"),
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
    quota("Bot games left today", live.bot_games, at),
    quota("Challenge points left", live.challenge_points, at),
  );
  const queue = [
    ...live.queue.map((waiter, index) => challenge(waiter, `#${index + 1}`)),
    ...live.outgoing.map((sent) => challenge(sent, "Our challenge")),
  ];
  showList("queue", queue, "Nobody is waiting.");
  const declined = (one) =>
    challenge(
      one,
      [REASONS[one.reason] ?? one.reason, ": ", causeText(one.cause), byRule(one)],
      fromNow(one.at, at),
    );
  showList("declines", live.declines.map(declined), "No challenge has been declined.");
  const failures = live.engine_failures.toReversed().map((one) => failure(one, at));
  showList("failures", failures);
  byId("failures").parentElement.hidden = !failures.length;
}
