"""Recognises the tactical motifs in a line that wins material or mates.

A pattern counts only if the line makes use of it, so a fork needs one of its targets to be taken.
"""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import chess
from chess import Square

from engine.coach import geometry
from engine.coach.geometry import Alignment, enemies_attacked, threatens, value_at
from engine.coach.variation import Variation
from engine.coach.words import listed, piece

# A target must be taken within this many plies. That leaves room for one check or exchange.
FOLLOW_UP_PLIES = 4
LATE_PLY = 4
MATE_VALUE = geometry.VALUES[chess.KING]
PIECE_VALUE = geometry.VALUES[chess.KNIGHT]

Arrow = tuple[Square, Square]


class Motif(NamedTuple):
    name: str
    # This is the index of the attacker's move that shows it.
    at: int
    # This says what that move does, as in `forks the king on e8 and the rook on a8`.
    deed: str
    arrows: tuple[Arrow, ...]
    # This is the value of what it wins.
    prize: int
    # The line relies on it, but it is not why the move at `at` works.
    is_aside: bool = False


def motifs_in(line: Variation) -> list[Motif]:
    """Return the motifs that win most first. The line must end where the tactic does."""
    found: list[Motif] = []
    for at in range(0, len(line), 2):
        # A late motif often comes from one defence among many, and so explains little.
        if at < LATE_PLY or (not found and _is_forced_up_to(line, at)):
            found += (motif for find in _FINDERS for motif in find(line, at))
        found += _promotion(line, at)
    found.sort(key=lambda motif: (motif.is_aside, -motif.prize))
    return [motif for motif in found if motif.prize >= min(found[0].prize / 3, PIECE_VALUE)]


def _is_forced_up_to(line: Variation, at: int) -> bool:
    earlier = range(0, at, 2)
    return all(line.boards[each + 1].is_check() or line.changes_material(each) for each in earlier)


def _prize(line: Variation, at: int, square: Square) -> int:
    """Return the value of the piece on `square` after move `at`, if it is soon won.

    It is not won if it is only traded for its equal.
    """
    taken_at = line.capture_of(square, at + 1)
    if taken_at is None or taken_at > at + FOLLOW_UP_PLIES:
        return 0
    value, place = value_at(line.boards[at + 1], square), line.moves[taken_at].to_square
    exchange = [later for later in range(at + 1, len(line)) if line.victim(later) == place]
    profit = sum(_captured_value(line, each) * (-1 if each % 2 else 1) for each in exchange)
    return value if profit > 0 else 0


def _takes(line: Variation, at: int, attacker: Square, victim: Square) -> bool:
    """Whether, soon after move `at`, one of these takes the other, and the victim is won."""
    if not _prize(line, at, victim):
        return False
    for move in line.moves[at + 1 : at + FOLLOW_UP_PLIES + 1]:
        if {move.from_square, move.to_square} == {attacker, victim}:
            return True
        if move.from_square == attacker:
            attacker = move.to_square
    return False


def _captured_value(line: Variation, at: int) -> int:
    victim = line.victim(at)
    return 0 if victim is None else value_at(line.boards[at], victim)


def _ends_in_mate(line: Variation) -> bool:
    return line.boards[-1].is_checkmate()


def _hanging_piece(line: Variation, at: int) -> Iterator[Motif]:
    before, move = line.boards[at], line.moves[at]
    prize = _captured_value(line, at)
    if at == 0 and prize > 1 and not geometry.defenders(before, move.to_square, move.from_square):
        deed = f"takes the undefended {piece(before, move.to_square).removeprefix('the ')}"
        yield Motif("hanging_piece", at, deed, (), prize)


def _discovered_attack(line: Variation, at: int) -> Iterator[Motif]:
    before, board, move = line.boards[at], line.boards[at + 1], line.moves[at]
    if before.is_castling(move):
        return
    for slider in geometry.sliders(board, line.attacker) - chess.BB_SQUARES[move.to_square]:
        for target in enemies_attacked(board, slider) - before.attacks(slider):
            name, arrows = "discovered_attack", ((slider, target),)
            if board.piece_type_at(target) != chess.KING:
                prize = _discovery_prize(line, at, slider, target)
                deed = f"uncovers an attack by {piece(board, slider)} on {piece(board, target)}"
            else:
                prize = max(_captured_value(line, at + later) for later in (0, 2, 4))
                prize = MATE_VALUE if _ends_in_mate(line) else prize
                deed = f"uncovers a check from {piece(board, slider)}"
                if move.to_square in board.checkers():
                    name, deed = "double_check", f"gives double check with {piece(board, slider)}"
            if prize:
                yield Motif(name, at, deed, arrows, prize)


