"""The kernel's rules, with python-chess as the oracle."""

import re

import chess
import pytest

from engine import Engine, parse_fen
from engine.board.encoding import decode_move, encode_game, encode_position
from engine.board.perft import perft
from engine.kernel.board.types import DRAWN
from engine.native.loader import kernel
from tests.engine.helpers import KIWIPETE, board_after, random_game
from tests.engine.perft_cases import CASES_PER_THEME, PERFT_CASES, THEMES


def rules_for(board):
    return kernel.Rules(encode_position(board))


def codes_by_move(rules, board):
    codes = rules.moves()
    by_move = {decode_move(code, board.chess960): code for code in codes}
    assert len(by_move) == len(codes)
    return by_move


@pytest.mark.parametrize(
    ("fen", "depth", "leaves"),
    [
        ("startpos", 0, 1),
        ("startpos", 5, 4_865_609),
        (KIWIPETE, 4, 4_085_603),
        ("8/2p5/3p4/KP5r/1R3p1k/8/4P1P1/8 w - - 0 1", 6, 11_030_083),
        ("r3k2r/Pppp1ppp/1b3nbN/nP6/BBP1P3/q4N2/Pp1P2PP/R2Q1RK1 w kq - 0 1", 4, 422_333),
    ],
)
def test_perft_of_well_known_positions(fen, depth, leaves):
    assert perft(parse_fen(fen).board, depth) == leaves


def test_perft_of_our_own_positions_has_python_chess_counts():
    lines = PERFT_CASES.read_text().splitlines()
    assert len(lines) == 2 * len(THEMES) * CASES_PER_THEME
    for line in lines:
        board, counts = parse_fen(line).board, [int(n) for n in re.findall(r";D\d (\d+)", line)]
        assert counts[0] == board.legal_moves.count(), line
        assert [perft(board, depth + 1) for depth in range(len(counts))] == counts, line


@pytest.mark.slow
@pytest.mark.parametrize(("name", "most"), [("standard", 12_000_000), ("chess960", 1_500_000)])
def test_perft_suites(outside_data, name, most):
    lines = outside_data(f"perft/{name}.epd").read_text().strip().splitlines()
    assert len(lines) > 100
    for line in lines:
        counts = [(int(depth), int(n)) for depth, n in re.findall(r"D(\d+) +(\d+)", line)]
        depth, leaves = max((count for count in counts if count[1] <= most), default=counts[0])
        assert perft(parse_fen(line).board, depth) == leaves, line


@pytest.mark.parametrize("seed", range(40))
def test_moves_keys_and_game_ends_agree_with_python_chess(seed):
    worker = Engine(hash_mb=1).search_threads.workers[0]
    keys_by_position = {}
    rules = codes = None
    for board in random_game(seed):
        if rules is None:
            rules = rules_for(board)
        else:
            rules.make_move(codes[board.peek()])
        codes = codes_by_move(rules, board)
        assert set(codes) == set(board.legal_moves), board.fen()

        assert rules.key() == rules_for(board).key(), board.fen()
        assert keys_by_position.setdefault(board.epd(), rules.key()) == rules.key()

        worker.set_game(encode_game(board))
        fifty = board.halfmove_clock >= 100 and not board.is_checkmate()
        drawn = fifty or board.is_repetition() or board.is_insufficient_material()
        assert (worker.outcome() == DRAWN) == (drawn or board.is_stalemate()), board.fen()
    assert len(set(keys_by_position.values())) == len(keys_by_position)


@pytest.mark.parametrize("seed", range(6))
def test_the_validator_accepts_exactly_the_generated_moves(seed):
    for board in random_game(seed, 160):
        is_special = board.has_legal_en_passant() or any(board.generate_castling_moves())
        if is_special or board.is_check() or board.ply() % 40 == 0:
            rules = rules_for(board)
            assert list(filter(rules.is_legal, range(1 << 16))) == sorted(rules.moves()), (
                board.fen()
            )


@pytest.mark.parametrize(
    "fen",
    [
        "4k3/8/8/8/8/8/8/rRK5 w B - 0 1",  # The castling rook shields the king's square.
        "4k3/8/8/8/8/8/8/5KR1 w G - 0 1",  # King and rook swap.
        "4k3/8/8/8/8/8/8/6KR w H - 0 1",  # The king stays where it is.
        "8/8/8/K2pP2r/8/8/8/7k w - d6 0 1",  # En passant would clear the rank.
        "8/8/8/k2Pp3/3K4/8/8/8 w - e6 0 1",  # En passant takes the checker.
        "QQQQQQnk/Q4Qpp/Q5QQ/Q7/8/8/8/K7 w - - 0 1",  # No game could reach it.
    ],
)
def test_awkward_positions_have_python_chess_moves(fen):
    board = parse_fen(fen).board
    assert set(codes_by_move(rules_for(board), board)) == set(board.legal_moves)


@pytest.mark.parametrize(
    ("before", "push", "counts"),
    [
        ("4k3/3p4/8/4P3/8/8/8/4K3 b - - 0 1", "d7d5", True),
        ("4k3/3p4/8/8/8/8/8/4K3 b - - 0 1", "d7d5", False),
        ("4k3/3p4/8/K3P2r/8/8/8/8 b - - 0 1", "d7d5", False),
    ],
)
def test_the_key_holds_en_passant_only_when_the_capture_is_legal(before, push, counts):
    board = parse_fen(before).board
    played = rules_for(board)
    played.make_move(codes_by_move(played, board)[chess.Move.from_uci(push)])
    after = board_after(before, push)
    from_fen = rules_for(chess.Board(after.fen(en_passant="fen")))
    after.ep_square = None
    assert played.key() == from_fen.key()
    assert (played.key() != rules_for(after).key()) == counts


@pytest.mark.parametrize(
    ("fen", "move", "gain"),
    [
        ("4k3/8/8/3p4/4P3/8/8/4K3 w - -", "e4d5", 100),
        ("4k3/8/2p5/3p4/8/8/8/3RK3 w - -", "d1d5", -400),
        ("3rk3/8/8/3p4/8/8/3R4/3RK3 w - -", "d2d5", 100),  # The second rook joins from behind.
        ("3rk3/3r4/8/3p4/8/8/3R4/3RK3 w - -", "d2d5", -400),
        ("4k3/3p4/8/8/B7/8/8/3RK3 w - -", "d1d7", 100),  # The king cannot take a guarded rook.
        ("4k3/2p5/8/3pP3/8/8/8/4K3 w - d6", "e5d6", 0),
        ("r3k3/2P5/8/8/8/8/8/4K3 w - -", "c7c8q", -100),
        ("4k3/8/2p5/8/8/4N3/8/4K3 w - -", "e3d5", -320),
    ],
)
def test_static_exchange(fen, move, gain):
    board = parse_fen(fen).board
    rules = rules_for(board)
    code = codes_by_move(rules, board)[chess.Move.from_uci(move)]
    assert rules.see_ge(code, gain)
    assert not rules.see_ge(code, gain + 1)
