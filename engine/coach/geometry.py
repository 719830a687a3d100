"""What pieces attack, defend and stand in front of, in one position."""

from collections.abc import Iterator
from typing import NamedTuple

import chess
from chess import Board, Color, Square

# The king's value only ranks it above the others.
VALUES = {
    chess.PAWN: 1,
    chess.KNIGHT: 3,
    chess.BISHOP: 3,
    chess.ROOK: 5,
    chess.QUEEN: 9,
    chess.KING: 100,
}


class Alignment(NamedTuple):
    """A bishop, rook or queen attacks one enemy piece, and another stands next in that line."""

    slider: Square
    front: Square
    back: Square


def value_at(board: Board, square: Square) -> int:
    return VALUES.get(board.piece_type_at(square) or 0, 0)


def sliders(board: Board, color: Color) -> chess.SquareSet:
    return chess.SquareSet(board.occupied_co[color] & (board.bishops | board.rooks | board.queens))


def enemies_attacked(board: Board, square: Square) -> chess.SquareSet:
    return board.attacks(square) & board.occupied_co[not board.color_at(square)]


def defenders(board: Board, square: Square, attacker: Square) -> chess.SquareSet:
    """Return the pieces that could take back, were it not for pins, if `attacker` went there."""
    occupied = board.occupied & ~chess.BB_SQUARES[attacker]
    return board.attackers(not board.color_at(attacker), square, occupied)


def threatens(board: Board, attacker: Square, victim: Square) -> bool:
    """Whether the attack must be answered: the victim is worth more, or has no defender."""
    is_dearer = value_at(board, victim) > value_at(board, attacker)
    return is_dearer or not defenders(board, victim, attacker)


def is_en_prise(board: Board, square: Square) -> bool:
    attackers = board.attackers(not board.color_at(square), square)
    return any(threatens(board, attacker, square) for attacker in attackers)


def alignments(board: Board, color: Color) -> Iterator[Alignment]:
    """`color` has the slider."""
    for slider in sliders(board, color):
        attacked = enemies_attacked(board, slider)
        for front in attacked:
            without = board.copy(stack=False)
            without.remove_piece_at(front)
            for back in enemies_attacked(without, slider) - attacked:
                yield Alignment(slider, front, back)


def pins(board: Board, color: Color) -> list[Alignment]:
    """Return the pins by `color`, to the king or to another piece that would be lost."""
    return [
        line
        for line in alignments(board, color)
        if value_at(board, line.back)
        > max(value_at(board, line.front), value_at(board, line.slider))
    ]


def is_trapped(board: Board, square: Square) -> bool:
    """Whether this piece of the side to move is attacked, and is lost wherever it goes."""
    if board.is_check() or board.is_pinned(board.turn, square) or not is_en_prise(board, square):
        return False
    for move in board.generate_legal_moves(chess.BB_SQUARES[square]):
        is_fair_trade = value_at(board, move.to_square) >= value_at(board, square)
        if is_fair_trade or not is_en_prise(after(board, move), move.to_square):
            return False
    return True


def threatened_mate(board: Board) -> chess.Move | None:
    """Return a move by which the side that has just moved would mate, if it moved again."""
    if board.is_check():
        return None
    passed = after(board, chess.Move.null())
    return next((move for move in passed.legal_moves if after(passed, move).is_checkmate()), None)


def after(board: Board, move: chess.Move) -> Board:
    moved = board.copy(stack=False)
    moved.push(move)
    return moved
