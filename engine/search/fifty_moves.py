"""The choice among root moves that draw by the fifty-move rule.

The search scores them all alike. But in many interfaces the draw has to be claimed, so the move
should also be good if the game goes on.
"""

from dataclasses import replace

import chess

from engine.kernel.board.types import FIFTY_MOVES
from engine.results import SearchResult


def is_last_chance(board: chess.Board) -> bool:
    """Return whether the next move draws, unless it is a capture, a pawn move or mate."""
    return board.halfmove_clock >= FIFTY_MOVES - 1 and board.uci_variant != "crazyhouse"


def with_best_draw_first(
    result: SearchResult, board: chess.Board, best_draw: chess.Move
) -> SearchResult:
    """Give `best_draw` the rank of the first line that draws by the rule."""
    lines = list(result.lines)
    ranks = {
        line.moves[0]: rank
        for rank, line in enumerate(lines)
        if line.mate_in is None and not board.is_zeroing(line.moves[0])
    }
    first = min(ranks.values(), default=None)
    if first is None or any(line.moves[0] == best_draw for line in lines[: first + 1]):
        return result
    if best_draw in ranks:
        lines[ranks[best_draw]] = replace(lines[ranks[best_draw]], moves=lines[first].moves)
    lines[first] = replace(lines[first], moves=(best_draw,))
    return replace(result, lines=tuple(lines))