def _discovery_prize(line: Variation, at: int, slider: Square, target: Square) -> int:
    """Either the target is taken, or it flees and the piece that moved takes something."""
    board = line.boards[at + 1]
    if at + 2 >= len(line):
        return 0
    reply, follow_up = line.moves[at + 1 : at + 3]
    is_taken_at_once = (follow_up.from_square, follow_up.to_square) == (slider, target)
    if (is_taken_at_once and reply.to_square != target) or _takes(line, at, slider, target):
        return value_at(board, target)
    has_fled = reply.from_square == target and threatens(board, slider, target)
    if has_fled and follow_up.from_square == line.moves[at].to_square:
        return _captured_value(line, at + 2)
    return 0


def _fork(line: Variation, at: int) -> Iterator[Motif]:
    board, forker = line.boards[at + 1], line.moves[at].to_square
    if line.boards[at].is_castling(line.moves[at]) or _ends_in_mate(line):
        return
    targets = [each for each in enemies_attacked(board, forker) if threatens(board, forker, each)]
    targets.sort(key=lambda each: -value_at(board, each))
    pieces = [each for each in targets if value_at(board, each) > 1]
    won = [each for each in targets if _takes(line, at, forker, each)]
    prize = value_at(board, won[0]) if won else _price_of_parrying(line, at)
    if len(pieces) > 1 and prize > 1:
        name, verb, targets = "fork", "forks", pieces
    elif won and won[-1] != targets[0]:
        name, verb, targets = "double_attack", "attacks both", [targets[0], won[-1]]
    else:
        return
    deed = f"{verb} {listed(piece(board, each) for each in targets)}"
    yield Motif(name, at, deed, tuple((forker, each) for each in targets), prize)


def _price_of_parrying(line: Variation, at: int) -> int:
    """Return the value of the piece that answers move `at`, if it is lost for doing so."""
    if at + 2 >= len(line) or line.victim(at + 2) != line.moves[at + 1].to_square:
        return 0
    return _prize(line, at, line.moves[at + 1].from_square)


def _skewer(line: Variation, at: int) -> Iterator[Motif]:
    board = line.boards[at + 1]
    if _ends_in_mate(line):
        return
    for slider, front, back in geometry.alignments(board, line.attacker):
        prize = value_at(board, back)
        is_skewer = value_at(board, front) >= prize > 1 and threatens(board, slider, front)
        if is_skewer and slider == line.moves[at].to_square and _takes(line, at, slider, back):
            deed = f"skewers {piece(board, front)} and {piece(board, back)}"
            yield Motif("skewer", at, deed, ((slider, back),), prize)


def _pin(line: Variation, at: int) -> Iterator[Motif]:
    board = line.boards[at + 1]
    for pin in geometry.pins(board, line.attacker):
        if found := _pinned_defender(line, at, pin) or _pinned_target(line, at, pin):
            deed, prize = found
            is_aside = deed.startswith("works") and not _could_answer(line, at, pin.front)
            name = "pin" if board.piece_type_at(pin.back) == chess.KING else "relative_pin"
            yield Motif(name, at, deed, ((pin.slider, pin.back),), prize, is_aside)


def _could_answer(line: Variation, at: int, pinned: Square) -> bool:
    board = line.boards[at + 1]
    return line.moves[at].to_square in board.attacks(pinned) or _could_stop_mate(board, pinned)


def _pinned_defender(line: Variation, at: int, pin: Alignment) -> tuple[str, int] | None:
    """But for the pin, the piece that moved could be taken, or its check could be blocked."""
    board, square = line.boards[at + 1], line.moves[at].to_square
    is_absolute = board.piece_type_at(pin.back) == chess.KING
    out_of_line = enemies_attacked(board, pin.front) - chess.ray(pin.slider, pin.back)
    # A relative pin is too loose to account for any piece but the one that has moved.
    spared = out_of_line if is_absolute else out_of_line & chess.BB_SQUARES[square]
    could_take = any(threatens(board, pin.front, each) for each in spared)
    if is_absolute and _ends_in_mate(line):
        prize = MATE_VALUE * (could_take or _could_stop_mate(board, pin.front))
    elif not could_take:
        return None
    elif is_absolute:
        prize = max(_captured_value(line, at), _captured_value(line, at + 2))
    elif _takes(line, at, pin.slider, pin.back):
        prize = value_at(board, pin.back)
    else:
        prize = _captured_value(line, at) * (line.victim(at + 1) != square)
    deed = f"works because {piece(board, pin.front)} is pinned to {piece(board, pin.back)}"
    return (deed, prize) if prize else None


