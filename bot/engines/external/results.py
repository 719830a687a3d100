"""Turns our limits into python-chess's, and an external engine's answer into our result."""

from dataclasses import dataclass

import chess
from chess.engine import InfoDict, Limit

from bot.engines.interface import SearchJob
from engine import Line, SearchResult
from engine.results import score_of_mate

# A greater score would be read as a mate, and a greater count would not fit the records.
MOST_CENTIPAWNS = 30_000
MOST_COUNTED = 2**53
LONGEST_LINE = 100


@dataclass(frozen=True, kw_only=True)
class ExternalResult(SearchResult):
    """What the engine leaves out is 0."""

    engine_name: str
    has_score: bool


class ResignationError(Exception):
    """The engine has resigned in place of a move, which XBoard allows."""


def has_score(found: SearchResult) -> bool:
    return not isinstance(found, ExternalResult) or found.has_score


def limit_of(job: SearchJob) -> Limit:
    limits, ours, theirs = job.limits, job.limits.clock, job.their_clock
    move_time_s = None if limits.move_time_ms is None else _seconds(limits.move_time_ms)
    # An XBoard engine is told the time control again whenever `clock_id` changes.
    limit = Limit(move_time_s, limits.depth, limits.nodes, clock_id=move_time_s or "clock")
    if ours and theirs:
        white, black = (ours, theirs) if job.board.turn == chess.WHITE else (theirs, ours)
        limit.white_clock, limit.white_inc = map(_seconds, (white.remaining_ms, white.increment_ms))
        limit.black_clock, limit.black_inc = map(_seconds, (black.remaining_ms, black.increment_ms))
    return limit


def _seconds(milliseconds: float) -> float:
    """XBoard engines expect no decimal point in a whole number."""
    return milliseconds / 1000 if milliseconds % 1000 else int(milliseconds // 1000)


def result_of(
    info: InfoDict, chosen: tuple[chess.Move, ...], engine_name: str, elapsed_ms: float
) -> ExternalResult:
    """`chosen` has the move, and perhaps the expected reply. A line that differs is out of date."""
    line = tuple(info.get("pv", ()))[:LONGEST_LINE]
    if line[: len(chosen)] != chosen or not all(line):
        line = chosen
    score_cp = 0
    # "Mate 0" beside a legal move is a miscount, which could mean either side's mate.
    if (score := info.get("score")) and score.relative.mate() == 0:
        score = None
    if score:
        mate_in, centipawns = score.relative.mate(), score.relative.score() or 0
        score_cp = max(-MOST_CENTIPAWNS, min(centipawns, MOST_CENTIPAWNS))
        score_cp = score_cp if mate_in is None else score_of_mate(mate_in)
    depth, seldepth, nodes, hashfull = (
        max(0, min(count or 0, MOST_COUNTED))
        for count in (
            info.get("depth"),
            info.get("seldepth"),
            info.get("nodes"),
            info.get("hashfull"),
        )
    )
    return ExternalResult(
        (Line(line, score_cp, depth, None),),
        seldepth,
        nodes,
        elapsed_ms,
        hashfull,
        engine_name=engine_name,
        has_score=score is not None,
    )
