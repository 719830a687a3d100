"""The rated opponent. How much like a person it plays is measured by `lab.check_human`."""

import math
import os
import subprocess
import sys
import zlib
from collections import Counter

import chess
import pytest

from engine import LEVEL_RATINGS, Engine, InputError, Limits, PositionError, SearchControl
from engine.human import model_file, predictor
from tests.engine.helpers import is_over, random_game

KIWIPETE = "r3k2r/p1ppqpb1/bn2pnp1/3PN3/1p2P3/2N2Q1p/PPPBBPPP/R3K2R w KQkq - 0 1"
NINE_QUEENS_EACH = "rnbqkbnr/qqqqqqqq/8/8/8/8/QQQQQQQQ/RNBQKBNR w KQkq - 0 1"
MOST_MOVES = "R6R/3Q4/1Q4Q1/4Q3/2Q4Q/Q4Q2/pp1Q4/kBNN1KB1 w - - 0 1"
ROOK_AGAINST_KING = "8/8/8/4k3/8/8/8/KR6 w - - 0 1"


@pytest.fixture(scope="module")
def engine():
    return Engine(hash_mb=1, seed=1)


def board_after_sans(sans):
    board = chess.Board()
    for san in sans.split():
        board.push_san(san)
    return board


def chance_of(engine, board, san, rating):
    return engine.human_moves(board, rating)[board.parse_san(san)]


def game_at(limits, seed, plies=30):
    board, engine = chess.Board(), Engine(hash_mb=1, seed=seed)
    while board.ply() < plies and not is_over(board):
        board.push(engine.search(board, limits).move)
    return board.move_stack


@pytest.mark.parametrize("seed", range(4))
def test_every_legal_move_has_a_chance_and_they_add_up(engine, seed):
    boards = (*random_game(seed, 120), *map(chess.Board, (KIWIPETE, NINE_QUEENS_EACH, MOST_MOVES)))
    for board in boards:
        chances = engine.human_moves(board, 600 + 600 * seed)
        assert chances.keys() == set(board.legal_moves)
        assert list(chances.values()) == sorted(chances.values(), reverse=True)
        assert not chances or (math.isclose(sum(chances.values()), 1) and min(chances.values()) > 0)


def test_the_chances_depend_on_the_game_and_the_rating_alone(engine):
    board = board_after_sans("e4 e5 Nf3 Nc6 Bb5 a6")
    fresh = Engine(evaluation="classical").human_moves(board, 1500)
    engine.human_moves(chess.Board(KIWIPETE), 2000)
    engine.search(board, Limits(depth=6))
    assert engine.human_moves(board, 1500) == fresh != engine.human_moves(board, 1600)


def test_castling_is_predicted_alike_in_both_notations(engine):
    usual = board_after_sans("e4 e5 Nf3 Nf6 Bc4 Bc5 O-O")
    as_chess960 = chess.Board(chess960=True)
    for move in usual.move_stack:
        as_chess960.push_uci(move.uci().replace("e1g1", "e1h1"))
    assert (
        chance_of(engine, usual, "O-O", 1500) == chance_of(engine, as_chess960, "O-O", 1500) > 0.1
    )


def test_a_beginner_falls_for_scholars_mate_and_an_expert_does_not(engine):
    board = board_after_sans("e4 e5 Bc4 Nc6 Qh5")

    def chance_of_being_mated(rating):
        total = 0
        for move, chance in engine.human_moves(board, rating).items():
            after = board.copy()
            after.push(move)
            if after.is_legal(mate := chess.Move.from_uci("h5f7")):
                after.push(mate)
                total += chance * after.is_checkmate()
        return total

    assert chance_of_being_mated(600) > 0.05 > chance_of_being_mated(2200)


def test_it_opens_as_people_do(engine):
    assert [move.uci() for move in engine.human_moves(chess.Board(), 1500)][:2] == ["e2e4", "d2d4"]
    assert chance_of(engine, chess.Board(), "Na3", 600) < 0.01


def test_moves_are_drawn_by_their_chances_among_the_root_moves(engine):
    board = chess.Board()
    roots = tuple(map(board.parse_san, ("e4", "d4")))
    limits = Limits(nodes=1, rating=1500, root_moves=roots)
    drawn = Counter(engine.search(board, limits).move for _ in range(300))
    e4, d4 = (engine.human_moves(board, 1500)[move] for move in roots)
    assert drawn.keys() == set(roots)
    assert drawn[roots[0]] / 300 == pytest.approx(e4 / (e4 + d4), abs=0.1)


def test_a_seed_repeats_a_game_and_a_level_is_its_rating():
    by_rating = game_at(Limits(rating=LEVEL_RATINGS[4]), seed=7)
    assert by_rating == game_at(Limits(level=4), seed=7) != game_at(Limits(level=4), seed=8)


def test_the_scores_are_the_full_engines(engine):
    board = board_after_sans("e4 e5 Bc4 Nc6 Qh5")
    blunder, good = board.parse_san("Nf6"), board.parse_san("g6")
    result = engine.search(board, Limits(rating=600, root_moves=(blunder,)))
    assert (result.move, result.mate_in, result.difficulty) == (blunder, -1, 0)
    result = engine.search(board, Limits(rating=600, root_moves=(blunder, good), lines=2))
    assert {line.moves[0]: line.mate_in for line in result.lines} == {blunder: -1, good: None}


