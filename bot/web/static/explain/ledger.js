// The evaluation's rows, what the last move changed, or what each piece is worth.

import { byId, h, refill, reveal } from "../shared/dom.js";
import { capital, numbered, pawns } from "../shared/format.js";

const GROUPS = ["material", "pieces", "pawns", "king", "threats", "space", "endgame"];
const ROLES = { q: "queen", r: "rook", b: "bishop", n: "knight", p: "pawn" };
const LEVEL = "The sides are level in every row. Move a piece, paste a game, or try an example.";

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

export class Ledger {
  #element = byId("ledger");
  #board;
  #view = "rows";
  #pressed;
  #node;
  #explanation;

  constructor(board) {
    this.#board = board;
    for (const tab of document.getElementsByName("view")) {
      tab.checked = tab.value === this.#view;
      tab.onchange = () => {
        this.#view = tab.value;
        this.#element.scrollTop = 0;
        this.#draw();
      };
    }
  }

  show(node, explanation) {
    this.#node = node;
    this.#explanation = explanation;
    this.#draw();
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
    const pressedMan = network.pieces.filter((man) => man.square === this.#pressed);
    const pressedRow = rows.find((row) => row.id === this.#pressed);
    this.#board.light(isPieces ? pressedMan.map((man) => man.square) : (pressedRow?.squares ?? []));
    this.#board.label(isPieces ? network.pieces.map((man) => [man.square, plain(man.worth)]) : []);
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
    return h(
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

  #pieces({ pieces: men, is_known_ending: isKnown }) {
    const roleOf = (man) => ROLES[man.piece.toLowerCase()];
    const rank = (man) => Object.values(ROLES).indexOf(roleOf(man));
    const army = (color) => {
      const own = men.filter((man) => man.piece < "a" === (color === "white"));
      const line = (man) =>
        this.#button("button.man", man.square, [
          h(`piece.${roleOf(man)}.${color}`),
          h("span", `${capital(roleOf(man))} ${man.square}`),
          h("span.score", plain(man.worth)),
        ]);
      own.sort((one, other) => rank(one) - rank(other) || other.worth - one.worth);
      return h("div", h("h2", capital(color)), own.map(line));
    };
    const note = "What each side would lose, by the network, without that piece. In pawns.";
    return [
      h("p.note", note, isKnown && " The bot does not ask the network in this ending."),
      h("div.armies.cg-wrap", army("white"), army("black")),
    ];
  }
}
