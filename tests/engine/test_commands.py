"""The engine's commands, as a person types them."""

import json
import re
import shlex
import sys

import pytest

from tests.engine.helpers import KIWIPETE, zeitnot
from tests.engine.networks import uniform_network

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


@pytest.mark.parametrize(("command", "flag"), [("explain", "--json"), ("perft", "--divide")])
def test_help_shows_a_flag_without_a_value(command, flag):
    output = zeitnot(command, "--help").stdout
    assert (flag in output, "bool" in output.lower()) == (True, False)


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
        (["explain", "startpos", "--after", "e5"], "not a legal move"),
        (["explain", "startpos", "--weights", "missing.toml"], "cannot read"),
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


def test_explain_leads_with_the_one_verdict_and_then_gives_the_board_and_the_rows():
    output = zeitnot("explain", "r2q2k1/pppp1ppp/8/8/8/8/PPPP1PPP/3QR1K1 w").stdout
    assert output.startswith("By a short search, ")
    assert len(re.findall(r"is equal|better|winning", output)) == 1
    assert "A piece's worth is" in output
    assert "8  r . . q . . k ." in output
    assert re.search(r"Rook on an open file .* e1", output)
    assert "By the rows, " in output


@pytest.mark.parametrize("fen", ["8/8/3k4/3Q4/8/8/8/K7 b", "8/8/8/1K6/8/8/Q4p2/6k1 w"])
def test_explain_takes_its_verdict_from_the_tablebases_that_it_is_given(syzygy_for, fen):
    arguments = "explain", fen, "--syzygy", str(syzygy_for(fen))
    shown = json.loads(zeitnot(*arguments, "--json").stdout)
    assert shown["tables"] == shown["search"]["verdict"] == "the position is a draw"
    assert (shown["search"]["score"], shown["search"]["disagrees"]) == (0, True)
    output = zeitnot(*arguments, "--no-search").stdout
    assert output.startswith("By the tablebases, the position is a draw.")
    assert re.findall(r"plays by the (\w+)", output) == ["tablebases"]


@pytest.mark.parametrize(
    ("arguments", "sentence"),
    [
        (["startpos"], "The engine plays by the network."),
        (["startpos", "--evaluation", "classical"], "The engine plays by the rows."),
        (["8/8/3k4/8/8/8/Q7/K7 w"], "The engine plays by that knowledge here."),
        (["8/8/8/1K6/8/8/Q4p2/6k1 w"], "In this ending the engine plays by the rows"),
    ],
)
def test_explain_says_which_number_the_engine_plays_by(arguments, sentence):
    assert sentence in zeitnot("explain", *arguments).stdout


def test_explain_consults_the_network_that_it_is_given(tmp_path):
    (tmp_path / "mine.nn").write_bytes(uniform_network(0, 0, output_bias=777))
    output = zeitnot("explain", "startpos", "--network", str(tmp_path / "mine.nn")).stdout
    assert "By the network, it is +7.77," in output


def test_explain_after_a_move_gives_changes_that_add_up():
    shown = json.loads(zeitnot("explain", KIWIPETE, "--after", "O-O", "--json").stdout)
    assert (
        sum(row["score"] for row in shown["changes"]) == shown["total"] - shown["before"]["total"]
    )
    assert " b kq " in shown["fen"]


def test_explain_reads_a_fen_a_line_and_goes_on_after_a_bad_one():
    lines = f"startpos\n\nnonsense\n{KIWIPETE}\n"
    run = zeitnot("explain", "-", "--json", "--weights", "material-only", input=lines)
    objects = [json.loads(line) for line in run.stdout.splitlines()]
    assert [(shown["phase"], shown["total"]) for shown in objects] == [(1, 0), (1, 0)]
    assert run.returncode == 2
    assert "line 3" in run.stderr


def test_analyse_shows_the_best_lines_in_san_from_whites_side():
    output = zeitnot("analyse", "r5k1/8/8/8/8/8/5PPP/6K1 b", "--depth", "4", "--lines", "2").stdout
    assert output.count("Depth ") == 4
    assert "#-1  1...Ra1#" in output.replace("... ", "...")
    assert output.endswith("Best move: Ra1#\n")


def test_analyse_shows_the_line_that_it_ends_on():
    *_, line, verdict = zeitnot(
        "analyse", "startpos", "--seconds", "0", "--lines", "1"
    ).stdout.splitlines()
    assert line.split()[2] == verdict.split()[-1]
