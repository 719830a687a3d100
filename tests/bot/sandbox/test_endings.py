"""How Lichess ends a variant's game, above all where python-chess does otherwise."""

import asyncio

import chess
import chess.variant
import pytest

from bot.sandbox import Terms
from bot.sandbox.endings import automatic_ending, cannot_win
from tests.bot.stage import ANN

WHITE_WINS, DRAW = ("variantEnd", chess.WHITE), ("draw", None)


@pytest.mark.parametrize(
    ("variant", "fen", "ending"),
    [
        ("antichess", "8/8/8/8/p7/P7/8/7n w - -", WHITE_WINS),
        ("antichess", "8/8/8/8/p7/P7/8/1bB5 w - -", DRAW),
        ("antichess", "8/8/8/8/p7/P7/8/1Bb5 w - -", None),
        ("atomic", "8/8/8/8/8/8/8/K6n b - -", WHITE_WINS),
        ("atomic", "k7/8/8/8/8/8/8/KNN5 w - -", DRAW),
        ("atomic", "k7/8/8/p7/P7/8/8/K7 w - -", DRAW),
        ("atomic", "k7/8/8/p7/P7/8/8/KB6 w - -", DRAW),
        ("atomic", "k7/8/8/p7/P7/8/8/K1B5 w - -", None),
        ("atomic", "kb6/8/8/8/8/8/8/KB6 w - -", DRAW),
        ("atomic", "kb1b4/8/8/8/8/8/8/KB1B4 w - -", None),
        ("crazyhouse", "k7/8/8/8/8/8/8/K7[] w - - 120 90", None),
        ("crazyhouse", "k6R/8/1K6/8/8/8/8/8[n] b - -", None),
        ("horde", "8/p7/P7/8/8/8/8/k7 b - -", DRAW),
        ("horde", "8/p7/P7/8/8/8/8/k7 w - -", ("stalemate", None)),
        ("horde", "8/p6p/P7/8/8/8/8/k7 b - -", None),
        ("horde", "k7/8/8/8/8/8/8/8 w - -", ("variantEnd", chess.BLACK)),
        ("kingOfTheHill", "k7/8/8/8/3K4/8/8/R7 b - -", WHITE_WINS),
        ("kingOfTheHill", "k7/8/8/8/8/8/8/K7 w - -", None),
        ("racingKings", "k6K/8/8/8/8/8/8/8 w - -", DRAW),
        ("racingKings", "7K/k7/8/8/8/8/8/8 b - -", None),
        ("racingKings", "2K5/1N6/k7/8/8/8/8/8 b - -", WHITE_WINS),
        ("racingKings", "7K/8/8/8/8/8/8/k7 b - -", WHITE_WINS),
        ("threeCheck", "k6R/8/8/8/8/8/8/K7 b - - 0+3 0 1", WHITE_WINS),
        ("threeCheck", "k6R/8/1K6/8/8/8/8/8 b - - 0+3 0 1", ("mate", chess.WHITE)),
        ("threeCheck", "k7/8/8/8/8/8/8/KN6 w - - 3+3 0 1", None),
    ],
)
def test_the_board_ends_a_game_as_on_lichess(variant, fen, ending):
    assert automatic_ending(chess.variant.find_variant(variant)(fen)) == ending


@pytest.mark.parametrize(
    ("variant", "fen", "sides_that_cannot"),
    [
        ("antichess", "8/8/8/8/8/8/8/N1n5 w - -", ["black"]),
        ("atomic", "k7/8/8/8/8/8/8/KN6 w - -", ["black"]),
        ("crazyhouse", "k7/8/8/8/8/8/8/K7[] w - -", []),
        ("horde", "k7/8/8/8/8/8/8/7Q w - -", ["white"]),
        ("threeCheck", "k7/8/8/8/8/8/8/KN6 w - -", ["black"]),
    ],
)
def test_a_flag_wins_only_for_a_side_that_could_win(variant, fen, sides_that_cannot):
    board = chess.variant.find_variant(variant)(fen)
    assert [chess.COLOR_NAMES[c] for c in chess.COLORS if cannot_win(board, c)] == sides_that_cannot


async def test_a_draw_offer_to_a_side_that_cannot_win_ends_the_game(stage):
    terms = Terms(variant="atomic", fen="k7/8/8/8/8/8/4P3/K7 w - - 0 1")
    game = stage.game(terms, chess.BLACK, "e2e4 a8b8")
    game.answer_draw(ANN, yes=True)
    await asyncio.sleep(0)
    assert (game.status, game.winner) == ("insufficientMaterialClaim", None)


async def test_a_promotion_may_be_to_a_king_and_is_to_a_queen_without_a_letter(stage):
    terms = Terms(variant="antichess", fen="8/P7/8/8/8/8/6p1/8 w - - 0 1")
    assert stage.game(terms, moves="a7a8k g2g1").moves == ["a7a8k", "g2g1q"]
