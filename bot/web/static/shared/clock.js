// A clock that runs on between the server's readings.

import { h } from "./dom.js";

const TICK_MS = 100;
const TENTHS_BELOW_MS = 10_000;
const LOW_MS = 20_000;

const two = (number) => String(number).padStart(2, "0");

function clockText(ms) {
  const seconds = Math.floor(ms / 1000);
  const [hours, minutes] = [Math.floor(seconds / 3600), Math.floor(seconds / 60) % 60];
  if (hours >= 24) return `${Math.floor(hours / 24)}d ${hours % 24}h`;
  const tenths = ms < TENTHS_BELOW_MS ? `.${Math.floor(ms / 100) % 10}` : "";
  return `${hours ? `${hours}:` : ""}${two(minutes)}:${two(seconds % 60)}${tenths}`;
}

export class Clock {
  element = h("span.clock", { role: "timer", hidden: "" });
  #timer;

  /** Without `ms`, there is no clock. */
  set(ms, isRunning) {
    this.stop();
    this.element.hidden = typeof ms !== "number";
    if (this.element.hidden) return;
    const readAt = performance.now();
    const tick = () => this.#draw(Math.max(0, ms - (performance.now() - readAt)));
    this.#draw(ms);
    this.element.classList.toggle("running", isRunning);
    if (isRunning) this.#timer = setInterval(tick, TICK_MS);
  }

  stop() {
    clearInterval(this.#timer);
    this.element.classList.remove("running");
  }

  #draw(ms) {
    const text = clockText(ms);
    if (text !== this.element.textContent) this.element.textContent = text;
    this.element.classList.toggle("low", ms < LOW_MS);
  }
}
