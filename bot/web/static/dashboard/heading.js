// What the bot is doing, what is wrong, and the commands that it can take.

import { byId, refill } from "../shared/dom.js";
import { sentence } from "../shared/format.js";
import { playerName } from "../shared/player.js";

const MODES = {
  playing: { label: "Taking games", tone: "good" },
  paused: { label: "Paused", tone: "warm" },
  draining: {
    label: "Draining",
    tone: "warm",
    notice: "The bot takes no new game, and exits when the running ones are over.",
  },
};
const OFFLINE = { label: "Offline", tone: "bad" };

const STAGES = {
  login({ mode, site, cause }) {
    const { host } = new URL(site);
    const failure = `The bot cannot reach ${host} to log in, and keeps trying`;
    const state = cause
      ? { ...OFFLINE, troubles: [failure, `The last error: ${cause}`] }
      : { label: "Starting", tone: "plain", notice: `The bot is logging in at ${host}.` };
    return mode === "playing" ? state : { ...state, ...MODES[mode] };
  },
  running: ({ mode, connected, problems }) => ({
    ...(mode === "playing" && !connected ? OFFLINE : MODES[mode]),
    troubles: problems,
  }),
  stuck: () => ({ label: "Stuck", tone: "bad", troubles: ["the bot does not answer"] }),
  finished: () => ({
    label: "Exited",
    tone: "plain",
    notice: "The bot has finished and exited. This page comes back when it is started again.",
  }),
  lost: () => ({ label: "Out of reach", tone: "bad" }),
};

function showText(id, text) {
  refill(byId(id), text).hidden = !text;
}

/** Without a `mode`, there is no bot to take a command. */
function showCommands(mode) {
  const [pause, resume, drain] = ["pause", "resume", "drain"].map(byId);
  const [shown, hidden] = mode === "paused" ? [resume, pause] : [pause, resume];
  const hadFocus = document.activeElement === hidden;
  [shown.hidden, hidden.hidden] = [false, true];
  pause.disabled = drain.disabled = !mode || mode === "draining";
  if (hadFocus) shown.focus();
}

export function showHeading(live) {
  const { label, tone, notice, troubles = [] } = STAGES[live.stage](live);
  if (live.account) refill(byId("account"), playerName({ name: live.account, title: "BOT" }));
  // The bot that is starting may be another than the last.
  else if (live.stage === "login") refill(byId("account"), "Dashboard");
  refill(byId("mode"), label).dataset.tone = tone;
  showText("notice", notice);
  showText("trouble", troubles.map(sentence).join(" "));
  byId("commands").hidden = live.stage === "finished";
  showCommands(live.mode);
}