def test_a_choice_is_harder_than_a_recapture(engine):
    recapture, choice = (
        engine.search(board_after_sans(sans), Limits(rating=1500)).difficulty
        for sans in ("e4 e5 Nf3 Nc6 d4 exd4 Nxd4 Nxd4", "d4 d5 Nf3 Nf6 e3 e6")
    )
    assert recapture < 0.5 < 2 < choice


def test_level_nine_overrules_an_error_that_level_eight_plays(monkeypatch):
    engine, board = Engine(hash_mb=1, seed=1), board_after_sans("e4 e5 Nf3 Qh4")
    monkeypatch.setattr(predictor, "_softmax", lambda logits: [1 / len(logits)] * len(logits))
    eight, nine = (
        {board.san(engine.search(board, Limits(level=level)).move) for _ in range(10)}
        for level in (8, 9)
    )
    assert nine == {"Nxh4"} != eight


def test_a_stopped_search_still_gives_a_persons_move(engine):
    (control := SearchControl()).stop()
    board = board_after_sans("e4 e5 Nf3 Qh4")
    moves = [engine.search(board, Limits(level=9), control=control).move for _ in range(10)]
    assert moves.count(board.parse_san("Nxh4")) >= 8


def test_a_club_player_mates_with_a_rook(engine):
    board = chess.Board(ROOK_AGAINST_KING)
    attacker = Engine(hash_mb=1, seed=1)
    while not is_over(board):
        player, limits = (
            (attacker, Limits(rating=1800)) if board.turn else (engine, Limits(depth=8))
        )
        board.push(player.search(board, limits).move)
    assert board.is_checkmate()


@pytest.mark.parametrize("rating", [599, 2401, 1500.0, "1500", 0])
def test_a_rating_off_the_scale_is_refused(engine, rating):
    for call in (lambda: Limits(rating=rating), lambda: engine.human_moves(chess.Board(), rating)):
        with pytest.raises(InputError, match="rating must be a whole number from 600 to 2400"):
            call()


def test_an_impossible_position_is_refused(engine):
    with pytest.raises(PositionError):
        engine.human_moves(chess.Board("8/8/8/8/8/8/8/K7 w - - 0 1"), 1500)


@pytest.mark.slow
def test_the_chances_are_the_same_compiled_and_interpreted():
    """The search is cut to its first two plies, since it is slow when interpreted."""
    script = (
        "import chess, engine.human.predictor; engine.human.predictor.SCORING_NODES = 0;"
        "engine.human.predictor.SECOND_LOOK_NODES = 200;"
        "board = chess.Board('r3k3/1P6/8/3p4/8/5n2/4P3/R3K3 w Qq - 0 1');"
        "board.push_san('exf3'); board.push_san('Ra2');"
        "print(engine.Engine(hash_mb=1).human_moves(board, 1500))"
    )
    compiled, interpreted = (
        subprocess.check_output([sys.executable, "-c", script], env=environment)
        for environment in (os.environ, os.environ | {"ZEITNOT_KERNEL": "interpreted"})
    )
    assert b"a1a2" in compiled == interpreted


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda content: content[:10], "not a model"),
        (lambda content: content[:-2], "bytes, not"),
        (lambda content: content[:8] + b"\2" + content[9:], "its version is 2"),
        (lambda content: content[:-1] + bytes([content[-1] ^ 1]), "checksum"),
    ],
)
def test_a_damaged_model_is_refused(spoil, message):
    content = model_file.SHIPPED_MODEL.read_bytes()
    assert len(content) <= 2_000_000
    assert (
        zlib.crc32(model_file.read_parameters(content)) == model_file.HEADER.unpack_from(content)[2]
    )
    with pytest.raises(InputError, match=message):
        model_file.read_parameters(spoil(content))


def test_giving_odds_it_declines_a_repetition_that_it_would_otherwise_take():
    board = chess.Board("rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNB1KBNR w KQkq - 0 1")
    for san in ("Nf3 Nf6 Nc3 Nc6 " + "Nb1 Nb8 Nc3 Nc6 " + "Nb1 Nb8").split():
        board.push_san(san)
    engine, repeats = Engine(hash_mb=1), board.parse_san("Nc3")
    assert engine.search(board, Limits(depth=8)).move == repeats
    assert engine.search(board, Limits(depth=8, gives_odds=True)).move != repeats
    assert (
        engine.search(board, Limits(depth=8)).nodes
        == Engine(1).search(board, Limits(depth=8)).nodes
    )


def test_giving_odds_it_counts_a_trade_against_itself():
    board = chess.Board("r1bqkbnr/ppp2ppp/2n5/4p3/4P3/5N2/PPP2PPP/R1BQKB1R w KQkq - 0 5")
    trade = (board.parse_san("Qxd8+"),)
    usual, with_odds = (
        Engine(hash_mb=1).search(board, Limits(depth=6, root_moves=trade, gives_odds=odds)).score_cp
        for odds in (False, True)
    )
    assert with_odds < usual - 100
