// Has the main line reviewed, and puts what comes back on its nodes as `review` and `chances`.

import { toast } from "../shared/notices.js";
import { lineFrom, movesOf } from "../shared/tree.js";

export const FEWEST_NODES = 5;
// Somebody who is entering a game move by move gets one review, when they pause.
const SETTLE_MS = 700;

export class Review {
  #ask;
  #onChange;
  #asked;
  #settling;
  /** It has `state`, which is "none" for too short a line, and the server's other fields. */
  state = { state: "none" };

  constructor({ ask, onChange }) {
    this.#ask = ask;
    this.#onChange = onChange;
  }

  follow(study) {
    const line = lineFrom(study.root);
    if (this.#asked?.line.at(-1) === line.at(-1)) return;
    const isSameStudy = this.#asked?.line[0] === line[0];
    const asked = { line };
    this.#asked = asked;
    clearTimeout(this.#settling);
    this.state = { state: line.length < FEWEST_NODES ? "none" : "reviewing", progress: 0 };
    this.#onChange();
    if (line.length < FEWEST_NODES) return;
    const send = async () => {
      await this.#ask({ fen: study.fen, moves: movesOf(line), tags: study.tags });
      // Updates that came before this answer were those of an earlier line.
      asked.isAnswered = true;
    };
    this.#settling = setTimeout(() => send().catch(toast), isSameStudy ? SETTLE_MS : 0);
  }

  /** A review that is under way is lost with the connection. */
  forgetQuestion() {
    if (this.state.state !== "done") this.#asked = undefined;
  }

  hear(update) {
    if (!this.#asked?.isAnswered) return;
    const { line } = this.#asked;
    this.state = { ...update, line };
    for (const move of update.moves ?? []) {
      const forWhite = (chances) => (move.color === "white" ? chances : 100 - chances);
      line[move.ply - 1].chances = forWhite(move.chances_before);
      Object.assign(line[move.ply], { review: move, chances: forWhite(move.chances_after) });
    }
    this.#onChange();
  }
}
