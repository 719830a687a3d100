// The Play page. The server sends the whole session with each change, and this draws it.

import { Board } from "../shared/board.js";
import { Connection } from "../shared/connection.js";
import { byId, fill } from "../shared/dom.js";
import { opposite } from "../shared/format.js";
import { moveEntry } from "../shared/move-entry.js";
import { showMoves } from "../shared/move-list.js";
import { clearRefusals, onConfirmed, toast } from "../shared/notices.js";
import { stepper } from "../shared/stepper.js";
import { growAll, lineFrom, movesOf, plant } from "../shared/tree.js";
import { chat } from "./chat.js";
import { showControls } from "./game-controls.js";
import { setup } from "./setup.js";
import { Side } from "./side.js";

const EMPTY = { fen: "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1" };

let session;
let game;
// The game's nodes, and the one on the board, which is an earlier one while looking back.
let line = [plant(EMPTY)];
let current = line[0];
let isMoveOnItsWay = false;

const act = (ask, fields) => connection.ask(ask, { game: game.id, ...fields });
const isLive = () => game && !game.ending && !session.isLost && current === line.at(-1);
const legal = () => (isLive() && !isMoveOnItsWay ? game.legal : []);

const board = new Board(byId("board"), { onMove: move, premoves: true });
const lift = (piece, event) => board.lift(piece, event);
const sides = { white: new Side(lift), black: new Side(lift) };
const showStepper = stepper({ goTo, flip: () => orient(opposite(board.orientation)) });
const showChat = chat((text) => act("say", { text }));
const dialog = setup((newGame) => connection.ask("start", newGame));
const connection = new Connection({ session: onUpdate, lost });

moveEntry(byId("entry"), { legal, onMove: move });
const COMMANDS = {
  takeback: "takeback",
  accept: "draw",
  decline: "decline_draw",
  rematch: "rematch",
};
for (const [id, ask] of Object.entries(COMMANDS)) byId(id).onclick = () => act(ask).catch(toast);
onConfirmed(
  byId("draw"),
  () => "Offer?",
  () => act("draw").catch(toast),
);
onConfirmed(
  byId("resign"),
  () => !game.is_abortable && "Resign?",
  () => act("resign").catch(toast),
);
byId("new").onclick = () => dialog.showModal();

function onUpdate(update) {
  const [earlier, isFirst] = [game, !session];
  session = { ...update, isLost: false };
  game = update.game;
  const isSameGame = !isFirst && game?.id === earlier?.id;
  if (!isSameGame) {
    if (game || session.is_waiting) dialog.close();
    else dialog.showModal();
    orient(game?.color ?? "white");
    board.setVariant(game?.variant);
  }
  const steps = game?.steps ?? [EMPTY];
  if (!isSameGame || movesOf(steps) !== movesOf(line)) follow(steps, isSameGame);
  else allowMoves();
  showSides();
  showClocks();
  showControls(session);
  showChat(game);
  // The list may have lost room to the status.
  showMoves(byId("moves"), line[0], current, goTo);
}

/** The page cannot know how the game goes on, so nothing on it may seem to. */
function lost() {
  if (!session) return;
  session.isLost = true;
  for (const { clock } of Object.values(sides)) clock.stop();
  allowMoves();
  showControls(session);
}

function follow(steps, isSameGame) {
  const isOnward = isSameGame && steps.length > line.length;
  const lookedBackAt = isOnward && current !== line.at(-1) ? line.indexOf(current) : -1;
  const root = plant(steps[0]);
  growAll(root, steps.slice(1));
  line = lineFrom(root);
  isMoveOnItsWay = false;
  clearRefusals();
  if (!isOnward) board.cancelPremove();
  goTo(line.at(lookedBackAt));
  if (legal().length) board.playPremove();
}

function goTo(node) {
  current = node;
  board.show(node);
  allowMoves();
  showMoves(byId("moves"), line[0], node, goTo);
  showStepper(node);
  showSides();
}

function allowMoves() {
  board.allow(isLive() ? game.color : undefined, legal());
}

function move(step) {
  isMoveOnItsWay = true;
  board.show(step);
  allowMoves();
  act("move", { uci: step.uci, after_plies: line.length - 1 }).catch((error) => {
    isMoveOnItsWay = false;
    goTo(current);
    toast(error);
  });
}

function orient(color) {
  board.orient(color);
  fill(byId("bottom"), sides[color].parts);
  fill(byId("top"), sides[opposite(color)].parts);
}

function showSides() {
  const bot = {
    name: session.bot,
    title: "BOT",
    rating: game && (game.rating ?? `Level ${game.level}`),
  };
  for (const [color, side] of Object.entries(sides)) {
    side.show(color, color === (game?.color ?? "white") ? { name: "You" } : bot, current);
  }
}

function showClocks() {
  for (const [color, { clock }] of Object.entries(sides)) {
    clock.set(game?.clocks?.[color], game?.running === color);
  }
}
