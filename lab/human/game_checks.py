"""Checks that the rated opponent holds together over whole games."""

import random
import statistics
from collections.abc import Callable, Iterator
from itertools import chain, pairwise
from typing import NamedTuple

import chess

from engine import RATINGS, Engine, Limits
from lab.benchmarking.figures import Figure
from lab.games.elo import estimate
from lab.games.players import Game, Player, RunningPlayer
from lab.human.games import HumanGame
from lab.human.held_out import BLITZ_AND_RAPID_S
from lab.human.move_checks import Trial
from lab.jobs.workers import run_jobs

GAMES_PER_JOB = 20
RATING_GAP = 200
DEFENDER_LIMITS = "depth 12"
# The least share of games that must be mated, in percent, by rating and piece.
MATING_TARGETS = {800: {}, 1200: {"Q": 90, "R": 75}} | {r: {"Q": 98, "R": 98} for r in (1600, 2000)}
STYLE_RATINGS = (800, 1400, 2000)
# People mostly resign lost games, so habits are compared only up to this ply.
STYLE_PLIES = 60
# White lacks a knight, a rook or the queen, and meets this rating.
ODDS = {"knight": (chess.B1, 2400), "rook": (chess.A1, 2200), "queen": (chess.D1, 1600)}
ODDS_NODES = 20_000

Mover = Callable[[Game], chess.Move]


class Pairing(NamedTuple):
    first: Limits
    second: Limits
    seed: int
    fen: str = chess.STARTING_FEN


def _mover(limits: Limits, seed: int) -> Mover:
    engine = Engine(hash_mb=1, seed=seed)
    return lambda game: engine.search(game.board, limits).move


def _play(board: chess.Board, white: Mover, black: Mover) -> chess.Board:
    game = Game(board)
    while not game.outcome():
        game.play((white if board.turn else black)(game))
    return board


def points_of(board: chess.Board, colour: chess.Color) -> float:
    return float(board.turn != colour) if board.is_checkmate() else 0.5


def play_games(pairing: Pairing) -> list[chess.Board]:
    """The first player has White in every game."""
    white = _mover(pairing.first, 2 * pairing.seed)
    black = _mover(pairing.second, 2 * pairing.seed + 1)
    return [_play(chess.Board(pairing.fen), white, black) for _ in range(GAMES_PER_JOB)]


def games_between(
    white: Limits, black: Limits, games: int, workers: int, fen: str = chess.STARTING_FEN
) -> list[chess.Board]:
    jobs = [Pairing(white, black, seed, fen) for seed in range(0, games, GAMES_PER_JOB)]
    return list(chain(*run_jobs(play_games, jobs, workers)))


