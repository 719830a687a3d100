// The review's panel: each side's accuracy, the reason for the move on the board, and another try.

import { byId, h, refill } from "../shared/dom.js";
import { capital, glyph, isWhites, numbered, sentence } from "../shared/format.js";
import { toast } from "../shared/notices.js";

const JUDGEMENTS = { inaccuracy: "an inaccuracy", mistake: "a mistake", blunder: "a blunder" };
const SIGNS = { inaccuracy: "?!", mistake: "?", blunder: "??" };

const label = (node) => numbered(node) + glyph(node);
const sideOf = (node) => (isWhites(node) ? "White" : "Black");
const squaresOf = ({ uci }) => [uci.slice(0, 2), uci.slice(2, 4)];
const button = (text, onclick, style = "quiet") =>
  h(`button.button.${style}`, { type: "button", key: text, onclick }, text);

export class Coach {
  #board;
  #actions;
  #current;
  #review = { state: "none" };
  // This is the game's move for which a better one is being tried.
  #retried;

  /** `judge` asks the server for the review of one node's move. */
  constructor(board, { goTo, playLine, judge }) {
    this.#board = board;
    this.#actions = { goTo, playLine, judge };
  }

  /** Whether the person is looking for a better move, which nothing on the page may give away. */
  get isAsking() {
    const { review } = this.#current ?? {};
    const isSolved = this.#current !== this.#retried?.parent && review && !review.judgement;
    return Boolean(this.#retried) && !isSolved;
  }

  arriveAt(node) {
    const start = this.#retried?.parent;
    const isTry = node.parent === start;
    if (node !== start && !isTry) this.#retried = undefined;
    this.#current = node;
    if (this.#retried && isTry && !node.review) this.#judge(node).catch(toast);
    this.#markBoard();
  }

  show(review) {
    this.#review = review;
    byId("review").hidden = review.state === "none";
    refill(byId("accuracy"), this.#summary());
    const [comment, buttons] = this.#retried ? this.#tryAgain() : this.#comment();
    refill(byId("comment"), comment);
    refill(byId("review-buttons"), buttons);
    this.#markBoard();
  }

  async #judge(node) {
    const isBest = node.uci === this.#retried.review.best_steps[0].uci;
    node.review = isBest ? {} : (await this.#actions.judge(node)).moves[0];
    if (node === this.#current) this.#actions.goTo(node);
  }

  #markBoard() {
    const { review } = this.#current;
    const isQuestion = this.#current === this.#retried?.parent;
    const reason = isQuestion ? [] : (review?.arrows ?? []).map((arrow) => [...arrow, "red"]);
    const better = this.#retried ? undefined : review?.best_steps?.[0];
    this.#board.mark(better ? [...reason, [...squaresOf(better), "green"]] : reason);
  }

  #summary() {
    const { state, progress, problem, accuracy, moves } = this.#review;
    if (state === "waiting") return h("p.dim", "The review waits: the bot's games need every core");
    if (state === "failed") return h("p.dim", sentence(problem));
    if (state !== "done") {
      return h("label.dim", "Reviewing the game", h("progress", { value: progress ?? 0 }));
    }
    return ["white", "black"].map((color) => {
      const tally = ([judgement, sign]) => {
        const own = moves.filter((move) => move.color === color && move.judgement === judgement);
        return h(`span.${judgement}`, { title: capital(judgement) }, `${own.length}\u202f${sign}`);
      };
      const percent = h("b", { title: "Accuracy" }, `${Math.round(accuracy[color])}%`);
      return h("p", h("span", capital(color)), percent, Object.entries(SIGNS).map(tally));
    });
  }

  #comment() {
    const node = this.#current;
    const { state, moments, line } = this.#review;
    const steps = this.#steps(node);
    if (node.review?.judgement) {
      const retry = button("Try again", () => this.#retry(node), "");
      return [this.#reason(node, true), [retry, steps]];
    }
    if (state !== "done") return [[], []];
    const moment = (ply) =>
      h(
        `button.${line[ply].review.judgement}`,
        { onclick: () => this.#go(line[ply]) },
        label(line[ply]),
      );
    const overview = moments.length
      ? h("p", "What decided the game: ", moments.map(moment))
      : h("p", "Neither side made an error.");
    return [[node.review?.reason && h("p", node.review.reason), overview], steps];
  }

  /** The buttons to the errors before and after a node of the main line. */
  #steps(node) {
    const line = this.#review.line ?? [];
    let onLine = node;
    while (onLine && !line.includes(onLine)) onLine = onLine.parent;
    const at = line.indexOf(onLine);
    const errors = line.filter(glyph);
    const earlier = errors.findLast((error) => line.indexOf(error) < at);
    // A try branches off just before its error, which has been dealt with.
    const later = errors.find((error) => line.indexOf(error) > at && error !== this.#retried);
    return [
      earlier && button("Previous", () => this.#go(earlier)),
      later && button("Next error", () => this.#go(later)),
    ];
  }

  #reason(node, showsBetter) {
    const { review } = node;
    const [before, after] = [review.chances_before, review.chances_after].map(Math.round);
    const change = `${sideOf(node)}'s winning chances go from ${before}% to ${after}%.`;
    const judgement = `${label(node)} is ${JUDGEMENTS[review.judgement]}.`;
    // What a move misses is the answer, so a try is told only how it can be punished.
    const reason = showsBetter || !review.is_miss ? review.reason : "";
    return [
      h("p", h(`b.${review.judgement}`, judgement), " ", before !== after && change),
      reason && h("p", reason),
      !(showsBetter && review.is_miss) && this.#line("Best reply", node, review.refutation_steps),
      showsBetter && this.#line("Better", node.parent, review.best_steps),
      showsBetter && h("p.dim", review.people),
    ];
  }

  #line(title, from, steps) {
    const move = (step, index) => {
      const onclick = () => this.#actions.playLine(from, steps.slice(0, index + 1));
      return h("button", { onclick, tabindex: index ? -1 : 0 }, numbered(step, index === 0));
    };
    return steps.length > 0 && h("p.line", h("span.dim", `${title}: `), steps.map(move));
  }

  #tryAgain() {
    const [node, retried] = [this.#current, this.#retried];
    const { best, best_steps: steps } = retried.review;
    const answer = () => this.#actions.playLine(retried.parent, steps.slice(0, 1));
    const giveUp = button("Show the answer", answer);
    if (node === retried.parent) {
      const task = `Find a better move for ${sideOf(retried)} than ${label(retried)}`;
      return [h("p", h("b", task)), [giveUp, button("Back to the game", () => this.#go(retried))]];
    }
    if (!node.review) return [h("p.dim", `Judging ${numbered(node)}…`), []];
    if (node.review.judgement) {
      return [
        this.#reason(node, false),
        [button("Try again", () => this.#retry(retried), ""), giveUp],
      ];
    }
    const praise = node.uci === steps[0].uci ? "is the best move." : `is good. So is ${best}.`;
    const back = button("Back to the game", () => this.#go(retried));
    const comment = [
      h("p", h("b.solved", `${numbered(node)} ${praise}`)),
      this.#line("Better", retried.parent, steps),
    ];
    return [comment, [back, this.#steps(node).at(-1)]];
  }

  #retry(node) {
    this.#retried = node;
    this.#actions.goTo(node.parent);
  }

  #go(node) {
    this.#retried = undefined;
    this.#actions.goTo(node);
  }
}
