// Numbers and moves as players write them.

const MINUS = "\u2212";

export const capital = (text) => text[0].toUpperCase() + text.slice(1);
export const sentence = (text) => capital(text) + (text.endsWith(".") ? "" : ".");
export const count = (number, noun) => `${number} ${noun}${number === 1 ? "" : "s"}`;

export function signed(number, digits = 0) {
  const sign = { 1: "+", "-1": MINUS }[Math.sign(number)] ?? "";
  return sign + Math.abs(number).toFixed(digits);
}

export const pawns = (centipawns) => signed(centipawns / 100, 2);
export const resultText = (result) => result.replaceAll("1/2", "½");

/** A score has `cp` or `mate`. */
export function scoreText({ cp, mate }) {
  return mate === undefined ? pawns(cp) : `#${mate}`.replace("-", MINUS);
}

/** From -1 to 1. The first pawns of a lead count for most. */
export function leaning({ cp, mate }) {
  return mate === undefined ? Math.tanh(cp / 500) : Math.sign(mate);
}

export const turnOf = (step) => (step.fen.includes(" w ") ? "white" : "black");
export const opposite = (color) => (color === "white" ? "black" : "white");
export const moveNumber = (step) => Math.ceil(step.ply / 2);
export const isWhites = (step) => step.ply % 2 === 1;

const GLYPHS = { inaccuracy: "?!", mistake: "?", blunder: "??" };

/** The sign for the judgement of a move that has been reviewed. */
export const glyph = (node) => GLYPHS[node.review?.judgement] ?? "";

/** Black's move has a number only at the start of a line. */
export function numbered(step, startsLine = true) {
  if (isWhites(step)) return `${moveNumber(step)}.\u202f${step.san}`;
  return startsLine ? `${moveNumber(step)}…\u202f${step.san}` : step.san;
}
