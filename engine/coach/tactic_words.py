"""Puts a tactic into words. Every piece is named by where it stands when its move is reached."""

import chess

from engine.coach.geometry import defenders, value_at
from engine.coach.mates import mate_pattern
from engine.coach.scale import LONGEST_JUDGED_MATE
from engine.coach.tactics import Tactic
from engine.coach.words import kind, piece, sentence

START_OF_LONG_MATE = 3
# A capture with its recaptures is a reason in itself only if it is over within this many plies.
LONGEST_PLAIN_EXCHANGE = 5


def tactic_phrase(tactic: Tactic) -> str:
    """Return words that can follow `allows`, `misses` or `threatens`."""
    line = tactic.line
    if tactic.mate_in == 1:
        return f"mate with {line.san()}"
    if tactic.mate_in and tactic.mate_in <= LONGEST_JUDGED_MATE:
        return f"mate in {tactic.mate_in}: {line.san()}"
    if tactic.mate_in:
        return f"mate in {tactic.mate_in}, starting with {line.san(START_OF_LONG_MATE)}"
    if not (motif := tactic.main_motif):
        return f"{line.san()}, which {tactic.spoils}"
    if motif.name == "promotion" and tactic.spoils == "gets a new queen":
        return f"{line.san(motif.at + 1)}, which {motif.deed}"
    if motif.name == "hanging_piece":
        return f"{line.san(1)}, which {motif.deed}"
    if motif.deed.startswith("works"):
        return f"{line.san(motif.at + 1)}, which {motif.deed.replace('works', tactic.spoils, 1)}"
    return f"{line.san(motif.at + 1)}, which {motif.deed}, and {tactic.spoils}"


def afterword(tactic: Tactic) -> str | None:
    """Return a second sentence, on why the mate works or why a capture is declined."""
    if tactic.mate_in:
        pattern = mate_pattern(tactic.line.boards[-1])
        pin = next((motif for motif in tactic.motifs if motif.name.endswith("pin")), None)
        if tactic.mate_in > LONGEST_JUDGED_MATE:
            return None
        if pin and pin.deed.startswith("works") and not pin.is_aside:
            if pin.at + 1 == len(tactic.line):
                return sentence(pin.deed.removeprefix("works because "))
            return f"{tactic.line.san(pin.at + 1, pin.at)} {pin.deed}."
        return sentence(pattern.remark) if pattern else None
    if not (side_line := tactic.side_line) or tactic.main_motif:
        return None
    line, reply_at = side_line.line, tactic.declined_at + 1
    opening = f"If {line.san(reply_at, reply_at - 1)}, then"
    if side_line.mate_in:
        is_short = side_line.mate_in <= LONGEST_JUDGED_MATE
        return f"{opening} {line.san(start=reply_at)}." if is_short else None
    if motif := next(
        (each for each in side_line.motifs if each.at >= reply_at and not each.is_aside), None
    ):
        return f"{opening} {line.san(motif.at + 1, reply_at)} {motif.deed}."
    is_short = len(line) - reply_at <= LONGEST_PLAIN_EXCHANGE
    return f"{opening} {line.san(start=reply_at)} {side_line.spoils}." if is_short else None


def is_plain_capture(tactic: Tactic) -> bool:
    """Whether the first move takes something, and all that follows is on the same square."""
    line = tactic.line
    if tactic.mate_in or tactic.side_line or not line or line.victim(0) != line.moves[0].to_square:
        return False
    if motif := tactic.main_motif:
        return motif.name == "hanging_piece" and len(line) <= LONGEST_PLAIN_EXCHANGE
    is_one_exchange = all(move.to_square == line.moves[0].to_square for move in line.moves)
    return is_one_exchange and len(line) <= LONGEST_PLAIN_EXCHANGE


def why_it_falls(before: chess.Board, move: chess.Move, tactic: Tactic) -> str:
    """Say how `move` has left something to a plain capture."""
    board, capture = tactic.line.boards[0], tactic.line.moves[0]
    square, taker = capture.to_square, capture.from_square
    victim, where = piece(board, square), chess.square_name(square)
    is_undefended = not defenders(board, square, taker)
    is_dearer = value_at(board, square) > value_at(board, taker)
    if square == move.to_square:
        if is_undefended:
            return f"the {kind(board, square)} has no defender on {where}"
        if is_dearer:
            return f"{victim} can be taken by {piece(board, taker)}"
    elif before.piece_at(square) == board.piece_at(square):
        mover = piece(before, move.from_square)
        if move.from_square in chess.SquareSet.between(taker, square):
            return f"{mover} was shielding {victim} from {piece(board, taker)}"
        has_left = move.from_square in defenders(before, square, taker)
        if has_left and not is_dearer and move.to_square not in defenders(board, square, taker):
            return f"{mover} was needed to defend {victim}"
    if is_undefended:
        return f"this leaves {victim} undefended"
    if is_dearer:
        return f"this leaves {victim} attacked by {piece(board, taker)}"
    return f"{victim} is not defended well enough"
