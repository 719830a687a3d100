// chessground, fed with the server's steps: `{ fen, check, uci }`, and `targets` for a legal one.

import { Chessground } from "../vendor/chessground/chessground.min.js";
import { fill, h } from "./dom.js";
import { capital, numbered, turnOf } from "./format.js";

const PROMOTIONS = { q: "queen", n: "knight", r: "rook", b: "bishop", k: "king" };
const DROPS = { pawn: "P@", knight: "N@", bishop: "B@", rook: "R@", queen: "Q@" };
const ANIMATION_MS = matchMedia("(prefers-reduced-motion: reduce)").matches ? 0 : 200;

const MOVING_EVENTS = ["mousedown", "mouseup", "touchstart", "touchend"];

// A drop's origin is its piece, such as `N@`.
const origin = (step) => step.uci.slice(0, 2);
const isSquare = (name) => !name.includes("@");

export class Board {
  #ground;
  #overlay = h("div.overlay.cg-wrap");
  #labels = h("div.overlay.labels");
  #spoken = h("p.unseen", { "aria-live": "polite" });
  #labelled = [];
  #pointed = [];
  #marked = [];
  #onMove;
  #step;
  #lastMove;
  #legal = [];
  // The piece that was last taken from a pocket. A click on a square drops it there.
  #held;

