// Which of the server's legal steps a text names. The rules are those of `engine/board/notation.py`.

const MAX_MOVE_LENGTH = 40;
const FIGURINES = "♔♕♖♗♘♙♚♛♜♝♞♟";
const NUMBER = /^\s*(?:[1-9][0-9]*|[.…])[\s.…)]*/;
const ANNOTATION = /(?:e\.?p)?[^\p{L}\p{N}_]*$/u;
const SEPARATOR = /[-\u2010-\u2014\u2212xX\xd7:=/(\s]/g;
const CASTLING = /^[0oO]{2,3}$/;
const MOVE = /^([KQRBNP]?)([a-h]?)([1-8]?)([a-h][1-8])([qrbnk]?)$/;
const DROP = /^([pnbrq]?)@([a-h][1-8])$/;

const isCastling = (step) => step.san.startsWith("O");
const pieceOf = (step) => (isCastling(step) ? "K" : (step.san.match(/^[KQRBN]/)?.[0] ?? "P"));

/** There are several if the text leaves open which piece moves, or what a pawn becomes. */
export function stepsNamed(legal, text) {
  if (text.length > MAX_MOVE_LENGTH) return [];
  const bare = text
    .replace(/[♔-♟]/g, (figurine) => "KQRBNP"[FIGURINES.indexOf(figurine) % 6])
    .replace(NUMBER, "")
    .replace(ANNOTATION, "")
    .replace(SEPARATOR, "");
  if (CASTLING.test(bare))
    return legal.filter(({ san }) => san.match(/O/g)?.length === bare.length);
  const [isDrop, piece, square] = bare.toLowerCase().match(DROP) ?? [];
  if (isDrop) return legal.filter(({ uci }) => uci === `${piece.toUpperCase() || "P"}@${square}`);
  const found = readings(bare).map((reading) => matching(legal, reading));
  return found.find((steps) => steps.length) ?? [];
}

/** The text in SAN's letter case, the likeliest first. A b can be a bishop or a file. */
function readings(bare) {
  const asFile = bare.toLowerCase();
  const asPiece = asFile.replace(/^./, (first) => first.toUpperCase());
  if (/^(B[1-8]|bb)/.test(bare)) return [asPiece, asFile];
  if (/^b[1-8]/.test(bare)) return [asFile];
  return bare.startsWith("B") ? [asPiece] : [asFile, asPiece];
}

function matching(legal, reading) {
  const [isMove, piece, file, rank, to, promotion] = reading.match(MOVE) ?? [];
  if (!isMove) return [];
  const hasOrigin = file && rank;
  const mover = piece || (hasOrigin ? "" : "P");
  const fromFile = file || (mover === "P" ? to[0] : "");
  const fits = (wanted, actual) => !wanted || wanted === actual;
  return legal.filter(
    (step) =>
      step.targets.includes(to) &&
      !step.uci.includes("@") &&
      (hasOrigin || !isCastling(step)) &&
      fits(mover, pieceOf(step)) &&
      fits(fromFile, step.uci[0]) &&
      fits(rank, step.uci[1]) &&
      fits(promotion, step.uci[4]),
  );
}