def check_ladder(trial: Trial) -> Iterator[Figure]:
    for low, high in pairwise(RATINGS[::RATING_GAP]):
        # No game depends on a search here, so one node is enough to return the move.
        weaker, stronger = Limits(nodes=1, rating=low), Limits(nodes=1, rating=high)
        as_white = games_between(stronger, weaker, trial.games // 2, trial.workers)
        as_black = games_between(weaker, stronger, trial.games // 2, trial.workers)
        pairs = zip(as_white, as_black, strict=True)
        gap = estimate(
            [(points_of(a, chess.WHITE) + points_of(b, chess.BLACK)) / 2 for a, b in pairs]
        )
        detail = f"95%: {gap.low:.0f} to {gap.high:.0f}, in {2 * len(as_white)} games"
        yield Figure(f"{high} against {low}", gap.elo, 350, "Elo", detail, least=100)


class MatingJob(NamedTuple):
    piece: str
    rating: int
    defender: Player
    seed: int


def _against_bare_king(piece: str, rng: random.Random) -> chess.Board:
    while True:
        squares = rng.sample(chess.SQUARES, 3)
        board = chess.Board(None)
        board.set_piece_map(
            dict(zip(squares, map(chess.Piece.from_symbol, f"kK{piece}"), strict=True))
        )
        if board.is_valid():
            return board


def try_to_mate(job: MatingJob) -> list[chess.Board]:
    rng, attack = random.Random(job.seed), _mover(Limits(nodes=1, rating=job.rating), job.seed)
    with RunningPlayer(job.defender) as defender:

        def defend(game: Game) -> chess.Move:
            return game.board.parse_uci(defender.go(game.position, DEFENDER_LIMITS).move)

        return [
            _play(_against_bare_king(job.piece, rng), attack, defend) for _ in range(GAMES_PER_JOB)
        ]


def check_mates(trial: Trial) -> Iterator[Figure]:
    for rating, targets in MATING_TARGETS.items():
        for piece in "QR":
            seeds = range(0, trial.games // 2, GAMES_PER_JOB)
            jobs = [MatingJob(piece, rating, trial.judge, seed) for seed in seeds]
            ends = list(chain(*run_jobs(try_to_mate, jobs, trial.workers)))
            moves = [board.fullmove_number for board in ends if board.is_checkmate()]
            detail = (
                f"of {len(ends)} games, in {sum(moves) / max(len(moves), 1):.0f} moves on average"
            )
            share, least = 100 * len(moves) / len(ends), targets.get(piece)
            yield Figure(f"K{piece} against K at {rating}", share, None, "% mated", detail, least)


def _final_board(game: HumanGame) -> chess.Board:
    *_, (board, _) = game.positions()
    return board


def _habits(board: chess.Board) -> dict[str, float]:
    """Count, for each hundred moves, the things by which a program is given away."""
    replay, moves = board.root(), board.move_stack[:STYLE_PLIES]
    counts = dict.fromkeys(("Captures", "Checks", "Castlings", "Moves straight back"), 0)
    for ply, move in enumerate(moves):
        counts["Captures"] += replay.is_capture(move)
        counts["Checks"] += replay.gives_check(move)
        counts["Castlings"] += replay.is_castling(move)
        back = chess.Move(move.to_square, move.from_square)
        counts["Moves straight back"] += ply >= 2 and moves[ply - 2] == back
        replay.push(move)
    return {name: 100 * count / len(moves) for name, count in counts.items()}


def check_habits(trial: Trial) -> Iterator[Figure]:
    for rating in STYLE_RATINGS:
        limits = Limits(nodes=1, rating=rating)
        ours = games_between(limits, limits, trial.games // 2, trial.workers)
        theirs = [
            _final_board(game)
            for game in trial.every_game
            if game.estimated_seconds in BLITZ_AND_RAPID_S
            and all(abs(each - rating) <= 100 for each in game.ratings)
            and game.sans.count(" ") >= STYLE_PLIES
        ][: 2 * trial.games]
        long_enough = [board for board in ours if board.ply() > STYLE_PLIES]
        if theirs and long_enough:
            model, people = (
                [_habits(board) for board in boards] for boards in (long_enough, theirs)
            )
            for name in model[0]:
                mean, peoples = (
                    statistics.mean(each[name] for each in side) for side in (model, people)
                )
                yield Figure(
                    f"{name} at {rating}", mean, None, "in 100 moves", f"(people {peoples:.3g})"
                )
        draws = 100 * statistics.mean(not board.is_checkmate() for board in ours)
        yield Figure(f"Draws at {rating}", draws, None, "%", f"of {len(ours)} games against itself")


def _whites_pieces_at(board: chess.Board, ply: int) -> int:
    replay = board.root()
    for move in board.move_stack[:ply]:
        replay.push(move)
    return (replay.occupied_co[chess.WHITE] & ~replay.pawns & ~replay.kings).bit_count()


def check_odds(trial: Trial) -> Iterator[Figure]:
    for piece, (square, rating) in ODDS.items():
        start = chess.Board()
        start.remove_piece_at(square)
        for gives_odds in (False, True):
            giver, taker = (
                Limits(nodes=ODDS_NODES, gives_odds=gives_odds),
                Limits(nodes=1, rating=rating),
            )
            ends = games_between(giver, taker, trial.games // 4, trial.workers, start.fen())
            score = 100 * statistics.mean(points_of(board, chess.WHITE) for board in ends)
            draws = sum(not board.is_checkmate() for board in ends)
            pieces = statistics.mean(_whites_pieces_at(board, 40) for board in ends)
            name = (
                f"Without a {piece} against {rating}, {'giving odds' if gives_odds else 'as usual'}"
            )
            detail = f"in {len(ends)} games; {draws} draws; {pieces:.1f} pieces left at move 20"
            yield Figure(name, score, None, "% scored", detail)
