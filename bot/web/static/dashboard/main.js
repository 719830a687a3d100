// The Dashboard: the daemon's state and its records, as the server sends them.

import { Connection } from "../shared/connection.js";
import { byId } from "../shared/dom.js";
import { onConfirmed, toast } from "../shared/notices.js";
import { charts } from "./charts.js";
import { showHeading } from "./heading.js";
import { showGames } from "./live-games.js";
import { Records } from "./records.js";
import { showSummary } from "./summary.js";

const ask = (name, fields) => connection.ask(name, fields).catch(toast);
const records = new Records((fields) => ask("games", fields));
const results = charts((fields) => ask("results", fields));
const connection = new Connection({
  open() {
    records.ask();
    results.ask();
  },
  live: showLive,
  games: (found) => records.show(found),
  results: results.show,
  lost: () => showLive({ stage: "lost" }),
});

byId("pause").onclick = () => ask("pause");
byId("resume").onclick = () => ask("resume");
onConfirmed(
  byId("drain"),
  () => "Finish the games and exit?",
  () => ask("drain"),
);

/** What is no longer known to be true is taken away, and not left standing. */
function showLive(live) {
  const [isRunning, hasFinished] = [live.stage === "running", live.stage === "finished"];
  if (hasFinished) connection.expectEnd();
  showHeading(live);
  byId("summary").hidden = byId("activity").hidden = !isRunning;
  if (isRunning) showSummary(live);
  showGames(isRunning ? live.games : [], live.site);
  byId("periods").inert = byId("opponent").disabled = hasFinished;
  records.freeze(hasFinished);
}
