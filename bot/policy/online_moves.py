"""When to ask an online source, and which legal move to take from its answer."""

from collections.abc import Sequence
from dataclasses import dataclass

import chess

from bot.config.online import CloudSettings, ExplorerSettings, OnlineSource
from bot.lichess.responses import (
    CloudEvaluation,
    CloudLine,
    ExplorerMove,
    ExplorerPosition,
    TablebasePosition,
)
from bot.model.records import Assessment
from bot.model.reports import Choice
from engine import risks_draw

LONGEST_LOOK_UP_S = 2.0
CLOCK_SHARE = 1 / 30
# A mate gets a score near this, so that it compares with other lines.
_MATE_CP = 10**6
_SHORTEST_THREEFOLD = 8  # in plies
_WDL = {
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
class TablebaseMoves:
    """The moves that keep a tablebase's result (WDL), best first."""

    moves: tuple[chess.Move, ...]
    wdl: int | None  # None if the moves are known and the result is not


def look_up_time_s(remaining_s: float) -> float:
    return min(LONGEST_LOOK_UP_S, remaining_s * CLOCK_SHARE)


def may_ask(source: OnlineSource, remaining_s: float, initial_s: float) -> bool:
    return source.enabled and remaining_s >= source.min_time and initial_s <= source.max_time


def cloud_choices(board: chess.Board, found: CloudEvaluation, rules: CloudSettings) -> list[Choice]:
    """Return the moves to pick from, or none if one risks a draw that the cloud cannot see."""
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


def tablebase_moves(board: chess.Board, found: TablebasePosition) -> TablebaseMoves | None:
    """Return None if any listed move is illegal: the answer is then about another position."""
    moves = [_legal(board, entry.uci) for entry in found.moves]
    if found.category not in _WDL or not moves or not all(moves):
        return None
    results = [_WDL.get(entry.category) for entry in found.moves]
    kept = _where(moves, [result == results[0] for result in results])
    if (result := _WDL[found.category]) > 0:
        # A tablebase counts the fifty moves, but knows nothing of repetition.
        kept = tuple(move for move in kept if not _allows_threefold(board, move))
    return TablebaseMoves(kept, result) if kept else None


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
