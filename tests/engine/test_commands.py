"""The engine's commands, as a person types them."""

import shlex
import sys

import pytest

from tests.engine.helpers import KIWIPETE, zeitnot

PEER_THAT_FORGETS_EN_PASSANT = """
import sys, chess

def moves(board):
    return [move for move in board.legal_moves if not board.is_en_passant(move)]

def count(board, move, depth):
    board.push(move)
    leaves = sum(count(board, reply, depth - 1) for reply in moves(board)) if depth else 1
    board.pop()
    return leaves

for line in sys.stdin:
    words = line.split()
    if words[0] == "uci":
        print("uciok", flush=True)
    elif words[0] == "position":
        board = chess.Board(" ".join(words[2:8]))
        for move in words[9:]:
            board.push_uci(move)
    elif words[0] == "go":
        for move in moves(board):
            print(f"{move}: {count(board, move, int(words[2]) - 1)}")
        print("Nodes searched: 0", flush=True)
"""


def python(*arguments):
    return shlex.join([sys.executable, *arguments])


def test_bestmove_prints_one_move_and_puts_notices_elsewhere():
    run = zeitnot("bestmove", "6k1/5ppp/8/8/8/8/8/R3K3 w KQ -", "--depth", "3")
    assert run.stdout == "a1a8\n"
    assert "dropped the castling rights K" in run.stderr


def test_perft_divide_lists_each_move():
    lines = zeitnot("perft", KIWIPETE, "2", "--divide").stdout.splitlines()
    assert "e1g1: 43" in lines
    assert lines[-1] == "Nodes searched: 2039"


def test_perft_against_an_engine_that_agrees():
    run = zeitnot("perft", KIWIPETE, "3", "--against", python("-m", "engine.uci"))
    assert (run.returncode, run.stdout[:10]) == (0, "Both agree")


def test_perft_against_descends_to_the_position_at_fault():
    peer = python("-c", PEER_THAT_FORGETS_EN_PASSANT)
    run = zeitnot("perft", "4k3/3p4/8/8/4P3/8/8/4K3 w - -", "3", "--against", peer)
    assert run.returncode == 1
    assert "After the moves:  e4e5 d7d5\nOnly Zeitnot has: e5d6\n" in run.stdout


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["bestmove", "8/8/8/8/8/8/8/K7 w - -"], "Black has no king"),
        (["bestmove", "7k/5Q2/6K1/8/8/8/8/8 b - -"], "stalemate"),
        (["perft", "startpos", "99"], "depth must be"),
        (["perft", "startpos", "2", "--against", "no-such-engine"], "cannot start"),
        (["perft", "startpos", "2", "--against", python("-c", "pass")], "not a UCI engine"),
    ],
)
def test_a_mistake_exits_with_2_and_its_cause(arguments, cause):
    run = zeitnot(*arguments)
    assert run.returncode == 2
    assert cause in run.stderr
    assert "Traceback" not in run.stderr
