import random

import chess
import chess.syzygy
import pytest

from engine import Engine, Weights, explain
from engine.board.encoding import encode_position
from engine.eval.terms import GROUPS, all_terms
from engine.kernel.eval.terms import WEIGHT_COUNT
from engine.native.loader import kernel
from tests.engine.helpers import board_after, random_game

CASTLED = "r1bq1rk1/ppp2ppp/2np1n2/2b1p3/2B1P3/2NP1N2/PPP2PPP/R1BQ1RK1 w - - 0 7"


def explained(fen, moves=""):
    return Engine(hash_mb=1).explain(board_after(fen, moves), search=False)


def rows(fen, moves=""):
    return {row.id: row for row in explained(fen, moves).terms}


def test_the_catalogue_covers_every_weight_once_in_seven_groups():
    assert sorted(w for term in all_terms() for w in term.weights) == list(range(WEIGHT_COUNT))
    assert {term.group for term in all_terms()} == set(GROUPS)
    assert all(
        term.description.endswith(".") and ". " not in term.description for term in all_terms()
    )


@pytest.mark.parametrize("seed", range(12))
def test_rows_add_up_and_a_colour_flip_negates_each(seed):
    engine = Engine(hash_mb=1)
    playing = kernel.Tracer(Weights.load().packed)
    for board in random_game(seed):
        plain, flipped = (engine.explain(b, search=False) for b in (board, board.mirror()))
        playing.set_position(encode_position(board))
        assert sum(row.score for row in plain.terms) == plain.total == playing.evaluate()
        assert [(r.id, r.score) for r in plain.terms] == [(r.id, -r.score) for r in flipped.terms]
        for row in plain.terms:
            assert abs(row.score - row.mg * plain.phase - row.eg * (1 - plain.phase)) < 2
            assert row.squares


def test_the_starting_position_explains_as_nothing():
    assert (explained("startpos").total, explained("startpos").terms) == (0, ())


def test_e4_is_a_small_plus_and_nf3_beats_na3():
    assert 0 < explained("startpos", "e2e4").total < 60
    assert explained("startpos", "g1f3").total > explained("startpos", "b1a3").total + 10


def test_pushing_the_kings_pawn_costs_in_the_king_group():
    changes = explained(CASTLED, "g2g4").changes_since(explained(CASTLED))
    assert sum(row.score for row in changes if row.group == "king") < -10
    assert next(row for row in changes if row.id == "pawn_placement").squares == ("g2", "g4")


@pytest.mark.parametrize("fen", [CASTLED, "2r3k1/pp3ppp/2n5/8/8/2N5/PP3PPP/2R3K1 w - - 0 1"])
def test_an_extra_pawn_is_worth_about_one(fen):
    board = chess.Board(fen)
    board.remove_piece_at(chess.B7)
    assert 70 <= rows(board.fen())["pawn_value"].score <= 130
    assert 50 <= explained(board.fen()).total <= 170