  /** Without `onMove`, it is only to look at. `onLift` gets the steps of a piece that is taken up. */
  constructor(element, { onMove, onLift, premoves = false } = {}) {
    const wrap = h("div.ground", { role: "img" });
    fill(element, wrap, this.#labels, this.#overlay, onMove && this.#spoken);
    this.#onMove = onMove;
    this.#ground = Chessground(wrap, {
      viewOnly: !onMove,
      coordinates: Boolean(onMove),
      addDimensionsCssVarsTo: element,
      animation: { duration: ANIMATION_MS },
      premovable: { enabled: premoves },
      predroppable: { enabled: premoves },
      drawable: { enabled: Boolean(onMove) },
      movable: { free: false },
      events: {
        select: (square) => {
          this.#dropHeld(square);
          onLift?.(this.#stepsFrom(square));
        },
      },
    });
    // chessground's own event for a move comes on a timer, which is a frame too late.
    for (const type of onMove ? MOVING_EVENTS : [])
      addEventListener(type, () => this.#noticeDrop());
    wrap.addEventListener("pointerdown", () => {
      // chessground remembers where it is, and a notice above it may have moved it since.
      this.#ground.state.dom.bounds.clear();
      // It also cancels the press, which would leave the arrow keys with a field.
      if (onMove) document.activeElement?.blur();
    });
  }

  get orientation() {
    return this.#ground.state.orientation;
  }

  orient(color) {
    if (color === this.orientation) return;
    this.#ground.set({ orientation: color });
    this.label(this.#labelled);
    if (this.#overlay.firstChild) this.restore();
  }

  /** King of the Hill marks the hill, and Racing Kings the goal rank. */
  setVariant(key) {
    this.#ground.state.dom.elements.wrap.dataset.variant = key;
  }

  show(step) {
    this.#step = step;
    this.#release();
    fill(this.#overlay);
    this.#ground.set({
      fen: step.fen,
      turnColor: turnOf(step),
      check: Boolean(step.check),
      lastMove: step.uci ? [origin(step), step.uci.slice(2, 4)].filter(isSquare) : undefined,
    });
    this.#lastMove = this.#ground.state.lastMove;
    this.#ground.state.dom.elements.wrap.setAttribute("aria-label", `Board: ${step.fen}`);
    this.#spoken.textContent = step.san ? numbered(step) : "";
  }

  /**
   * Lets `color` move by the `legal` steps, or premove. Without a colour, nobody can.
   * While the steps are not known, any move can be made, and it is checked once they are.
   */
  allow(color, legal) {
    const dests = new Map();
    for (const step of legal ?? []) {
      dests.set(origin(step), [...(dests.get(origin(step)) ?? []), ...step.targets]);
    }
    this.#legal = legal;
    this.#ground.set({ movable: { color, dests, free: !legal } });
    // The caller finishes with this position before it hears of a move that was waiting.
    queueMicrotask(() => this.#noticeDrop());
    if (color) return;
    this.#ground.cancelMove();
    if (this.#overlay.firstChild) this.restore();
  }

  /** Puts back a piece that was dropped in vain. */
  restore() {
    this.show(this.#step);
    this.allow(this.#ground.state.movable.color, this.#legal);
  }

  /** Takes a piece from the pocket, to be dragged onto a square or dropped there by a click. */
  lift(piece, event) {
    if (piece.color !== this.#ground.state.movable.color) return;
    const wasHeld = this.#held === piece.role;
    this.#release();
    this.#ground.selectSquare(null);
    this.#ground.dragNewPiece(piece, event);
    if (wasHeld) return;
    this.#held = piece.role;
    const squares = this.#stepsFrom(DROPS[piece.role]).map(({ targets }) => targets[0]);
    this.#highlight(squares, "move-dest");
  }

  #release() {
    if (this.#held) this.#highlight([]);
    this.#held = undefined;
  }

  #dropHeld(square) {
    const [step] = this.#stepsBetween(DROPS[this.#held], square);
    this.#release();
    if (step) this.#onMove(step);
  }

  playPremove() {
    this.#ground.playPremove();
    this.#ground.playPredrop(({ role, key }) => this.#stepsBetween(DROPS[role], key).length > 0);
    this.#noticeDrop({ premove: true });
  }

  cancelPremove() {
    this.#ground.cancelPremove();
    this.#ground.cancelPredrop();
  }

  light(squares) {
    this.#highlight(squares, "lit");
  }

  #highlight(squares, kind) {
    this.#ground.set({ highlight: { custom: new Map(squares.map((square) => [square, kind])) } });
  }

  /** The first step gets the boldest arrow. */
  point(steps) {
    const arrow = (step, index) => ({
      orig: origin(step),
      dest: step.uci.slice(2, 4),
      brush: index ? "paleGrey" : "paleBlue",
      modifiers: index ? { lineWidth: 7 } : undefined,
    });
    this.#pointed = steps.map(arrow);
    this.#drawArrows();
  }

  /** Takes `[from, to, brush]` for each arrow. While there are any, `point` draws none. */
  mark(arrows) {
    this.#marked = arrows.map(([orig, dest, brush]) => ({ orig, dest, brush }));
    this.#drawArrows();
  }

  #drawArrows() {
    this.#ground.setAutoShapes(this.#marked.length ? this.#marked : this.#pointed);
  }

  /** Takes pairs of a square and its text. */
  label(labels) {
    this.#labelled = labels;
    const label = ([square, text]) => h("div.cell", this.#place(square), h("span", text));
    fill(this.#labels, labels.map(label));
  }

  #place(square) {
    const [file, rank] = ["abcdefgh".indexOf(square[0]), square[1] - 1];
    const isWhite = this.orientation === "white";
    return { "--column": isWhite ? file : 7 - file, "--row": isWhite ? 7 - rank : rank };
  }

  #stepsFrom(square) {
    return this.#legal?.filter((step) => origin(step) === square) ?? [];
  }

  #stepsBetween(from, to) {
    return this.#stepsFrom(from).filter((step) => step.targets.includes(to));
  }

  #noticeDrop({ premove = false } = {}) {
    if (!this.#legal || this.#ground.state.lastMove === this.#lastMove) return;
    this.#lastMove = this.#ground.state.lastMove;
    const [first, second] = this.#lastMove;
    const to = second ?? first;
    const from = second ? first : DROPS[this.#ground.state.pieces.get(to)?.role];
    const steps = this.#stepsBetween(from, to);
    if (steps.length === 0) this.restore();
    else if (steps.length === 1) this.#onMove(steps[0]);
    else if (premove) this.#onMove(steps.find((step) => step.uci.endsWith("q")));
    else this.#askForPromotion(steps, to);
  }

  #askForPromotion(steps, square) {
    const place = this.#place(square);
    const stepTo = (letter) => steps.find((step) => step.uci[4] === letter);
    const offered = Object.entries(PROMOTIONS).filter(([letter]) => stepTo(letter));
    const choices = offered.map(([letter, role], index) => {
      const choose = (event) => {
        event.stopPropagation();
        fill(this.#overlay);
        this.#onMove(stepTo(letter));
      };
      const at = { ...place, "--row": place["--row"] ? 7 - index : index };
      const piece = h(`piece.${role}.${turnOf(this.#step)}`);
      return h("button.cell", { ...at, "aria-label": capital(role), onclick: choose }, piece);
    });
    const cancelling = {
      onclick: () => this.restore(),
      onkeydown: (event) => event.key === "Escape" && this.restore(),
    };
    const group = { role: "group", "aria-label": "Promote to", ...cancelling };
    fill(this.#overlay, h("div.promotion", group, choices));
    choices[0].focus({ preventScroll: true });
  }
}
