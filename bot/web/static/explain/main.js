// The Explain page: one tree of moves, and the node of it that every part shows.

import { Board } from "../shared/board.js";
import { Connection } from "../shared/connection.js";
import { byId, fill, h, painted, refill } from "../shared/dom.js";
import { opposite, resultText, turnOf } from "../shared/format.js";
import { moveEntry } from "../shared/move-entry.js";
import { showMoves } from "../shared/move-list.js";
import { clearRefusals, toast } from "../shared/notices.js";
import { playerName } from "../shared/player.js";
import { stepper } from "../shared/stepper.js";
import { grow, growAll, movesOf, pathTo, plant } from "../shared/tree.js";
import { writeAddress } from "./address.js";
import { Breakdown } from "./breakdown.js";
import { Coach } from "./coach.js";
import { Graph } from "./graph.js";
import { Lines } from "./lines.js";
import { FEWEST_NODES, Review } from "./review.js";
import { Sources } from "./sources.js";
import { showEvaluations, showVerdict } from "./verdicts.js";

let study;
let current;
// For the current node: its explanation once that is fresh, and its search once that has begun.
let explained;
let searched;
let explaining;

const play = (step) => goTo(grow(current, step));
const playLine = (from, steps) => goTo(growAll(from, steps));
const positionOf = (node) => ({ fen: study.fen, moves: movesOf(pathTo(node)) });
const consult = (ask, node) => connection.ask(ask, positionOf(node));

const board = new Board(byId("board"), { onMove: play, onLift: prepare });
const breakdown = new Breakdown(board);
const lines = new Lines(board, (steps) => playLine(current, steps));
const graph = new Graph(goTo);
const review = new Review({ ask: (game) => connection.ask("review", game), onChange: showGame });
const coach = new Coach(board, { goTo, playLine, judge: (node) => consult("judge", node) });
const sources = new Sources({
  read: (question) => connection.ask("read", question),
  decode: (file) => connection.ask("decode", { file }),
  open,
});
const showStepper = stepper({ goTo, flip: () => orient(opposite(board.orientation)) });
const connection = new Connection({
  open: () => (study ? goTo(current) : sources.loadAddress()),
  lost: () => review.forgetQuestion(),
  review: (update) => review.hear(update),
  lines: hearLines,
});

moveEntry(byId("entry"), { legal: legalSteps, onMove: play, onLift: prepare });
byId("searching").onchange = () => current && goTo(current);
addEventListener("focus", () => searched?.wasDisplaced && goTo(current));

async function open({ fen, steps, tags, variations = [] }, how) {
  const root = plant(steps[0]);
  const leaves = [steps, ...variations].map((line) => growAll(root, line.slice(1)));
  study = { fen, root, tags: { ...tags, ...how.tags }, example: how.example?.id };
  showPlayers(study.tags);
  document.querySelector("main").classList.toggle("game", steps.length >= FEWEST_NODES);
  const path = pathTo(leaves[how.line] ?? leaves[0]);
  goTo(path[how.plies] ?? path.at(-1));
  orient(how.color ?? board.orientation);
  await explaining;
  breakdown.press(how.example?.row);
}

function showPlayers({ White, Black, WhiteElo, BlackElo, Result }) {
  fill(
    byId("players"),
    playerName({ name: White ?? "White", rating: WhiteElo }),
    h("b", resultText(Result ?? "vs")),
    playerName({ name: Black ?? "Black", rating: BlackElo }),
  ).hidden = !White && !Black;
}

function orient(color) {
  board.orient(color);
  byId("gauge").classList.toggle("flipped", color === "black");
  if (study) writeAddress(study, current, color);
}

function goTo(node) {
  if (explained) connection.ask("rest").catch(toast);
  if (node !== current) clearRefusals();
  current = node;
  explained = searched = undefined;
  coach.arriveAt(node);
  explaining ??= explain();
  board.show(node);
  board.allow(turnOf(node), node.legal);
  if (node.explanation) showExplanation(node);
  else showStale();
  lines.show({ state: searchState() });
  showStepper(node);
  sources.showFen(node.fen);
  writeAddress(study, node, board.orientation);
  painted().then(() => node === current && showGame());
}

function showGame() {
  showMoves(byId("moves"), study.root, current, goTo);
  graph.show(study.root, current);
  coach.show(review.state);
  Promise.resolve(explaining).then(() => review.follow(study));
}

function searchState() {
  if (coach.isAsking) return "hidden";
  return byId("searching").checked ? "searching" : "off";
}

/** Asks about one node at a time, so that a held key leaves no queue of them behind. */
async function explain() {
  try {
    if (current.explanation) await painted();
    while (!explained) {
      const node = current;
      Object.assign(node, await consult("rows", node));
      if (node === current) explained = node.explanation;
    }
    board.allow(turnOf(current), current.legal);
    showExplanation(current);
    prepare(current.children.slice(0, 1));
    search().catch(toast);
  } catch (error) {
    toast(error);
  } finally {
    explaining = undefined;
  }
}

/** A move that waited on the board for one answer starts the next question. */
async function legalSteps() {
  while (explaining) await explaining;
  return current?.legal ?? [];
}

/** Fetches the rows of the moves that may come next, so that they appear with the move itself. */
async function prepare(steps) {
  const known = (step) => current.children.find((child) => child.uci === step.uci) ?? step;
  const nodes = steps.map(known).filter((node) => !node.explanation);
  if (!nodes.length) return;
  const question = { ...positionOf(current), candidates: nodes.map((node) => node.uci) };
  const explanations = await connection.ask("preview", question).catch(toast);
  for (const node of nodes) node.explanation ??= explanations?.[node.uci];
}

function showExplanation(node) {
  const { explanation } = node;
  showVerdict(explanation);
  showEvaluations(explanation);
  refill(byId("draw-notice"), explanation.draw_notice).hidden = !explanation.draw_notice;
  breakdown.show(node, explanation);
  byId("evaluation").dataset.fen = node.fen;
  byId("evaluation").ariaBusy = false;
}

/** The old rows stay until the new ones come, since an empty box would flicker with each move. */
function showStale() {
  breakdown.leaveBoard();
  byId("evaluation").ariaBusy = true;
}

async function search() {
  const [node, { game_over: over, plays_by: playsBy, network, total }] = [current, explained];
  if (over) {
    lines.show({ state: "over" });
    lines.lean({ mate: over === "checkmate" ? { white: -1, black: 1 }[turnOf(node)] : 0 });
  } else if (searchState() === "searching") {
    await consult("lines", node);
    // Lines that came before this answer were those of an earlier node.
    if (node === current && explained) searched = {};
  } else if (!coach.isAsking) {
    lines.lean({ cp: playsBy === "network" ? network.score : total });
  }
}

function hearLines(report) {
  if (!searched) return;
  searched.wasDisplaced = report.state === "displaced";
  lines.show(report);
  showVerdict(explained, report.opinion);
}
