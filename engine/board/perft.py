"""Perft, and the search for the first position in which another engine's counts differ."""

from collections.abc import Callable
from typing import NamedTuple

import chess

from engine.board.encoding import decode_move, encode_position
from engine.errors import require_range
from engine.native.loader import kernel_for
from engine.search_control import SearchControl
from engine.variants import variant_of

MAX_PERFT_DEPTH = 20
# The kernel's perft cannot be interrupted, so it is given subtrees that take about a second.
MAX_KERNEL_DEPTH = 5


class PerftStoppedError(Exception):
    """The count was stopped, so there is none."""


def perft(board: chess.Board, depth: int, control: SearchControl | None = None) -> int:
    """The number of legal move sequences of this length."""
    require_range("depth", depth, 0, MAX_PERFT_DEPTH)
    if control and control.stop_requested:
        raise PerftStoppedError
    if depth > MAX_KERNEL_DEPTH:
        return sum(perft_by_move(board, depth, control).values())
    rules = kernel_for(variant_of(board).name).Rules(encode_position(board))
    return rules.perft(depth) if depth else 1


def perft_by_move(
    board: chess.Board, depth: int, control: SearchControl | None = None
) -> dict[str, int]:
    """Return the count under each first move, by its UCI name."""
    require_range("depth", depth, 1, MAX_PERFT_DEPTH)
    counts = {}
    for code in kernel_for(variant_of(board).name).Rules(encode_position(board)).moves():
        move = decode_move(code, board.chess960)
        child = board.copy(stack=False)
        child.push(move)
        counts[move.uci()] = perft(child, depth - 1, control)
    return dict(sorted(counts.items()))


class Disagreement(NamedTuple):
    """The position in which two engines differ. Its move stack leads there from the root."""

    board: chess.Board
    only_ours: list[str]
    only_theirs: list[str]


def find_disagreement(
    board: chess.Board, depth: int, peer: Callable[[chess.Board, int], dict[str, int]]
) -> Disagreement | None:
    """Follow the first differing count down to where the two list different moves.

    If a difference vanishes on the way down, the peer's count depends on the path. That position
    is then returned with no moves on either side.
    """
    require_range("depth", depth, 1, MAX_PERFT_DEPTH)
    board = board.copy(stack=False)
    for remaining in range(depth, 0, -1):
        ours, theirs = perft_by_move(board, remaining), peer(board, remaining)
        if ours == theirs and not board.move_stack:
            return None
        if ours == theirs or ours.keys() != theirs.keys() or remaining == 1:
            break
        board.push_uci(next(move for move in ours if ours[move] != theirs[move]))
    return Disagreement(board, sorted(ours.keys() - theirs), sorted(theirs.keys() - ours))
