"""The engine plays itself, very fast, to find positions that are worth scoring.

This goes straight to the kernel: python-chess would cost several times what the searches do.
"""

import random
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import NamedTuple

import chess

from engine import Engine, SearchControl, parse_fen
from engine.board.encoding import SETUP, encode_position
from engine.kernel.board.moves import Move, is_castling, is_en_passant
from engine.kernel.board.types import INFINITE
from engine.limits import MAX_NODES
from engine.native.loader import kernel

MAX_RANDOM_PLIES = 2
LOPSIDED_SHARE = 0.1
# Most games are adjudicated. These go on, so that the samples show how a won game is finished.
PLAYED_OUT_SHARE = 0.1
WON_SCORE = 450
WON_PLIES = 4
CRUSHING_SCORE = 2000
MAX_PLIES = 200
MAX_IDLE_PLIES = 30
# Neighbouring positions teach much the same, so most are passed over.
FORK_SHARE = 0.5
BRANCHES = 6


class Fork(NamedTuple):
    """A position in a game, and a few moves from it, each with the position that it reaches."""

    setup: bytearray
    branches: dict[Move, bytearray]


class PlayedGame(NamedTuple):
    forks: list[Fork]
    # White's half-points.
    result: int


def play_games(openings: list[str], depth: int, rng: random.Random) -> Iterator[PlayedGame]:
    searcher = Engine(hash_mb=1)._searchers[0]
    for opening in openings:
        yield play_game(searcher, vary(parse_fen(opening, chess960=True).board, rng), depth, rng)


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
    return board


def play_game(
    searcher: kernel.Searcher, start: chess.Board, depth: int, rng: random.Random
) -> PlayedGame:
    rules = kernel.Rules(encode_position(start))
    deadline = SearchControl()._deadline_ns
    is_played_out = rng.random() < PLAYED_OUT_SHARE
    forks: list[Fork] = []
    # Since the last capture or pawn move, latest first.
    recent = bytearray()
    won_plies = 0
    for ply in range(MAX_PLIES):
        setup = setup_of(rules)
        recent = setup + (recent if SETUP.unpack(setup)[-1] else b"")
        searcher.set_game(recent)
        moves = rules.moves()
        if not moves or len(recent) > MAX_IDLE_PLIES * SETUP.size or searcher.is_drawn():
            break
        searcher.begin(deadline)
        searcher.restrict(moves, MAX_NODES)
        score, line, _ = searcher.search_root(depth, -INFINITE, INFINITE)
        score *= 1 if start.turn ^ (ply & 1) else -1
        won_plies = won_plies + 1 if abs(score) >= WON_SCORE else 0
        if abs(score) >= CRUSHING_SCORE or (won_plies >= WON_PLIES and not is_played_out):
            return PlayedGame(forks, 2 if score > 0 else 0)
        if rng.random() < FORK_SHARE:
            # The best move and some that lose nothing at once, as a search would try them.
            others = rng.choices(moves, k=3 * BRANCHES)
            safe = (move for move in dict.fromkeys(others) if rules.exchange_wins(move, 0))
            if branches := branch_out(setup, chain(line[:1], safe)):
                forks.append(Fork(setup, branches))
        rules.play(line[0])
    return PlayedGame(forks, 1)


def setup_of(rules: kernel.Rules) -> bytearray:
    setup = bytearray(SETUP.size)
    rules.write_setup(setup)
    return setup


def branch_out(setup: bytearray, moves: Iterable[Move]) -> dict[Move, bytearray]:
    """Where the first few of `moves` lead, leaving out checks.

    The teacher is told of no castling or en passant rights, since a sample records none.
    """
    branches = {}
    for move in moves:
        branch = kernel.Rules(setup)
        branch.play(move)
        if not (is_castling(move) or is_en_passant(move) or branch.is_check()):
            branches[move] = setup_of(branch)
        if len(branches) == BRANCHES:
            break
    return branches
