import chess
import pytest

from engine import Engine, InputError, Limits, Network, Weights, choose_evaluation, explain
from engine.board.encoding import decode_move, encode_position
from engine.kernel.board.moves import NO_MOVE
from engine.kernel.nnue.inference import MAX_NNUE_SCORE
from engine.native.loader import kernel
from tests.engine.helpers import KIWIPETE, board_after, random_game, search_fen
from tests.engine.networks import probe_for, random_network, uniform_network


@pytest.fixture(scope="module", params=[True, False], ids=["layered", "single layer"])
def network(request):
    return random_network(is_layered=request.param)


def code_of(board, move):
    codes = kernel.Rules(encode_position(board)).moves()
    return next(code for code in codes if decode_move(code, board.chess960) == move)


def test_an_updated_accumulator_equals_a_refreshed_one(network):
    met = set()
    for seed in range(40):
        probe = before = None
        for board in random_game(seed, max_plies=140):
            if before:
                move = board.peek()
                probe.make_move(code_of(before, move))
                kinds = before.is_castling(move), before.is_en_passant(move), bool(move.promotion)
                met.add((board.chess960, *kinds))
            probe, before = probe or probe_for(board, network), board.copy(stack=False)
            assert probe.output() == probe_for(board, network).output(), board.fen()
    assert len(met) == 8


@pytest.mark.parametrize("fen", ["4k3/p7/8/8/8/8/P7/5KR1 w G", "4k3/p7/8/8/8/8/P7/6KR w H"])
def test_castling_that_swaps_king_and_rook_or_leaves_the_king_updates_rightly(fen):
    board = board_after(fen)
    probe, castling = probe_for(board), next(board.generate_castling_moves())
    probe.make_move(code_of(board, castling))
    board.push(castling)
    assert probe.output() == probe_for(board).output()


@pytest.mark.parametrize("seed", range(4))
def test_the_search_sees_the_same_scores_as_a_fresh_evaluation(seed):
    """A line with a quiet end scores as that end does, if the accumulator followed it there."""
    engine, compared = Engine(hash_mb=1), 0
    for board in random_game(seed, 100):
        engine.new_game()
        result = any(board.legal_moves) and engine.search(board, Limits(depth=1))
        if result and not result.mate_in:
            after = board.copy()
            after.push(result.move)
            if (
                not after.is_check()
                and not after.halfmove_clock
                and not any(after.generate_legal_captures())
            ):
                assert result.score_cp == -probe_for(after).score() - engine.margins["tempo"]
                compared += 1
    assert compared


def test_a_null_move_keeps_the_accumulator_and_loses_the_right_to_take_en_passant():
    board = board_after("4k3/8/8/8/3p4/8/4P3/1N2K3 w", "e2e4")
    probe, rules = probe_for(board), kernel.Rules(encode_position(board))
    for _ in chess.COLORS:
        probe.make_move(NO_MOVE)
        rules.make_move(NO_MOVE)
        board.push(chess.Move.null())
        assert probe.output() == probe_for(board).output()
    fresh = kernel.Rules(encode_position(board))
    assert (rules.key(), rules.moves()) == (fresh.key(), fresh.moves())


@pytest.mark.parametrize("fen", ["8/8/3k4/3n4/8/8/Q7/KBN5 w", "8/8/3k4/3r4/8/8/Q5PP/5RK1 w"])
def test_no_queen_is_given_away_for_the_last_enemy_piece(fen):
    assert search_fen(fen, nodes=5000).move.uci() != "a2d5"


@pytest.mark.parametrize("seed", range(2))
def test_the_network_favours_neither_colour_nor_wing(seed, network):
    for board in random_game(seed, 120):
        turned = board.mirror().transform(chess.flip_horizontal)
        assert probe_for(board, network).output() == probe_for(turned, network).output()


def test_a_users_network_is_the_one_that_plays():
    blind = Engine(network=Network(uniform_network(0, 0, width=128)))
    queen_up = "rnb1kbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w"
    assert abs(search_fen(queen_up, engine=blind, depth=2).score_cp) < 100
    assert search_fen(queen_up, depth=2).score_cp > 400


def test_weights_alone_select_the_classical_evaluation():
    def plays_by(**choices):
        return Engine(hash_mb=1, **choices).explain(chess.Board(), search=False).plays_by

    assert plays_by() == plays_by(weights=Weights.load(), evaluation="network") == "network"
    assert plays_by(weights=Weights.load()) == plays_by(evaluation="classical") == "classical"
    with pytest.raises(InputError, match="must be"):
        Engine(evaluation="nnue")


@pytest.mark.parametrize(
    ("evaluation", "weights", "network", "chosen"),
    [
        (None, None, None, "network"),
        (None, "mine.toml", None, "classical"),
        (None, "mine.toml", "mine.nn", "network"),
        ("network", "mine.toml", None, "network"),
        ("classical", None, "mine.nn", "classical"),
    ],
)
def test_the_evaluation_is_chosen_without_opening_a_file(evaluation, weights, network, chosen):
    assert choose_evaluation(evaluation, weights=weights, network=network) == chosen


@pytest.mark.parametrize("evaluation", ["network", "classical"])
@pytest.mark.parametrize(
    ("fen", "is_won"),
    [
        ("8/4k3/8/4K3/4P3/8/8/8 w", False),
        ("8/4k3/8/4K3/4P3/8/8/8 b", True),
        ("7k/8/8/7P/8/3B4/8/4K3 w", False),
        ("8/8/3k4/8/8/8/8/1N2K1N1 w", False),
    ],
)
def test_known_endings_hold_under_both_evaluations(evaluation, fen, is_won):
    score = search_fen(fen, engine=Engine(hash_mb=1, evaluation=evaluation), depth=2).score_cp
    assert abs(score) > 300 if is_won else abs(score) < 80


@pytest.mark.parametrize(
    ("fen", "is_drawn"),
    [
        ("7k/8/8/7P/8/3B4/8/4K3 w", True),
        ("7k/8/8/7P/8/4B3/8/4K3 w", False),
        ("8/8/3k4/8/8/8/8/1N2K1N1 w", True),
        ("8/p7/3k4/8/8/8/8/1N2K3 w", True),
        ("8/p7/3k4/8/8/8/7P/1N2K3 w", False),
    ],
)
def test_a_known_draw_overrules_a_network_that_sees_a_win(fen, is_drawn):
    hopeful = Network(uniform_network(0, 0, output_bias=500))
    score = explain(fen, network=hopeful, search=False).network.score
    assert score < 100 if is_drawn else score > 400


def test_pieces_have_their_worth_in_a_position_beyond_the_highest_score():
    likes_every_piece = Network(uniform_network(5, 1, output_bias=MAX_NNUE_SCORE))
    network = explain(KIWIPETE, network=likes_every_piece, search=False).network
    assert network.score == MAX_NNUE_SCORE
    assert all(piece.worth > 0 for piece in network.pieces if piece.piece.isupper())


def test_the_explanation_adds_the_networks_verdict_and_each_pieces_worth():
    explanation = explain(KIWIPETE, search=False)
    network = explanation.network
    assert network.gap == network.score - explanation.total
    worth = {piece.square: piece.worth for piece in network.pieces}
    assert len(worth) == 30
    assert worth["f3"] > worth["c3"] > worth["a2"] > 0
    assert worth["e7"] > worth["f6"] > worth["a7"]
    assert explain("8/4k3/8/4K3/4P3/8/8/8 w", search=False).network.is_known_ending
