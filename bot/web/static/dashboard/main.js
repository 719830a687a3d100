// The Dashboard: the daemon's state as the server sends it, and its records on request.

import { Connection } from "../shared/connection.js";
import { byId, refill } from "../shared/dom.js";
import { sentence } from "../shared/format.js";
import { onConfirmed, toast } from "../shared/notices.js";
import { showCharts } from "./charts.js";
import { showGames, stopClocks } from "./live-games.js";
import { records } from "./records.js";
import { showVitals } from "./vitals.js";

const connection = new Connection({ live: showLive, recorded, lost: stopClocks });
const loadRecords = records((question) => connection.ask("games", question));
const order = (name) => () => connection.ask(name).catch(toast);

byId("pause").onclick = order("pause");
byId("resume").onclick = order("resume");
onConfirmed(byId("drain"), () => "Finish the games and exit?", order("drain"));
byId("periods").onchange = loadCharts;

function showLive(live) {
  const troubles = live.trouble ? [live.trouble] : live.ailments;
  refill(byId("trouble"), troubles.map(sentence).join(" "));
  byId("trouble").hidden = troubles.length === 0;
  if (live.trouble) return stopClocks();
  showOrders(live.mode);
  showVitals(live);
  showGames(live.games, live.site);
}

function showOrders(mode) {
  const [pause, resume, drain] = ["pause", "resume", "drain"].map(byId);
  const [shown, hidden] = mode === "paused" ? [resume, pause] : [pause, resume];
  const hadFocus = document.activeElement === hidden;
  [shown.hidden, hidden.hidden] = [false, true];
  pause.disabled = drain.disabled = mode === "draining";
  if (hadFocus) shown.focus();
}

function recorded() {
  loadRecords();
  loadCharts();
}

function loadCharts() {
  const days = Number(document.querySelector("[name=days]:checked").value);
  connection.ask("results", { days }).then(showCharts, toast);
}
