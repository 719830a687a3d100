// The score through the main line, filled in by a short search of each position.

import { byId, h, refill, svg } from "../shared/dom.js";
import { leaning, numbered, scoreText } from "../shared/format.js";
import { toast } from "../shared/notices.js";
import { lineFrom } from "../shared/tree.js";

const FEWEST_NODES = 5;
const BUSY_RETRY_MS = 2000;
const SLIDE_PX = 10;

export class Graph {
  #element = byId("graph");
  #askScore;
  #line = [];
  #current;
  #hovered;
  #isFilling = false;

  constructor({ askScore, onPick }) {
    this.#askScore = askScore;
    const point = (event, picks) => {
      const { left, width } = this.#element.getBoundingClientRect();
      const share = Math.min(1, Math.max(0, (event.clientX - left) / width));
      this.#hovered = this.#line[Math.round(share * (this.#line.length - 1))];
      if (picks && this.#hovered !== this.#current) onPick(this.#hovered);
      else this.#draw();
    };
    // A finger may only mean to scroll the page, so it picks once it slides sideways or lifts.
    let press;
    this.#element.onpointerdown = (event) => {
      if (event.button) return;
      press = { x: event.clientX, picks: event.pointerType !== "touch" };
      this.#element.setPointerCapture(event.pointerId);
      point(event, press.picks);
    };
    this.#element.onpointermove = (event) => {
      if (press) press.picks ||= Math.abs(event.clientX - press.x) > SLIDE_PX;
      point(event, press?.picks);
    };
    this.#element.onpointerup = (event) => void (press && point(event, true));
    this.#element.onlostpointercapture = () => {
      press = undefined;
    };
    this.#element.onpointerleave = () => {
      this.#hovered = undefined;
      this.#draw();
    };
  }

  show(root, current) {
    this.#line = lineFrom(root);
    this.#current = current;
    this.#element.hidden = this.#line.length < FEWEST_NODES;
    this.#draw();
  }

  async fillIn() {
    if (this.#isFilling) return;
    this.#isFilling = true;
    try {
      while (this.#unscored()) await this.#score(this.#unscored());
    } catch (error) {
      toast(error);
    } finally {
      this.#isFilling = false;
    }
  }

  /** From the end, so that each search finds in the hash what the game went on to show. */
  #unscored() {
    return !this.#element.hidden && this.#line.findLast((node) => !node.score);
  }

  async #score(node) {
    node.score = (await this.#askScore(node)).score;
    if (node.score) this.#draw();
    else await new Promise((resolve) => setTimeout(resolve, BUSY_RETRY_MS));
  }

  #draw() {
    if (this.#element.hidden) return;
    const line = this.#line;
    const x = (node) => (100 * line.indexOf(node)) / (line.length - 1);
    const scored = line.filter((node) => node.score);
    const curve = scored.map((node) => `${x(node)},${-leaning(node.score)}`).join(" ");
    const area = scored.length ? `${x(scored[0])},0 ${curve} ${x(scored.at(-1))},0` : "";
    const half = (color, top) => {
      const view = { viewBox: `0 ${top} 100 1.1`, preserveAspectRatio: "none" };
      return svg(`svg.${color}`, view, svg("polygon", { points: area }));
    };
    const cursor = (name, node) => line.includes(node) && h(name, { "--at": `${x(node)}%` });
    const told = line.includes(this.#hovered) ? this.#hovered : this.#current;
    const score = told.score ? scoreText(told.score) : "";
    const caption = `${told.san ? numbered(told) : "Start"}  ${score}`;
    refill(
      this.#element,
      half("white", -1.1),
      half("black", 0),
      cursor("i.hovered", this.#hovered),
      cursor("i", this.#current),
      line.includes(told) && h("span", caption),
    );
    Object.assign(this.#element, {
      ariaValueMax: line.length - 1,
      ariaValueNow: Math.max(0, line.indexOf(this.#current)),
      ariaValueText: caption,
      ariaBusy: scored.length < line.length,
    });
  }
}
