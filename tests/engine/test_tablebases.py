import random
import shutil
import subprocess
import sys
from pathlib import Path

import chess
import chess.syzygy
import pytest

from engine import Clock, Engine, Limits, SearchControl, Tablebases
from tests.engine.helpers import board_after, is_over

ROOK_ENDING = "8/8/8/4k3/8/8/8/R3K3 w - - 0 1"
PAWN_ENDING = "8/8/4k3/8/8/4K3/4P3/8 w"


@pytest.fixture
def tablebases(own_syzygy):
    return Tablebases(str(own_syzygy))


def test_our_own_files_agree_with_the_published_ones(own_syzygy, outside_data):
    rng, compared = random.Random(1), 0
    with (
        chess.syzygy.open_tablebase(outside_data("syzygy")) as published,
        chess.syzygy.open_tablebase(own_syzygy) as own,
    ):
        for symbol in "QRBNPqrp" * 100:
            board = chess.Board(None)
            for each, square in zip(f"Kk{symbol}", rng.sample(chess.SQUARES, 3), strict=True):
                board.set_piece_at(square, chess.Piece.from_symbol(each))
            if board.is_valid():
                assert own.probe_wdl(board) == published.probe_wdl(board), board.fen()
                assert own.probe_dtz(board) == published.probe_dtz(board), board.fen()
                compared += 1
    assert compared > 500


@pytest.mark.slow
@pytest.mark.parametrize("move_quality", ["best", "suggest"])
@pytest.mark.parametrize(
    "fen", [ROOK_ENDING, PAWN_ENDING, "8/8/8/4k3/8/8/8/KBN5 w", "8/8/3r4/4k3/8/8/8/KQ6 w"]
)
def test_a_hard_win_is_finished_by_the_shallowest_search(syzygy_for, fen, move_quality):
    engine = Engine(hash_mb=1, tablebases=Tablebases([syzygy_for(fen)], move_quality=move_quality))
    board = board_after(fen)
    while not is_over(board):
        result = engine.search(board, Limits(depth=1))
        assert result.table_result == (2 if board.turn else -2)
        board.push(result.move)
    assert board.is_checkmate()


def test_only_moves_that_hold_the_draw_are_kept(tablebases):
    probe = tablebases.probe(board_after("8/4k3/8/8/4K3/4P3/8/8 b"))
    assert (probe.wdl, [move.uci() for move in probe.moves]) == (0, ["e7e6"])


def test_a_win_that_the_fifty_move_rule_spoils_is_no_win(tablebases):
    assert tablebases.probe(board_after(ROOK_ENDING)).wdl == 2
    assert tablebases.probe(board_after(ROOK_ENDING.replace("0 1", "90 80"))).wdl == 1
    assert tablebases.probe(board_after(ROOK_ENDING.replace("0 1", "90 80"), "a1a2")).wdl == -1


@pytest.mark.parametrize(("clock", "now", "then"), [(96, 2, -2), (97, None, None), (98, 1, 0)])
def test_a_result_that_a_rounded_dtz_would_decide_is_not_told(tablebases, clock, now, then):
    board = board_after(f"7k/8/5K2/8/8/8/8/R7 w - - {clock} 80")
    assert tablebases.probe(board).wdl == now
    board.push_san("Kg6")
    assert tablebases.probe(board).wdl == then


def test_a_win_is_never_repeated_away(tablebases):
    board = board_after(ROOK_ENDING)
    best = tablebases.probe(board).moves[0]
    for _ in range(2):
        board.push(best)
        reply = next(iter(board.legal_moves))
        board.push(reply)
        board.push(chess.Move(best.to_square, best.from_square))
        board.push(chess.Move(reply.to_square, reply.from_square))
    probe = tablebases.probe(board)
    assert probe.wdl == 2
    assert best not in probe.moves


def test_positions_beyond_the_tablebases_are_left_to_the_search(own_syzygy, tablebases):
    assert tablebases.probe(chess.Board()) is None
    assert tablebases.probe(board_after("4k3/8/8/8/8/8/8/R3K3 w Q")) is None
    assert tablebases.probe(board_after("8/8/8/4k3/8/8/8/KBN5 w")) is None
    assert Tablebases([own_syzygy], max_pieces=2).probe(board_after(ROOK_ENDING)) is None


def test_a_missing_folder_is_a_warning(tmp_path):
    tablebases = Tablebases([tmp_path / "absent", tmp_path])
    assert ["cannot read" in tablebases.notices[0], "no Syzygy" in tablebases.notices[1]] == [
        True,
        True,
    ]
    assert (
        Engine(tablebases=tablebases).search(board_after(ROOK_ENDING), Limits(depth=2)).table_result
        is None
    )