@pytest.mark.parametrize(
    ("term", "fen", "squares", "is_good"),
    [
        ("bishop_pair", "1nb1k3/p7/8/8/8/8/P7/2B1KB2 w", "c1 f1", True),
        ("knight_imbalance", "2b1k3/pppppppp/8/8/8/8/PPPPPPPP/1N2K3 w", "b1", True),
        ("rook_imbalance", "2b1k3/pppppppp/8/8/8/8/PPPPPPPP/R3K3 w", "a1", False),
        ("outpost", "1n2k3/pp3ppp/8/3N4/4P3/8/PP4PP/4K3 w", "d5", True),
        ("rook_open_file", "r2q2k1/pppp1ppp/8/8/8/8/PPPP1PPP/3QR1K1 w", "e1", True),
        ("rook_half_open_file", "r5k1/pppppppp/8/8/8/8/PPPP1PPP/4R1K1 w", "e1", True),
        ("rook_seventh_rank", "r5k1/pp2Rppp/8/8/8/8/PP3PPP/6K1 w", "e7", True),
        ("bad_bishop", "1n2k3/8/8/2p1p3/1pPpPp2/1P1P1P2/8/4KB2 w", "f1", False),
        ("isolated_pawn", "4k3/pp3ppp/8/8/3P4/8/PP3PPP/4K3 w", "d4", False),
        ("doubled_pawn", "4k3/5ppp/8/8/8/5P2/5PP1/4K3 w", "f3", False),
        ("backward_pawn", "4k3/1p6/2p5/2p5/4P3/3P4/8/4K3 w", "d3", False),
        ("pawn_phalanx", "4k3/3p4/5p2/8/3PP3/8/8/4K3 w", "d4 e4", True),
        ("pawn_chain", "4k3/3p1p2/8/4P3/3P4/8/8/4K3 w", "e5", True),
        ("passed_pawn", "4k3/7p/1P6/8/8/8/7P/4K3 w", "b6", True),
        ("passer_blocked", "4k3/1n5p/1P6/8/8/8/7P/4K1N1 w", "b6", False),
        ("unstoppable_passer", "7k/7p/1P6/8/8/8/7P/4K3 b", "b6", True),
        ("king_open_file", "r2q2k1/5ppp/8/8/8/8/5P1P/R2Q2K1 w", "g1", False),
        ("pawn_storm", "r2q2k1/5pp1/8/8/8/7p/5PP1/R2Q2K1 w", "h3", False),
        ("king_attackers", "r4rk1/q4ppp/8/6NQ/8/3B4/5PPP/6K1 w", "d3 g5 h5", True),
        ("safe_check", "r5k1/5ppp/8/3N4/8/8/5PPP/5RK1 w", "e7", True),
        ("hanging_piece", "4k3/7p/8/3n4/8/8/7P/3RK3 b", "d5", True),
        ("pawn_threat", "4k3/8/2p5/3n4/4P3/8/8/1N2K3 b", "d5", True),
        ("minor_threat", "4k3/8/2p5/3r4/8/2N5/7P/R3K3 b", "d5", True),
        ("double_attack", "4k3/7p/8/2n1n3/3P4/8/8/R3K3 b", "c5 e5", True),
        ("centre_control", "n3k3/7p/8/8/8/5N2/7P/4K3 w", "d4 e5", True),
        ("space", "rnbqkbnr/2ppp3/8/8/3P4/8/2P1P3/RNBQKBNR w", "d2 d3", True),
        ("king_activity", "7k/7p/8/8/4K3/8/7P/8 w", "e4 h8", True),
        ("king_escorts_passer", "7k/7p/1PK5/8/8/8/7P/8 w", "b6 c6", True),
        ("opposite_bishops", "4k3/4b2p/8/8/8/3B4/P6P/4K3 w", "d3 e7", False),
        ("wrong_rook_pawn", "7k/8/8/7P/8/3B4/8/4K3 w", "h5", False),
        ("no_mating_force", "7k/8/8/8/8/8/8/1N2K1N1 w", "b1 e1 g1", False),
        ("no_pawns", "2b4k/8/8/8/8/8/8/R3K3 w", "a1 e1", False),
    ],
)
def test_a_term_fires_where_a_coach_would_point(term, fen, squares, is_good):
    row = rows(fen)[term]
    assert set(row.squares) >= set(squares.split())
    assert row.score > 0 if is_good else row.score < 0


def test_the_attackers_penalty_grows_faster_than_their_number():
    two = rows("r4rk1/q4ppp/8/6NQ/8/8/5PPP/6K1 w")["king_attackers"].mg
    four = rows("r4rk1/q4ppp/8/6NQ/8/3B2R1/1B3PPP/6K1 w")["king_attackers"].mg
    assert four > 2 * two > 0


