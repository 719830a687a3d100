// Results by day or month, and the rating at each speed.

import { byId, fill, h, svg } from "../shared/dom.js";
import { capital, count, sentence } from "../shared/format.js";
import { keep, place } from "./place.js";
import { dateText, zoneText } from "./times.js";

const RESULTS = { wins: "win", draws: "draw", losses: "loss" };
const SPEEDS = ["bullet", "blitz", "rapid", "classical", "correspondence"];
const DAY = { day: "numeric", month: "short" };
const MONTH = { month: "short", year: "numeric" };

const decided = (period) => period.wins + period.draws + period.losses;
// A bare date is parsed as UTC, so only UTC writes it out as the same date.
const labelOf = ({ group }) =>
  dateText(Date.parse(group) / 1000, { ...(group.length > 7 ? DAY : MONTH), timeZone: "UTC" });
const key = (name, ...text) => h(`span.key.${name}`, text);

/** `scale` labels the top, the middle and the bottom, and `ends` the two ends. */
function chart({ legend, scale, ends, plot }) {
  const labels = (name, texts) =>
    h(
      name,
      texts.map((text) => h("span", text)),
    );
  return h(
    "figure.chart",
    h("figcaption", legend),
    labels("div.scale", scale),
    plot,
    labels("div.ends", ends),
  );
}

function resultsChart(periods, utcOffset) {
  const total = (result) => periods.reduce((sum, period) => sum + period[result], 0);
  const [wins, draws, losses] = Object.keys(RESULTS).map(total);
  const games = wins + draws + losses;
  if (!games) return h("p.empty", "No game has been finished in this period.");
  const most = Math.max(...periods.map(decided));
  const step = most > 20 ? 10 : 2;
  const top = Math.ceil(most / step) * step;
  const column = (period) => {
    const title = `${labelOf(period)}: ${period.wins} won, ${period.draws} drawn, ${period.losses} lost`;
    const part = ([result, name]) => h(`i.${name}`, { "--share": period[result] / top });
    return h("div", { title }, Object.entries(RESULTS).map(part));
  };
  const share = Math.round((100 * (wins + draws / 2)) / games);
  const zone = zoneText(utcOffset);
  return chart({
    legend: [
      h("b", `Scored ${share}% in ${count(games, "game")}`),
      key("win", `${wins} won`),
      key("draw", `${draws} drawn`),
      key("loss", `${losses} lost`),
      zone && h("span.dim", `By the bot's days, ${zone}`),
    ],
    scale: [top, top / 2, 0],
    ends: [periods[0], periods.at(-1)].map(labelOf),
    plot: h("div.plot.bars", periods.map(column)),
  });
}

function ratingChart(ratings, names) {
  const perfs = [...new Set([...SPEEDS, ...Object.keys(ratings)])].filter((perf) => ratings[perf]);
  if (!perfs.length) return h("p.empty", "No rated game in this period.");
  const points = perfs.flatMap((perf) => ratings[perf]);
  const [moments, values] = [0, 1].map((index) => points.map((point) => point[index]));
  const [first, last] = [Math.min(...moments), Math.max(...moments)];
  const low = Math.floor((Math.min(...values) - 1) / 20) * 20;
  const high = Math.ceil((Math.max(...values) + 1) / 20) * 20;
  const pointAt = ([moment, rating]) => {
    const x = last > first ? (moment - first) / (last - first) : 0.5;
    return `${100 * x},${(100 * (high - rating)) / (high - low)}`;
  };
  const curve = (perf) => [
    svg(`path.${perf}`, { d: `M${ratings[perf].map(pointAt).join(" ")}` }),
    svg(`path.dot.${perf}`, { d: `M${pointAt(ratings[perf].at(-1))}h0` }),
  ];
  const view = { viewBox: "0 0 100 100", preserveAspectRatio: "none", "aria-hidden": true };
  return chart({
    legend: perfs.map((perf) =>
      key(perf, `${names[perf] ?? capital(perf)} `, h("b", ratings[perf].at(-1)[1])),
    ),
    scale: [high, (high + low) / 2, low],
    ends: [first, last].map((moment) => dateText(moment, DAY)),
    plot: svg("svg.plot", view, perfs.map(curve)),
  });
}

function show({ periods, ratings, variant_names: names, utc_offset: utcOffset, refusal }) {
  if (refusal) fill(byId("charts"), h("p.empty", sentence(refusal)));
  else fill(byId("charts"), resultsChart(periods, utcOffset), ratingChart(ratings, names));
}

/** `ask` is for each new connection, and `show` for each answer. */
export function charts(askResults) {
  const ask = () => askResults({ days: place.days });
  for (const choice of document.getElementsByName("days")) {
    choice.checked = Number(choice.value) === place.days;
  }
  byId("periods").onchange = ({ target }) => {
    keep({ days: Number(target.value) });
    ask();
  };
  return { ask, show };
}
