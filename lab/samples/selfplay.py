"""The engine plays itself, very fast, to find positions that are worth scoring.

This goes straight to the kernel: python-chess would cost several times what the searches do.
"""

import random
from collections.abc import Callable
from typing import TypeAlias

import chess

from engine import Engine, parse_fen
from engine.board.encoding import PACKED_POSITION, encode_position
from engine.kernel.board.moves import Move
from engine.kernel.board.types import INFINITE, UNDECIDED
from engine.limits import MAX_NODES
from engine.native.loader import kernel
from engine.search_control import Deadline

MAX_RANDOM_PLIES = 2
LOPSIDED_SHARE = 0.1
# Most games are adjudicated. These go on, so that the samples show how a won game is finished.
PLAYED_OUT_SHARE = 0.1
WON_SCORE = 450
WON_PLIES = 4
CRUSHING_SCORE = 2000
MAX_PLIES = 200
MAX_IDLE_PLIES = 30

# It is given each position of a game, the rules there, and the move that is about to be played.
TurnListener: TypeAlias = Callable[[bytearray, kernel.Rules, Move], None]


def new_worker() -> kernel.Worker:
    return Engine(hash_mb=1).search_threads.workers[0]


def varied_start(opening: str, rng: random.Random) -> chess.Board:
    """Add a few random moves, and sometimes remove pieces to unbalance the material."""
    board = parse_fen(opening, chess960=True).board
    for _ in range(rng.randint(1, MAX_RANDOM_PLIES)):
        if moves := list(board.legal_moves):
            board.push(rng.choice(moves))
    if rng.random() < LOPSIDED_SHARE:
        thinned = board.copy(stack=False)
        occupied = list(chess.SquareSet(board.occupied & ~board.kings))
        for square in rng.sample(occupied, min(len(occupied), rng.randint(2, 7))):
            thinned.remove_piece_at(square)
        thinned.castling_rights = thinned.clean_castling_rights()
        thinned.ep_square = None
        if thinned.is_valid():
            return thinned
    return board


def play_game(
    worker: kernel.Worker,
    start: chess.Board,
    depth: int,
    rng: random.Random,
    on_turn: TurnListener | None = None,
) -> int:
    """Return White's half-points."""
    rules = kernel.Rules(encode_position(start))
    deadline = Deadline().memory
    is_played_out = rng.random() < PLAYED_OUT_SHARE
    # The positions since the last capture or pawn move, latest first.
    recent = bytearray()
    won_plies = 0
    for ply in range(MAX_PLIES):
        packed = packed_position_of(rules)
        recent = packed + (recent if PACKED_POSITION.unpack(packed)[-1] else b"")
        worker.set_game(recent)
        if len(recent) > MAX_IDLE_PLIES * PACKED_POSITION.size or worker.outcome() != UNDECIDED:
            break
        worker.start_search(deadline)
        worker.set_root_moves(rules.moves(), MAX_NODES)
        score, line, _ = worker.search_root(depth, -INFINITE, INFINITE)
        score *= 1 if start.turn ^ (ply & 1) else -1
        won_plies = won_plies + 1 if abs(score) >= WON_SCORE else 0
        if abs(score) >= CRUSHING_SCORE or (won_plies >= WON_PLIES and not is_played_out):
            return 2 if score > 0 else 0
        if on_turn:
            on_turn(packed, rules, line[0])
        rules.make_move(line[0])
    return 1


def packed_position_of(rules: kernel.Rules) -> bytearray:
    packed = bytearray(PACKED_POSITION.size)
    rules.write_packed(packed)
    return packed
