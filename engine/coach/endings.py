"""Reasons that lie in how the game would end: a forced draw, or a pawn ending."""

import chess

from engine.coach.game_scores import ScoredLine
from engine.coach.variation import Variation
from engine.coach.words import Words

LONGEST_DRAW = 8
# Fewer checks than this could be a repetition that the defender has chosen.
FEWEST_CHECKS = 2
LONGEST_TRADE = 5
WON_PAWN_ENDING_CP = 300


def allowed_draw(moved: chess.Board, reply: ScoredLine, best_cp: int) -> Words | None:
    """`moved` is the position after the move, and `best_cp` the score that it gave up."""
    if reply.score_cp or best_cp <= 0:
        return None
    if draw := _how_it_is_drawn(moved):
        return Words(f"This {draw}.", "allowing a draw")
    draw = _forced_draw(moved, reply)
    return Words(f"This allows {draw}.", "allowing a draw") if draw else None


def missed_draw(board: chess.Board, best: ScoredLine) -> Words | None:
    draw = None if best.score_cp else _forced_draw(board, best)
    return Words(f"This misses {draw}.", "missing a draw") if draw else None


def _how_it_is_drawn(board: chess.Board) -> str | None:
    rules = {
        "is stalemate": board.is_stalemate(),
        "leaves too little to mate with": board.is_insufficient_material(),
        "draws by repetition": board.is_repetition(3),
        "draws by the fifty-move rule": board.is_fifty_moves(),
    }
    return next((words for words, applies in rules.items() if applies), None)


def _forced_draw(board: chess.Board, scored: ScoredLine) -> str | None:
    line, end = Variation(board, scored.moves[:LONGEST_DRAW]), board.copy()
    for plies, move in enumerate(line.moves, start=1):
        end.push(move)
        if draw := _how_it_is_drawn(end):
            return f"{line.san(plies)}, which {draw}"
        checks = [each.is_check() for each in line.boards[1 : plies + 1 : 2]]
        if end.is_repetition(2) and len(checks) >= FEWEST_CHECKS and all(checks):
            return f"a perpetual check: {line.san(plies)}"
    return None


def lost_pawn_ending(played: Variation, score_cp: int) -> Words | None:
    """`played` starts with the bad move, and `score_cp` is for its side."""
    plies = _plies_to_pawn_ending(played)
    if not plies or score_cp > -WON_PAWN_ENDING_CP:
        return None
    if plies == 1:
        return Words("This goes into a lost pawn ending.", "a pawn ending")
    return Words(f"After {played.san(plies, 1)}, the pawn ending is lost.", "a pawn ending")


def won_pawn_ending(better: Variation, score_cp: int) -> Words | None:
    plies = _plies_to_pawn_ending(better)
    if not plies or score_cp < WON_PAWN_ENDING_CP:
        return None
    text = f"This misses {better.san(plies)}, after which the pawn ending is won."
    return Words(text, "a pawn ending")


def _plies_to_pawn_ending(line: Variation) -> int | None:
    """Return 0 if the line starts in one."""
    boards = enumerate(line.boards[: LONGEST_TRADE + 1])
    return next((at for at, each in boards if each.occupied == each.pawns | each.kings), None)
