// The address holds the study, with its variations, and the place in it. docs/pages.md has its fields.

import { leavesOf, lineFrom, movesOf, pathTo } from "../shared/tree.js";

const START = "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1";
const TAGS = [
  "White",
  "Black",
  "WhiteElo",
  "BlackElo",
  "WhitePlayedRating",
  "BlackPlayedRating",
  "Result",
];
// Browsers refuse to change the address many times a second.
const BETWEEN_WRITES_MS = 150;
// The server refuses a request line of more than 8,190 bytes.
const LONGEST_ADDRESS = 8000;

export function readAddress() {
  const query = new URLSearchParams(location.search);
  const given = TAGS.filter((tag) => query.has(tag));
  const variation = (text) => {
    const [shared, ...moves] = text.split(" ");
    return { shared: Number(shared), moves };
  };
  return {
    game: query.get("game"),
    fen: query.get("fen") || START,
    moves: query.get("moves") || null,
    variations: query.getAll("variation").map(variation),
    example: query.get("example"),
    tags: Object.fromEntries(given.map((tag) => [tag, query.get(tag)])),
    color: query.get("color") === "black" ? "black" : "white",
    line: Number(query.get("line")),
    plies: /^#\d+$/.test(location.hash) ? Number(location.hash.slice(1)) : Infinity,
  };
}

let unwritten;
let writtenAt = -Infinity;
let isNewEntry = false;

export function writeAddress(study, node, color) {
  if (!unwritten) setTimeout(flush, writtenAt + BETWEEN_WRITES_MS - performance.now());
  unwritten = { study, node, color };
}

/** The next address goes after the present one in the history, so that Back returns to this. */
export function keepAddress() {
  flush();
  isNewEntry = true;
}

/** Calls `follow` after Back, Forward or an edit of the hash. */
export function onAddressChanged(follow) {
  addEventListener("popstate", () => {
    unwritten = undefined;
    isNewEntry = false;
    follow();
  });
}

function flush() {
  if (!unwritten) return;
  const address = addressOf(unwritten);
  if (new URL(address, location).href !== location.href) {
    history[isNewEntry ? "pushState" : "replaceState"](null, "", address);
  }
  unwritten = undefined;
  writtenAt = performance.now();
  isNewEntry = false;
}

/** A study that is too long for an address loses its other variations first, and then its game. */
function addressOf({ study: { fen, tags, root, example }, node, color }) {
  const all = leavesOf(root);
  const shown = lineFrom(node).at(-1);
  const withLines = (leaves) => {
    const [main, ...variations] = leaves.map(pathTo);
    const variation = (path, index) => {
      const previous = variations[index - 1] ?? main;
      const fork = path.findIndex((step, at) => step !== previous[at]);
      return ["variation", `${fork - 1} ${movesOf(path.slice(fork))}`];
    };
    const fields = [
      ["fen", fen !== START && fen.replaceAll(" ", "_")],
      ["moves", movesOf(main)],
      ["color", color === "black" && color],
      ...Object.entries(leaves[0] === all[0] ? tags : {}),
      ["example", example],
      ...variations.map(variation),
      ["line", leaves.indexOf(shown)],
    ];
    const query = new URLSearchParams(fields.filter(([, value]) => value));
    const search = query.size ? `?${query}`.replaceAll("%2F", "/") : "";
    return location.pathname + search + (node === shown ? "" : `#${pathTo(node).length - 1}`);
  };
  const fitting = (leaves) => {
    const address = withLines(leaves);
    return address.length <= LONGEST_ADDRESS && address;
  };
  return fitting(all) || fitting([...new Set([all[0], shown])]) || withLines([shown]);
}
