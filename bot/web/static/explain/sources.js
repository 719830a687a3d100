// Where a position comes from: the address, the two fields, a file or an example.

import { byId, fill, h } from "../shared/dom.js";
import { Offline, Refusal, tell } from "../shared/notices.js";
import { readAddress } from "./address.js";

// The server's own limit. Far past it, the server would close the socket and say nothing.
const MAX_CHARACTERS = 200_000;
const MAX_BYTES = 4 * MAX_CHARACTERS;
const TOO_LONG = `the text is longer than the limit of ${MAX_CHARACTERS.toLocaleString("en")} characters`;

export class Sources {
  #fen = byId("fen");
  #pgn = byId("pgn");
  #read;
  #open;

  /** `read` asks the server for a study, and `open` puts it on the board. */
  constructor({ read, open }) {
    this.#read = read;
    this.#open = open;
    for (const field of [this.#fen, this.#pgn]) {
      field.oninput = () => tell(field);
      field.form.onsubmit = (event) => {
        event.preventDefault();
        this.#load(field, { [field.name]: field.value });
      };
      field.onpaste = () => setTimeout(() => field.form.requestSubmit());
    }
    this.#fen.onfocus = () => this.#fen.select();
    byId("file").onchange = ({ target }) => this.#loadFile(target);
    byId("reset").onclick = () => this.#load(this.#fen, { fen: "startpos" }, { color: "white" });
    this.#offerExamples();
  }

  /** A refused FEN stays in its field to be mended, until the next move. */
  showFen(fen) {
    this.#fen.value = fen;
    tell(this.#fen);
  }

  async loadAddress() {
    const { game, fen, moves, ...how } = readAddress();
    const field = game || moves ? this.#pgn : this.#fen;
    try {
      const question = game ? { pgn: await recordedGame(game) } : { fen, pgn: moves };
      await this.#take(field, question, how);
    } catch (error) {
      if (error instanceof Offline) return;
      await this.#load(field, { fen: "startpos" });
      field.value = game ? "" : (moves ?? fen);
      tell(field, error);
      field.focus();
    }
  }

  #load(field, question, how = {}) {
    return this.#take(field, question, how).catch((error) => tell(field, error));
  }

  async #take(field, question, how) {
    if ((question.pgn ?? question.fen).length > MAX_CHARACTERS) throw new Refusal(TOO_LONG);
    const study = await this.#read(question);
    byId("lesson").hidden = !how.lesson;
    if (how.lesson) fill(byId("lesson"), h("b", `${how.title}. `), how.lesson);
    for (const button of byId("examples").querySelectorAll("button")) {
      button.ariaPressed = button.textContent === how.title;
    }
    this.#open(study, how);
    if (field !== this.#pgn) this.#pgn.value = "";
    tell(this.#pgn);
    tell(field, study.notices);
  }

  #loadFile(input) {
    const [file] = input.files;
    if (!file) return;
    input.value = "";
    if (file.size > MAX_BYTES) return tell(this.#pgn, new Refusal(TOO_LONG));
    // Unlike `file.text()`, this heeds the mark at the start of UTF-16.
    const reader = new FileReader();
    reader.onerror = () => tell(this.#pgn, new Refusal("the file cannot be read"));
    reader.onload = () => {
      this.#pgn.value = reader.result;
      this.#pgn.form.requestSubmit();
    };
    reader.readAsText(file);
  }

  async #offerExamples() {
    const examples = await (await fetch(new URL("examples.json", import.meta.url))).json();
    for (const { fen, ...how } of examples) {
      const onclick = () => this.#load(this.#fen, { fen }, { color: "white", ...how });
      byId("examples").append(h("button", { onclick, "aria-pressed": false }, how.title));
    }
  }
}

async function recordedGame(id) {
  const response = await fetch(`/games/${encodeURIComponent(id)}.pgn`).catch(() => null);
  if (!response?.ok) throw new Refusal("there is no record of that game");
  return response.text();
}