def _could_stop_mate(board: chess.Board, pinned: Square) -> bool:
    king = board.king(board.turn)
    if king is None or len(board.checkers()) != 1 or not board.is_checkmate():
        return False
    (checker,) = board.checkers()
    wanted = chess.between(checker, king) | chess.BB_SQUARES[checker]
    return any(board.generate_pseudo_legal_moves(chess.BB_SQUARES[pinned], wanted))


def _pinned_target(line: Variation, at: int, pin: Alignment) -> tuple[str, int] | None:
    """The pinned piece is lost because it cannot flee, or it flees and the other is lost."""
    board, square = line.boards[at + 1], line.moves[at].to_square
    front, back = piece(board, pin.front), piece(board, pin.back)
    prize = value_at(board, pin.back) if _takes(line, at, pin.slider, pin.back) else 0
    if not prize and value_at(board, pin.front) > 1 and _is_taken_in_pin(line, at, pin):
        prize = value_at(board, pin.front)
    if not prize:
        return None
    if square == pin.slider:
        return f"pins {front} to {back}", prize
    if pin.front in board.attacks(square):
        return f"attacks {front} while it is pinned to {back}", prize
    return None


def _is_taken_in_pin(line: Variation, at: int, pin: Alignment) -> bool:
    if not _prize(line, at, pin.front):
        return False
    taken_at = line.capture_of(pin.front, at + 1)
    assert taken_at is not None
    return line.moves[taken_at].to_square in chess.SquareSet.ray(pin.slider, pin.back)


def _trapped_piece(line: Variation, at: int) -> Iterator[Motif]:
    board, square = line.boards[at + 1], line.moves[at].to_square
    for target in enemies_attacked(board, square) - board.pawns - board.kings:
        if (prize := _prize(line, at, target)) and geometry.is_trapped(board, target):
            deed = f"traps {piece(board, target)}"
            yield Motif("trapped_piece", at, deed, ((square, target),), prize)


def _removed_defender(line: Variation, at: int) -> Iterator[Motif]:
    """A defender is taken or forced away, and the next move lands where it defended."""
    if at + 2 >= len(line):
        return
    before, (move, reply, follow_up) = line.boards[at], line.moves[at : at + 3]
    square, then = follow_up.to_square, line.boards[at + 2]
    is_mate = line.boards[at + 3].is_checkmate()
    prize = MATE_VALUE if is_mate else _captured_value(line, at + 2)
    is_still_defended = line.victim(at + 3) == square
    if not prize or is_still_defended or square in (move.to_square, reply.to_square):
        return
    guards = before.attackers(not line.attacker, square)
    has_stayed = before.piece_at(square) and before.piece_at(square) == then.piece_at(square)
    what = piece(before, square) if has_stayed and not is_mate else chess.square_name(square)
    if move.to_square in guards and line.victim(at + 1) == move.to_square:
        deed = f"removes {piece(before, move.to_square)}, the defender of {what}"
        yield Motif("removed_defender", at, deed, ((move.to_square, square),), prize)
    elif reply.from_square in guards and square not in then.attacks(reply.to_square):
        is_forced = line.victim(at + 1) == move.to_square or line.boards[at + 1].is_check()
        if is_forced and follow_up.from_square != move.to_square and (prize > 1 or not at):
            deed = f"draws {piece(before, reply.from_square)} away from the defence of {what}"
            yield Motif("removed_defender", at, deed, ((reply.from_square, square),), prize)


def _mate_threat(line: Variation, at: int) -> Iterator[Motif]:
    """The defender stops the mate, and loses something to the next move."""
    prize = _captured_value(line, at + 2)
    if (
        prize > 1
        and not _ends_in_mate(line)
        and (mate := geometry.threatened_mate(line.boards[at + 1]))
    ):
        deed = f"threatens mate on {chess.square_name(mate.to_square)}"
        yield Motif("mate_threat", at, deed, ((mate.from_square, mate.to_square),), prize)


def _promotion(line: Variation, at: int) -> Iterator[Motif]:
    if promotion := line.moves[at].promotion:
        square = line.moves[at].from_square
        for move in reversed(line.moves[:at:2]):
            square = move.from_square if move.to_square == square else square
        deed = f"promotes the pawn from {chess.square_name(square)}"
        yield Motif("promotion", at, deed, (), geometry.VALUES[promotion] - 1)


# Of two motifs that win the same, the earlier here explains more.
_FINDERS: tuple[Callable[[Variation, int], Iterator[Motif]], ...] = (
    _hanging_piece,
    _discovered_attack,
    _fork,
    _skewer,
    _pin,
    _trapped_piece,
    _removed_defender,
    _mate_threat,
)
