// The evaluation's rows, what the last move changed, or what each piece is worth.

import { byId, h, refill, reveal } from "../shared/dom.js";
import { capital, numbered, pawns } from "../shared/format.js";

const GROUPS = ["material", "pieces", "pawns", "king", "threats", "space", "endgame"];
const ROLES = { q: "queen", r: "rook", b: "bishop", n: "knight", p: "pawn" };
const LEVEL = "The sides are level in every row. Move a piece, paste a game, or try an example.";
const WORTH =
  "What its side would lose, in pawns and by the network, if the piece were lifted off the board. " +
  "That misleads when it opens a line or ends a threat, and when one side is far ahead.";

const sum = (rows, key) => rows.reduce((total, row) => total + row[key], 0);
const plain = (centipawns) => pawns(centipawns).replace("+", "");

/** It flattens out, so that a queen and a doubled pawn can share one scale. */
function bar(score) {
  const size = { "--size": 1 - Math.exp(-Math.abs(score) / 50) };
  return h("span.bar", score !== 0 && h(`i.${score > 0 ? "white" : "black"}`, size));
}

function cells(name, rows, change) {
  return [
    h("span.name", name),
    bar(sum(rows, "score")),
    h("span.dim", pawns(sum(rows, "mg"))),
    h("span.dim", pawns(sum(rows, "eg"))),
    h("span.score", pawns(sum(rows, "score"))),
    h("span.change", change ? pawns(change) : ""),
  ];
}

export class Breakdown {
  #element = byId("breakdown");
  #board;
  #view = "rows";
  #pressed;
  #node;
  #explanation;
  #isStale = false;

  constructor(board) {
    this.#board = board;
    for (const tab of document.getElementsByName("view")) {
      tab.checked = tab.value === this.#view;
      tab.onchange = () => {
        this.#view = tab.value;
        this.#element.scrollTop = 0;
        this.#draw();
      };
      // After a click the arrow keys are for the game. Whoever came by Tab needs them here.
      tab.onclick = (event) => void (event.detail && tab.blur());
    }
  }

  show(node, explanation) {
    this.#node = node;
    this.#explanation = explanation;
    this.#isStale = false;
    this.#draw();
  }

  /** The board has moved on, so the lit squares and the pieces' labels no longer belong on it. */
  leaveBoard() {
    this.#isStale = true;
    this.#board.light([]);
    this.#board.label([]);
  }

  /** Opens the row `id`, or none. It stays open from one position to the next. */
  press(id) {
    this.#pressed = id;
    if (id) document.querySelector("[name=view][value=rows]").click();
    this.#draw();
    reveal(this.#element, "div:has(> [aria-expanded=true])");
  }

  #draw() {
    if (!this.#explanation) return;
    const { terms, changes, network } = this.#explanation;
    const isPieces = this.#view === "pieces";
    const rows = this.#view === "rows" ? terms : (changes ?? []);
    refill(this.#element, isPieces ? this.#pieces(network) : this.#rows(rows));
    if (this.#isStale) return;
    const pressedPiece = network.pieces.filter((entry) => entry.square === this.#pressed);
    const pressedRow = rows.find((row) => row.id === this.#pressed);
    this.#board.light(
      isPieces ? pressedPiece.map((entry) => entry.square) : (pressedRow?.squares ?? []),
    );
    this.#board.label(
      isPieces ? network.pieces.map((entry) => [entry.square, plain(entry.worth)]) : [],
    );
  }

  #button(name, id, children) {
    const isOpen = id === this.#pressed;
    const onclick = () => {
      this.#pressed = isOpen ? undefined : id;
      this.#draw();
    };
    return h(name, { "aria-expanded": isOpen, onclick }, children);
  }

  #rows(rows) {
    const { phase, changes = [], before, total } = this.#explanation;
    const isChanges = this.#view === "changes";
    if (isChanges && !before) return h("p.note", "Play a move to see what it changes.");
    const changed = (keep) => (isChanges ? 0 : sum(changes.filter(keep), "score"));
    const group = (name) => {
      const members = rows.filter((row) => row.group === name);
      const change = changed((row) => row.group === name);
      if (!members.length && !change) return [];
      const line = (row) =>
        this.#row(
          row,
          changed(({ id }) => id === row.id),
        );
      return [
        h("div.row.group", { key: `group ${name}` }, cells(capital(name), members, change)),
        members.map(line),
      ];
    };
    const story =
      before && `${numbered(this.#node)}: from ${pawns(before.total)} to ${pawns(total)}`;
    const share = Math.round(phase * 100);
    const stage = share > 66 ? "middlegame" : share > 33 ? "towards the endgame" : "endgame";
    const hasChange = before && !isChanges;
    const table = h(
      `div.rows.${hasChange ? "" : "unchanged"}`,
      h(
        "div.row.head",
        h(
          "span.about",
          isChanges ? story : "In pawns, from White's side",
          h("b", `Phase: ${stage}`),
        ),
        h("span", { title: "The weight of the middlegame's value" }, "Middle", h("b", `${share}%`)),
        h("span", { title: "The weight of the endgame's value" }, "End", h("b", `${100 - share}%`)),
        h("span", "Score"),
        h("span.change", hasChange && ["By", h("b", this.#node.san)]),
      ),
      rows.length ? GROUPS.map(group) : h("p.note", isChanges ? "No row has changed." : LEVEL),
      h("div.row.total", cells(isChanges ? "Change" : "Total", rows, changed(Boolean))),
    );
    // Each row is a grid of its own, so all must be told how wide the longest number is.
    const numbers = [...table.querySelectorAll(".bar ~ span")];
    const longest = Math.max(...numbers.map((cell) => cell.textContent.length));
    table.style.setProperty("--characters", Math.max(longest, "+0.00".length));
    return table;
  }

  #row(row, change) {
    const where = h("span.dim", row.squares.join(" "));
    return h(
      "div",
      { key: row.id },
      this.#button("button.row", row.id, cells(row.name, [row], change)),
      row.id === this.#pressed && h("p.description", row.description, " ", where),
    );
  }

  #pieces({ pieces }) {
    const roleOf = (entry) => ROLES[entry.piece.toLowerCase()];
    const rank = (entry) => Object.values(ROLES).indexOf(roleOf(entry));
    const army = (color) => {
      const own = pieces.filter((entry) => entry.piece < "a" === (color === "white"));
      const line = (entry) =>
        this.#button("button.piece-row", entry.square, [
          h(`piece.${roleOf(entry)}.${color}`),
          h("span", `${capital(roleOf(entry))} ${entry.square}`),
          h("span.score", plain(entry.worth)),
        ]);
      own.sort((one, other) => rank(one) - rank(other) || other.worth - one.worth);
      return h("div", h("h2", capital(color)), own.map(line));
    };
    return [h("p.note", WORTH), h("div.armies.cg-wrap", army("white"), army("black"))];
  }
}
