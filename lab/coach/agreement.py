"""Compares the review with Lichess's own analysis, and with the themes of its puzzles."""

import csv
import random
import statistics
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import NamedTuple, TypeVar

import chess
import chess.pgn

import engine
from engine.coach.advice import last_moves_purpose
from lab.benchmarking.figures import Figure
from lab.coach.sentence_claims import FalseClaimError, check_purpose, check_review
from lab.errors import LabError
from lab.jobs.workers import run_jobs

T = TypeVar("T")

THEMES = {
    "hangingPiece": "hanging_piece",
    "fork": "fork",
    "pin": "pin",
    "skewer": "skewer",
    "discoveredAttack": "discovered_attack",
    "backRankMate": "back_rank_mate",
}
JUDGEMENTS = {chess.pgn.NAG_BLUNDER: "blunder", chess.pgn.NAG_MISTAKE: "mistake"}
SERIOUS = ("mistake", "blunder")
PUZZLES_PER_JOB = 25
PURPOSES_PER_GAME = 3
USUAL_PLIES = 80


@dataclass(frozen=True)
class AnalysedGame:
    fen: str
    moves: list[chess.Move]
    judgements: list[str | None]


class GameOutcome(NamedTuple):
    # Each move has Lichess's judgement, and then ours.
    judgements: list[tuple[str | None, str | None]]
    seconds: float
    reasons: list[bool]
    sentences: int
    false_claims: list[str]


class PuzzleOutcome(NamedTuple):
    themes: set[str]
    motifs: set[str]
    false_claims: list[str]


def part_of(items: Sequence[T], is_held_out: bool, most: int) -> list[T]:
    """Every second one is held out from the work on the coach."""
    part = list(items[is_held_out::2])
    random.Random(1).shuffle(part)
    return part[:most]


def read_analysed(path: Path) -> list[AnalysedGame]:
    games = []
    try:
        with path.open(encoding="utf-8-sig") as text:
            while game := chess.pgn.read_game(text):
                nodes = list(game.mainline())
                judged = [next(filter(None, map(JUDGEMENTS.get, n.nags)), None) for n in nodes]
                games.append(AnalysedGame(game.board().fen(), [n.move for n in nodes], judged))
    except (OSError, ValueError) as error:
        raise LabError(f"cannot read {path}: {error}") from None
    return games


def read_puzzles(path: Path) -> list[tuple[str, str, str]]:
    try:
        with path.open(encoding="utf-8-sig", newline="") as text:
            rows = [(row["FEN"], row["Moves"], row["Themes"]) for row in csv.DictReader(text)]
    except (OSError, ValueError, KeyError, csv.Error) as error:
        raise LabError(f"cannot read {path} as Lichess's puzzles: {error}") from None
    # A file that was joined from several has their headings among its rows.
    return [row for row in rows if row[0] != "FEN"]


def _false_claims(board: chess.Board, review: engine.Review) -> Iterator[str]:
    replay = board.root()
    for move in review.moves:
        try:
            if move.text:
                check_review(replay, move)
        except FalseClaimError as error:
            yield f"{replay.fen()}, {move.label}: {error}, in {move.text!r}"
        replay.push(move.move)


def _false_purposes(board: chess.Board) -> Iterator[str]:
    for plies in random.Random(board.fen()).choices(range(1, board.ply() + 1), k=PURPOSES_PER_GAME):
        earlier = board.copy()
        while earlier.ply() > plies and len(earlier.move_stack) > 1:
            earlier.pop()
        purpose = last_moves_purpose(engine.Engine(16), earlier)
        earlier.pop()
        try:
            check_purpose(earlier, purpose)
        except FalseClaimError as error:
            yield f"{earlier.fen()}: {error}, in {purpose.text!r}"


def review_game(game: AnalysedGame) -> GameOutcome:
    board = chess.Board(game.fen)
    for move in game.moves:
        board.push(move)
    started = time.process_time()
    review = engine.review(board)
    seconds = time.process_time() - started
    return GameOutcome(
        list(zip(game.judgements, (move.judgement for move in review.moves), strict=True)),
        seconds,
        [bool(move.reason) for move in review.moves if move.judgement == "blunder"],
        sum(bool(move.text) for move in review.moves) + PURPOSES_PER_GAME,
        [*_false_claims(board, review), *_false_purposes(board)],
    )


def review_puzzles(puzzles: list[tuple[str, str, str]]) -> list[PuzzleOutcome]:
    outcomes = []
    for fen, moves, themes in puzzles:
        board = chess.Board(fen)
        board.push_uci(moves.split()[0])
        review = engine.review(board)
        wanted = {THEMES[theme] for theme in themes.split() if theme in THEMES}
        named = set(review.moves[0].motifs) & set(THEMES.values())
        outcomes.append(PuzzleOutcome(wanted, named, list(_false_claims(board, review))))
    return outcomes


def _share(
    name: str, hits: Sequence[bool], least: float | None = None, most: float | None = None
) -> Figure:
    return Figure(name, 100 * sum(hits) / max(len(hits), 1), most, "%", f"of {len(hits):,}", least)


def _claims(name: str, count: int, false_claims: list[str]) -> Figure:
    return Figure(
        name, len(false_claims), 0, "", "\n  ".join([f"in {count:,} texts", *false_claims])
    )


def check_games(games: list[AnalysedGame], workers: int) -> Iterator[Figure]:
    outcomes = list(run_jobs(review_game, games, workers))
    pairs = list(chain(*(outcome.judgements for outcome in outcomes)))
    found = [ours in SERIOUS for theirs, ours in pairs if theirs == "blunder"]
    confirmed = [theirs in SERIOUS for theirs, ours in pairs if ours == "blunder"]
    yield _share("Lichess's blunders that we call at least mistakes", found, least=85)
    yield _share("Our blunders that Lichess calls at least mistakes", confirmed, least=85)
    yield _share("Blunders with a reason", list(chain(*(outcome.reasons for outcome in outcomes))))
    false_claims = list(chain(*(outcome.false_claims for outcome in outcomes)))
    yield _claims(
        "False claims about games", sum(each.sentences for each in outcomes), false_claims
    )
    usual = [each for each in outcomes if len(each.judgements) >= USUAL_PLIES / 2] or outcomes
    times_s = [USUAL_PLIES * each.seconds / len(each.judgements) for each in usual]
    detail = f"on average, and {max(times_s):.2f} at most, by {len(usual)} games"
    yield Figure("Processor time for 40 moves", statistics.mean(times_s), 5, "s", detail)


def check_puzzles(puzzles: list[tuple[str, str, str]], workers: int) -> Iterator[Figure]:
    jobs = [puzzles[at : at + PUZZLES_PER_JOB] for at in range(0, len(puzzles), PUZZLES_PER_JOB)]
    outcomes = list(chain(*run_jobs(review_puzzles, jobs, workers)))
    recalled = [(theme, theme in each.motifs) for each in outcomes for theme in each.themes]
    for theme in Counter(theme for theme, _ in recalled):
        yield _share(f"Named: {theme}", [hit for other, hit in recalled if other == theme])
    yield _share("Lichess's themes that we name", [hit for _, hit in recalled], least=80)
    unlisted = [motif not in each.themes for each in outcomes for motif in each.motifs]
    yield _share("Our motifs that Lichess does not give", unlisted, most=20)
    false_claims = list(chain(*(outcome.false_claims for outcome in outcomes)))
    yield _claims("False claims about puzzles", len(outcomes), false_claims)
