"""When to ask an online source, and which legal move to take from its answer."""

from collections.abc import Sequence
from dataclasses import dataclass

import chess

from bot.answers import CloudEvaluation, CloudLine, ExplorerMove, ExplorerPosition, TablePosition
from bot.config.online import CloudSettings, ExplorerSettings, OnlineSource
from bot.records import Assessment
from bot.reports import Choice
from engine import risks_draw

LONGEST_LOOK_UP_S = 2.0
CLOCK_SHARE = 1 / 30
# A score for comparing lines, by which a nearer mate is better.
_MATE_CP = 10**6
_SHORTEST_THREEFOLD = 8  # in plies
_TABLE_RESULTS = {
    "win": 2,
    "syzygy-win": 2,
    "maybe-win": 1,
    "cursed-win": 1,
    "draw": 0,
    "blessed-loss": -1,
    "maybe-loss": -1,
    "syzygy-loss": -2,
    "loss": -2,
}


@dataclass(frozen=True)
class Shortlist:
    """The moves that keep a table's result, for the search to choose among."""

    moves: tuple[chess.Move, ...]
    table_result: int


def look_up_time_s(remaining_s: float) -> float:
    return min(LONGEST_LOOK_UP_S, remaining_s * CLOCK_SHARE)


def may_ask(source: OnlineSource, remaining_s: float, initial_s: float) -> bool:
    return source.enabled and remaining_s >= source.min_time and initial_s <= source.max_time


def cloud_choices(board: chess.Board, found: CloudEvaluation, rules: CloudSettings) -> list[Choice]:
    """Those to draw among. None if any risks a draw, of which the cloud knows nothing."""
    lines = [line for line in found.pvs if line.cp is not None or line.mate]
    if not lines or found.depth < rules.min_depth or found.knodes < rules.min_knodes:
        return []
    sign = 1 if board.turn == chess.WHITE else -1
    least = sign * _worth(lines[0]) - rules.max_score_difference
    good = [line for line in lines if sign * _worth(line) >= least]
    choices = [
        Choice(move, "cloud", _assess(line, sign, found.depth))
        for line in (good if rules.move_quality == "good" else lines[:1])
        if (move := _legal(board, line.moves.partition(" ")[0]))
    ]
    return _unless_risky(board, choices)


def explorer_choices(
    board: chess.Board, found: ExplorerPosition, rules: ExplorerSettings
) -> list[Choice]:
    def merit(entry: ExplorerMove) -> tuple[float, float]:
        wins = entry.white if board.turn == chess.WHITE else entry.black
        winrate = (wins + entry.draws / 2) / entry.games
        return (winrate, entry.games) if rules.sort == "winrate" else (entry.games, winrate)

    known = [entry for entry in found.moves if entry.games >= max(1, rules.min_games)]
    moves = (_legal(board, entry.uci) for entry in sorted(known, key=merit, reverse=True))
    return _unless_risky(board, [Choice(move, "explorer") for move in moves if move][:1])


def table_shortlist(board: chess.Board, found: TablePosition) -> Shortlist | None:
    """Best first. An answer with any move that is not legal is about some other position."""
    moves = [_legal(board, entry.uci) for entry in found.moves]
    if found.category not in _TABLE_RESULTS or not moves or not all(moves):
        return None
    results = [_TABLE_RESULTS.get(entry.category) for entry in found.moves]
    kept = _where(moves, [result == results[0] for result in results])
    if (result := _TABLE_RESULTS[found.category]) > 0:
        # The tables count the fifty moves, but know nothing of repetition.
        kept = tuple(move for move in kept if not _allows_threefold(board, move))
    return Shortlist(kept, result) if kept else None


def _unless_risky(board: chess.Board, choices: list[Choice]) -> list[Choice]:
    return [] if any(risks_draw(board, choice.move) for choice in choices) else choices


def _allows_threefold(board: chess.Board, move: chess.Move) -> bool:
    if board.halfmove_clock < _SHORTEST_THREEFOLD - 2:
        return False
    after = board.copy(stack=board.halfmove_clock)
    after.push(move)
    return after.can_claim_threefold_repetition()


def _where(moves: Sequence[chess.Move | None], flags: Sequence[bool]) -> tuple[chess.Move, ...]:
    return tuple(move for move, flag in zip(moves, flags, strict=True) if move and flag)


def _legal(board: chess.Board, uci: str) -> chess.Move | None:
    try:
        return board.parse_uci(uci) or None
    except ValueError:
        return None


def _worth(line: CloudLine) -> int:
    if line.mate:
        return (_MATE_CP if line.mate > 0 else -_MATE_CP) - 1000 * line.mate
    return line.cp or 0


def _assess(line: CloudLine, sign: int, depth: int) -> Assessment:
    if line.mate:
        return Assessment(mate_in=sign * line.mate, depth=depth)
    return Assessment(score_cp=sign * (line.cp or 0), depth=depth)
