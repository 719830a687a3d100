"""An engine for `protocol: python` that dies, hangs or cheats on one move in twenty."""

import os
import random
import signal
import subprocess
import time

import chess
import chess.engine

import engine

FAULT_RATE = 1 / 20
# This is far beyond the soak's strongest opponent, so that a loss stands out.
DEPTH = 8


def choose_move(board: chess.Board, limits: chess.engine.Limit) -> tuple[chess.Move, int]:
    if random.random() < FAULT_RATE:
        return random.choice([_die, _hang, _cheat])(board), 0
    found = engine.Engine(hash_mb=1).search(board, engine.Limits(depth=DEPTH))
    return found.move, found.score_cp


def _die(board: chess.Board) -> chess.Move:
    """It leaves a child of its own behind, which must not survive either."""
    subprocess.Popen(["sleep", "86400"])
    os.kill(os.getpid(), signal.SIGKILL)
    raise AssertionError


def _hang(board: chess.Board) -> chess.Move:
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    while True:
        time.sleep(86_400)


def _cheat(board: chess.Board) -> chess.Move:
    king, their_king = board.king(board.turn), board.king(not board.turn)
    return chess.Move(king or 0, their_king or 0)
