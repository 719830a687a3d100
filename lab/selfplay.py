"""An engine plays itself, and its quiet positions become samples."""

import random
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

import chess
import numpy as np

from lab.players import Game, Info, Player, RunningPlayer
from lab.samples import Samples, Snapshot, pack, snapshot

MAX_RANDOM_PLIES = 2
# Neighbouring positions teach much the same, so a game may follow a line for several plies.
STRIDES = (2, 3)
LOPSIDED_SHARE = 0.12
# Most games are adjudicated. These go on, so that the samples show how a won game is finished.
PLAYED_OUT_SHARE = 0.12
WON_SCORE = 450
WON_SEARCHES = 3
DRAWN_SCORE = 8
DRAWN_SEARCHES = 8
MAX_SEARCHES = 120
MAX_SAMPLE_SCORE = 3000
# Engines shrink their scores as the fifty moves run out, which a sample does not record.
MAX_SAMPLE_HALFMOVE_CLOCK = 24

parse_move = cache(chess.Move.from_uci)


@dataclass(frozen=True)
class ShardJob:
    index: int
    seed: str
    teacher: Player
    limits: str
    openings: list[str]


def play_shard(job: ShardJob) -> tuple[int, Samples]:
    """Play one game from each of the job's openings, and return the samples, shuffled."""
    rng = random.Random(job.seed)
    snapshots: list[Snapshot] = []
    scores: list[int] = []
    results: list[int] = []
    with RunningPlayer(job.teacher, chess960=True) as teacher:
        for opening in job.openings:
            game = Game(vary(chess.Board(opening, chess960=True), rng))
            kept, result = play_game(teacher, job.limits, game, rng)
            snapshots += kept
            scores += kept.values()
            results += [result] * len(kept)
    samples = pack(snapshots, scores, results)
    return job.index, samples[np.random.default_rng(rng.getrandbits(64)).permutation(len(samples))]


def vary(board: chess.Board, rng: random.Random) -> chess.Board:
    """Add a few random moves, and now and then take men off to unbalance the material."""
    for _ in range(rng.randint(1, MAX_RANDOM_PLIES)):
        if moves := list(board.legal_moves):
            board.push(rng.choice(moves))
    if rng.random() < LOPSIDED_SHARE:
        thinned = board.copy(stack=False)
        men = list(chess.SquareSet(board.occupied & ~board.kings))
        for square in rng.sample(men, min(len(men), rng.randint(2, 7))):
            thinned.remove_piece_at(square)
        thinned.castling_rights = thinned.clean_castling_rights()
        thinned.ep_square = None
        if thinned.is_valid():
            return thinned
    return board.copy(stack=False)


def play_game(
    teacher: RunningPlayer, limits: str, game: Game, rng: random.Random
) -> tuple[dict[Snapshot, int], int]:
    """The game's quiet positions with their scores, and its result in White's half-points."""
    board = game.board
    is_played_out = rng.random() < PLAYED_OUT_SHARE
    kept: dict[Snapshot, int] = {}
    won = drawn = 0
    for _ in range(MAX_SEARCHES):
        reply = teacher.go(game.position, limits)
        if not reply.best.moves or reply.best.score is None:
            return kept, 2 * (board.turn == chess.BLACK) if board.is_checkmate() else 1
        score = for_white(board, reply.best.score)
        won = won + 1 if abs(score) >= WON_SCORE else 0
        drawn = drawn + 1 if abs(score) <= DRAWN_SCORE else 0
        if abs(score) > MAX_SAMPLE_SCORE or (won >= WON_SEARCHES and not is_played_out):
            return kept, 2 if score > 0 else 0
        if drawn >= DRAWN_SEARCHES:
            break
        moves = [parse_move(move) for move in reply.best.moves[: rng.randint(*STRIDES)]]
        if board.halfmove_clock <= MAX_SAMPLE_HALFMOVE_CLOCK:
            kept.update(line_ends(board, reply.lines))
            if is_quiet(board, moves[0]):
                kept[snapshot(board)] = score
        for move in moves:
            game.play(move)
    return kept, 1


def for_white(board: chess.Board, score: int) -> int:
    return score if board.turn == chess.WHITE else -score


def line_ends(board: chess.Board, lines: list[Info]) -> Iterator[tuple[Snapshot, int]]:
    """A line's last position is quiet, and gave the line its score: one search, many samples."""
    for line in lines:
        # A score of 0 is most often a repetition.
        if not (score := line.score) or abs(score) > MAX_SAMPLE_SCORE:
            continue
        end = board.copy(stack=False)
        for move in line.moves:
            end.push(parse_move(move))
        if not end.is_check():
            yield snapshot(end), for_white(board, score)


def is_quiet(board: chess.Board, best_move: chess.Move) -> bool:
    """Whether a static evaluation could know the score: quiescence search handles the rest."""
    return not (best_move.promotion or board.is_capture(best_move) or board.is_check())
