// The page's one WebSocket. bot/web/page_socket.py describes the messages.

import { byId } from "./dom.js";
import { Offline, Refusal } from "./notices.js";

// The server's pulse comes every two seconds.
const SILENCE_MS = 7000;
const RETRY_MS = 1000;
const OFFLINE = "there is no connection to Zeitnot";

export class Connection {
  #handlers;
  #socket;
  #silence;
  #waiting = new Map();
  #lastId = 0;
  #isEndExpected = false;

  /** `handlers` has one function for each topic, and may have `open` and `lost`. */
  constructor(handlers) {
    this.#handlers = handlers;
    this.#connect();
  }

  /** Rejects with a `Refusal`. */
  ask(ask, fields = {}) {
    if (this.#socket.readyState !== WebSocket.OPEN) return Promise.reject(new Offline(OFFLINE));
    const id = ++this.#lastId;
    const wellFormed = (_, value) => (typeof value === "string" ? value.toWellFormed() : value);
    this.#socket.send(JSON.stringify({ id, ask, ...fields }, wellFormed));
    return new Promise((resolve, reject) => this.#waiting.set(id, { resolve, reject }));
  }

  /** The server has said that it will stop, so the loss of this socket gets no alarm. */
  expectEnd() {
    this.#isEndExpected = true;
  }

  #connect() {
    const origin = location.origin.replace("http", "ws");
    this.#socket = Object.assign(new WebSocket(`${origin}${location.pathname}/socket`), {
      onopen: () => {
        this.#isEndExpected = false;
        this.#showConnected(true);
        this.#handlers.open?.();
      },
      onmessage: ({ data }) => this.#receive(JSON.parse(data)),
      onclose: () => this.#lose(),
    });
    this.#expectPulse();
  }

  #receive({ id, answer, refusal, topic, update }) {
    this.#expectPulse();
    if (topic) this.#handlers[topic]?.(update);
    else if (refusal) this.#waiting.get(id).reject(new Refusal(refusal));
    else this.#waiting.get(id).resolve(answer);
    this.#waiting.delete(id);
  }

  #expectPulse() {
    clearTimeout(this.#silence);
    this.#silence = setTimeout(() => this.#lose(), SILENCE_MS);
  }

  #lose() {
    clearTimeout(this.#silence);
    Object.assign(this.#socket, { onopen: null, onmessage: null, onclose: null }).close();
    for (const { reject } of this.#waiting.values()) reject(new Offline(OFFLINE));
    this.#waiting.clear();
    if (!this.#isEndExpected) {
      this.#showConnected(false);
      this.#handlers.lost?.();
    }
    this.#retry();
  }

  /** Asks for the page first: a socket cannot tell a server that is down from a session that ended. */
  #retry() {
    setTimeout(async () => {
      const signal = AbortSignal.timeout(SILENCE_MS);
      const page = await fetch(location.pathname, { method: "HEAD", signal }).catch(() => null);
      if (page?.status === 401) location.reload();
      else if (page?.ok) this.#connect();
      else this.#retry();
    }, RETRY_MS);
  }

  #showConnected(isConnected) {
    byId("offline").hidden = isConnected;
    document.body.classList.toggle("offline", !isConnected);
  }
}