def test_bishop_and_knight_drive_to_the_bishops_corner():
    light_corner, dark_corner = "k7/8/8/8/8/8/8/1B1NK3 w", "7k/8/8/8/8/8/8/1B1NK3 w"
    assert explained(light_corner).total > explained(dark_corner).total + 300


def king_and_pawn_positions(stride):
    for index in range(0, 48 * 64 * 64 * 2, stride):
        pawn, strong, weak, turn = (
            8 + index % 48,
            index // 48 % 64,
            index // 3072 % 64,
            index // 196_608,
        )
        if len({pawn, strong, weak}) == 3:
            board = chess.Board(None)
            for square, symbol in ((pawn, "P"), (strong, "K"), (weak, "k")):
                board.set_piece_at(square, chess.Piece.from_symbol(symbol))
            board.turn = bool(turn)
            if not board.was_into_check():
                yield board


def test_king_and_pawn_is_known_exactly(own_syzygy):
    tracer = kernel.Tracer(Weights.load().packed)
    with chess.syzygy.open_tablebase(str(own_syzygy)) as tablebases:
        for board in king_and_pawn_positions(stride=29):
            tracer.set_position(encode_position(board))
            score = tracer.evaluate()
            assert score > 150 if tablebases.probe_wdl(board) else score == 0, board.fen()


@pytest.mark.parametrize(
    ("fen", "is_known"),
    [
        ("8/8/3k4/8/8/8/Q7/K7 w", True),
        ("8/4k3/8/4K3/4P3/8/8/8 w", True),
        ("8/8/8/1K6/8/8/Q4p2/6k1 w", False),
        ("8/8/3k4/3Q4/8/8/8/K7 b", False),
        ("7k/5Q2/6K1/8/8/8/8/8 b", False),
        ("8/8/3k4/8/8/8/R7/K7 w - - 95 90", False),
        ("8/8/8/8/8/8/1Nk1B3/7K w", False),
    ],
)
def test_an_ending_is_called_known_only_if_it_is_solved(fen, is_known):
    network = explain(fen, search=False).network
    assert (network.is_replaced, network.is_known_ending) == (True, is_known)


def test_the_verdict_on_a_known_ending_is_that_of_the_tablebases(own_syzygy):
    rng, engine, known = random.Random(1), Engine(hash_mb=1), 0
    with chess.syzygy.open_tablebase(str(own_syzygy)) as tablebases:
        for _ in range(800):
            board = chess.Board(None)
            symbols = "Kk" + rng.choice(["P", "R", "Q", "p", "r", "q", "BN", "Qp"])
            for symbol, square in zip(
                symbols, rng.sample(chess.SQUARES, len(symbols)), strict=True
            ):
                board.set_piece_at(square, chess.Piece.from_symbol(symbol))
            network = board.is_valid() and engine.explain(board, search=False).network
            if network and network.is_known_ending:
                words = {2: "White is winning", 0: "the position is equal", -2: "Black is winning"}
                assert network.verdict == words[tablebases.probe_wdl(board)], board.fen()
                known += 1
    assert known > 300


def test_the_opposition_decides_king_and_pawn():
    assert explain("8/4k3/8/4K3/4P3/8/8/8 w", search=False).total == 0
    assert explain("8/4k3/8/4K3/4P3/8/8/8 b", search=False).verdict == "White is winning"


def test_a_search_that_sees_a_mate_for_the_side_that_is_behind_says_so():
    smothered = explain("rr5k/6pp/q6N/8/8/1Q6/6PP/7K w - - 0 1")
    assert smothered.verdict == "Black is winning"
    assert smothered.search.disagrees
    assert smothered.search.verdict == "White mates in 2"
    assert smothered.search.line == "1. Qg8+ Rxg8 2. Nf7#"


def test_a_search_that_agrees_does_not_object():
    assert not explain("startpos").search.disagrees


def test_a_finished_game_is_explained_without_a_search():
    explanation = explain("R6k/8/7K/8/8/8/8/8 b")
    assert (explanation.game_over, explanation.search) == ("checkmate", None)