@pytest.mark.parametrize("damage", ["missing", "cut", "scrambled"])
def test_a_damaged_file_is_one_warning_and_the_search_plays_on(
    own_syzygy, tmp_path, caplog, damage
):
    shutil.copyfile(own_syzygy / "KRvK.rtbw", tmp_path / "KRvK.rtbw")
    whole = (own_syzygy / "KRvK.rtbz").read_bytes()
    if damage != "missing":
        content = whole[:1000] if damage == "cut" else random.Random(1).randbytes(len(whole))
        (tmp_path / "KRvK.rtbz").write_bytes(content)
    tablebases = Tablebases([tmp_path])
    engine = Engine(tablebases=tablebases)
    for _ in range(2):
        assert engine.search(board_after(ROOK_ENDING), Limits(depth=3)).table_result is None
    assert len(tablebases.notices) == (damage == "cut")
    assert ["KRvK" in message or "KvKR" in message for message in caplog.messages] == [True]


def test_the_only_move_that_holds_is_played_at_once_but_analysis_shows_others(own_syzygy):
    engine, board = (
        Engine(tablebases=Tablebases(own_syzygy)),
        board_after("8/4k3/8/8/4K3/4P3/8/8 b"),
    )
    assert engine.search(board, Limits(clock=Clock(60_000))).depth == 1
    assert len(engine.search(board, Limits(depth=3, lines=3)).lines) == 3


@pytest.mark.parametrize("limits", [Limits(depth=5), Limits(mate=2), Limits(clock=Clock(600_000))])
@pytest.mark.parametrize(
    "fen", ["7k/P7/8/5K2/8/8/8/8 w", "8/7k/5Q2/8/8/5K2/1R6/8 w", "7k/8/5K2/8/8/8/P7/1R6 w"]
)
def test_a_short_mate_is_preferred_to_what_the_tablebases_call_progress(syzygy_for, fen, limits):
    tablebases = Tablebases(syzygy_for(fen))
    assert Engine(tablebases=tablebases).search(board_after(fen), limits).mate_in == 2


@pytest.mark.parametrize(
    "fen", [PAWN_ENDING, "3k4/K4R2/8/8/8/8/1n6/8 w", "6N1/8/8/8/8/5r2/8/1K2k3 w"]
)
@pytest.mark.parametrize("depth", [1, 6])
def test_several_lines_are_ranked_by_the_tablebases_first(syzygy_for, fen, depth):
    tablebases, board = Tablebases(syzygy_for(fen)), board_after(fen)
    results = tablebases.probe(board).wdl_by_move
    lines = Engine(tablebases=tablebases).search(board, Limits(depth=depth, lines=6)).lines
    best_six = sorted(results.values(), reverse=True)[:6]
    assert [results[line.moves[0]] for line in lines] == best_six
    assert len(set(best_six)) > 1


@pytest.mark.parametrize(
    ("fen", "best"), [("8/4k3/8/8/4K3/4P3/8/8 b", "e7e6"), ("3k4/K4R2/8/8/8/8/1n6/8 w", "f7f4")]
)
def test_without_time_for_dtz_the_wdl_still_narrows_the_moves(syzygy_for, fen, best):
    tablebases, board = Tablebases(syzygy_for(fen)), board_after(fen)
    reads = iter(range(board.legal_moves.count() + 1, -1, -1))
    probe = tablebases.probe(board, has_time=lambda: next(reads) > 0)
    assert (probe.wdl, [move.uci() for move in probe.moves]) == (None, [best])


def test_a_stopped_or_hurried_search_leaves_the_tablebases_alone(tablebases):
    engine, board = Engine(tablebases=tablebases), board_after(ROOK_ENDING)
    stopped = SearchControl()
    stopped.stop()
    assert engine.search(board, Limits(), control=stopped).table_result is None
    assert engine.search(board, Limits(move_time_ms=5)).table_result is None


OVERWRITING = f"""
import pathlib, sys
import chess, engine

tablebases, file = engine.Tablebases(sys.argv[1]), pathlib.Path(sys.argv[1], sys.argv[2])
whole = file.read_bytes()
for content in (whole, whole[: int(sys.argv[3])], whole):
    file.write_bytes(content)
    probe = tablebases.probe(chess.Board({ROOK_ENDING!r}))
    print(probe and probe.wdl)
"""


@pytest.mark.parametrize(("name", "kept_bytes"), [("KRvK.rtbw", 0), ("KRvK.rtbz", 4096 + 16)])
def test_a_tablebase_file_that_is_overwritten_while_open_is_a_warning(
    own_syzygy, tmp_path, name, kept_bytes
):
    """It runs in a process of its own, since reading past the end of a mapped file is SIGBUS."""
    for file in own_syzygy.glob("KRvK.rtb?"):
        shutil.copyfile(file, tmp_path / file.name)
    command = [sys.executable, "-c", OVERWRITING, tmp_path, name, str(kept_bytes)]
    ran = subprocess.run(command, capture_output=True, text=True, cwd=Path(__file__).parents[2])
    assert (ran.returncode, ran.stdout.split()) == (0, ["2", "None", "2"])
    assert ran.stderr.count(f"{name} has changed") == 1
