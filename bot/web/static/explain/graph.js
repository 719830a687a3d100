// White's winning chances through the main line, with a mark for each error, as the review has them.

import { byId, h, refill, svg } from "../shared/dom.js";
import { glyph, numbered, scoreText } from "../shared/format.js";
import { lineFrom } from "../shared/tree.js";
import { FEWEST_NODES } from "./review.js";

const SLIDE_PX = 10;

/** From -1 to 1. */
const height = (node) => node.chances / 50 - 1;

function caption(node) {
  const mate = node.review?.mate_in;
  const chances = node.chances === undefined ? "" : `White ${Math.round(node.chances)}%`;
  const move = node.san ? numbered(node) + glyph(node) : "Start";
  return `${move}  ${mate ? scoreText({ mate }) : chances}`;
}

export class Graph {
  #element = byId("graph");
  #line = [];
  #current;
  #hovered;

  constructor(onPick) {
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

  #draw() {
    if (this.#element.hidden) return;
    const line = this.#line;
    const x = (node) => (100 * line.indexOf(node)) / (line.length - 1);
    const scored = line.filter((node) => node.chances !== undefined);
    const curve = scored.map((node) => `${x(node)},${-height(node)}`).join(" ");
    const area = scored.length ? `${x(scored[0])},0 ${curve} ${x(scored.at(-1))},0` : "";
    const half = (color, top) => {
      const view = { viewBox: `0 ${top} 100 1.1`, preserveAspectRatio: "none" };
      return svg(`svg.${color}`, view, svg("polygon", { points: area }));
    };
    const cursor = (name, node) => line.includes(node) && h(name, { "--at": `${x(node)}%` });
    const told = line.includes(this.#hovered) ? this.#hovered : this.#current;
    const mark = (node) =>
      h(`b.${node.review.judgement}`, { "--at": `${x(node)}%`, "--height": height(node) });
    refill(
      this.#element,
      half("white", -1.1),
      half("black", 0),
      cursor("i.hovered", this.#hovered),
      cursor("i", this.#current),
      line.filter(glyph).map(mark),
      line.includes(told) && h("span", caption(told)),
    );
    Object.assign(this.#element, {
      ariaValueMax: line.length - 1,
      ariaValueNow: Math.max(0, line.indexOf(this.#current)),
      ariaValueText: caption(told),
      ariaBusy: scored.length < line.length,
    });
  }
}
