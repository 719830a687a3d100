// The address holds the line on the board, and the place in it.

import { lineFrom, movesOf, pathTo } from "../shared/tree.js";

const START = "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1";
const TAGS = ["White", "Black", "WhiteElo", "BlackElo", "Result"];
// Browsers refuse to change the address many times a second.
const SETTLE_MS = 150;

export function readAddress() {
  const query = new URLSearchParams(location.search);
  const given = TAGS.filter((tag) => query.has(tag));
  return {
    game: query.get("game"),
    fen: query.get("fen") || START,
    moves: query.get("moves") || null,
    tags: Object.fromEntries(given.map((tag) => [tag, query.get(tag)])),
    color: query.get("color") === "black" ? "black" : "white",
    plies: /^#\d+$/.test(location.hash) ? Number(location.hash.slice(1)) : Infinity,
  };
}

let timer;

export function writeAddress({ fen, tags, root }, node, color) {
  clearTimeout(timer);
  timer = setTimeout(() => {
    const path = pathTo(node);
    const isMainLine = lineFrom(root).includes(node);
    const fields = {
      fen: fen !== START && fen.replaceAll(" ", "_"),
      moves: movesOf([...path, ...lineFrom(node).slice(1)]),
      color: color === "black" && color,
      ...(isMainLine && tags),
    };
    const query = new URLSearchParams(Object.entries(fields).filter(([, value]) => value));
    const search = query.size ? `?${query}`.replaceAll("%2F", "/") : "";
    const hash = node.children.length ? `#${path.length - 1}` : "";
    history.replaceState(null, "", location.pathname + search + hash);
  }, SETTLE_MS);
}
