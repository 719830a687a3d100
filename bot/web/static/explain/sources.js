// Where a position comes from: the address, the two fields, a file or an example.

import { byId } from "../shared/dom.js";
import { Offline, Refusal, tell, toast } from "../shared/notices.js";
import { pastedText, replaceOnPaste, replaceText } from "../shared/paste.js";
import { movesOf } from "../shared/tree.js";
import { keepAddress, onAddressChanged, readAddress } from "./address.js";
import { findExample, offerExamples, showLesson } from "./examples.js";
import { onFileDropped, startOf, startOfFile } from "./files.js";

const ONE_FEN = /^(\w+\/){7}.*$/;

export class Sources {
  #fen = byId("fen");
  #pgn = byId("pgn");
  #read;
  #decode;
  #open;

  /** `read` asks the server for a study, `decode` for a file's text, and `open` shows a study. */
  constructor({ read, decode, open }) {
    this.#read = read;
    this.#decode = decode;
    this.#open = open;
    for (const field of [this.#fen, this.#pgn]) {
      field.oninput = () => tell(field);
      field.form.onsubmit = (event) => {
        event.preventDefault();
        this.#load(field, { [field.name]: startOf(field.value) });
      };
      replaceOnPaste(field, () => field.form.requestSubmit());
    }
    document.addEventListener("paste", (event) => this.#pasteOnPage(event));
    onAddressChanged(() => this.loadAddress());
    this.#fen.onfocus = () => this.#fen.select();
    byId("file").onchange = ({ target }) => {
      this.#loadFile(target.files[0]);
      target.value = "";
    };
    onFileDropped((file) => this.#loadFile(file));
    byId("reset").onclick = () => this.#load(this.#fen, { fen: "startpos" }, { color: "white" });
    offerExamples((example) => {
      this.#load(this.#fen, { fen: example.fen }, { color: "white", example });
    });
  }

  /** A refused FEN stays in its field to be mended, until the next move. */
  showFen(fen) {
    this.#fen.value = fen;
    tell(this.#fen);
  }

  async loadAddress() {
    const { game, fen, moves, variations, example, ...how } = readAddress();
    const field = game || moves ? this.#pgn : this.#fen;
    try {
      const study = await this.#read(
        game ? { pgn: await recordedGame(game) } : { fen, pgn: moves },
      );
      await this.#addVariations(study, variations);
      this.#show(field, study, { ...how, example: await findExample(example, study.fen) });
      this.#pgn.value = "";
    } catch (error) {
      if (error instanceof Offline) return;
      const start = await this.#read({ fen: "startpos" }).catch(toast);
      if (start) this.#show(field, start, {});
      field.value = game ? "" : (moves ?? fen);
      tell(field, error);
      field.focus();
    }
  }

  /** Each variation shares its first plies with the line before it. A bad one costs no game. */
  async #addVariations(study, variations) {
    study.variations = [];
    try {
      for (const { shared, moves } of variations) {
        const start = (study.variations.at(-1) ?? study.steps).slice(0, shared + 1);
        const pgn = [movesOf(start), ...moves].join(" ");
        study.variations.push((await this.#read({ fen: study.fen, pgn })).steps);
      }
    } catch (error) {
      if (error instanceof Offline || !(error instanceof Refusal)) throw error;
      study.notices.push(`the address has a variation that cannot be played: ${error.message}`);
    }
  }

  async #load(field, question, how = {}) {
    try {
      const study = await this.#read(question);
      keepAddress();
      this.#show(field, study, how);
      // The arrow keys are for the game now.
      field.blur();
    } catch (error) {
      tell(field, error);
    }
  }

  #show(field, study, how) {
    showLesson(how.example);
    this.#open(study, how);
    if (field !== this.#pgn) this.#pgn.value = "";
    tell(this.#pgn);
    tell(field, study.notices);
  }

  /** A field gives up the focus once it has loaded, so the next paste may land on the page. */
  #pasteOnPage(event) {
    const text = pastedText(event);
    if (!text.trim() || event.target.closest?.("textarea, #fen, #move")) return;
    const field = ONE_FEN.test(text.trim()) ? this.#fen : this.#pgn;
    replaceText(field, text);
    field.form.requestSubmit();
  }

  async #loadFile(file) {
    if (!file) return;
    try {
      this.#pgn.value = (await this.#decode(await startOfFile(file))).text;
      this.#pgn.form.requestSubmit();
    } catch (error) {
      tell(this.#pgn, error);
    }
  }
}

async function recordedGame(id) {
  const response = await fetch(`/games/${encodeURIComponent(id)}.pgn`).catch(() => null);
  if (!response?.ok) throw new Refusal("there is no record of that game");
  return response.text();
}
