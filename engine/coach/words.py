"""Names pieces, sides and lists in English."""

from collections.abc import Iterable
from typing import NamedTuple

import chess


class Words(NamedTuple):
    text: str
    # This is the kind of the error, by which errors can be counted.
    cause: str


def side(color: chess.Color) -> str:
    return chess.COLOR_NAMES[color].title()


def kind(board: chess.Board, square: chess.Square) -> str:
    piece_type = board.piece_type_at(square)
    assert piece_type
    return chess.piece_name(piece_type)


def piece(board: chess.Board, square: chess.Square) -> str:
    return f"the {kind(board, square)} on {chess.square_name(square)}"


def listed(items: Iterable[str]) -> str:
    *others, last = items
    return f"{', '.join(others)} and {last}" if others else last


def sentence(text: str) -> str:
    return f"{text[0].upper()}{text[1:]}."
