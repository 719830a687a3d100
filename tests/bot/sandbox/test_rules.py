import asyncio

import chess
import pytest

from bot.sandbox import Terms
from lab.simulation import ME
from tests.bot.stage import ANN, BLITZ


async def test_first_moves_are_free_and_later_ones_cost_time_and_earn_the_increment(stage):
    game = stage.game(Terms(60, 2))
    for uci in ("e2e4", "e7e5", "g1f3"):
        await asyncio.sleep(10)
        stage.reply(game, uci)
    await asyncio.sleep(5)
    assert [game.clock.left_s(color) for color in chess.COLORS] == pytest.approx([52, 55])


async def test_a_clock_of_zero_starts_with_at_least_three_seconds(stage):
    assert [stage.game(Terms(0, s)).clock.left_s(chess.WHITE) for s in (1, 5)] == [3, 5]


@pytest.mark.parametrize(("black", "winner"), [("r3k3", chess.BLACK), ("4k3", None)])
async def test_a_flag_loses_unless_the_other_side_cannot_mate(stage, black, winner):
    terms = Terms(60, variant="fromPosition", fen=f"{black}/8/8/8/8/8/4P3/4K3 w - - 0 1")
    game = stage.game(terms, moves="e2e4 e8e7")
    await asyncio.sleep(60.1)
    assert (game.status, game.winner) == ("outoftime", winner)


async def test_only_an_arena_has_a_timer_for_the_first_move(stage):
    friendly, arena = stage.game(), stage.game(Terms(arena="Arena123"))
    await asyncio.sleep(3600)
    assert (friendly.status, arena.status) == ("started", "noStart")


async def test_a_repetition_is_claimed_for_a_bot_just_after_its_state(stage):
    game, seen = stage.game(), []
    game.claims_repetition = True
    game.watchers.append(lambda: seen.append((len(game.moves), game.status)))
    for uci in ["g1f3", "g8f6", "f3g1", "f6g8"] * 2:
        stage.reply(game, uci)
    assert seen[-2:] == [(8, "started"), (8, "draw")]


async def test_an_accepted_takeback_returns_the_move_to_the_one_who_asked(stage):
    game = stage.game(moves="e2e4 e7e5 g1f3")
    game.answer_takeback(ANN, yes=True)
    game.answer_takeback(ME, yes=True)
    assert game.moves == ["e2e4"]


@pytest.mark.parametrize(("plies", "left_s"), [(1, [100, 80]), (2, [80, 80]), (5, [60, 60])])
async def test_a_takeback_undoes_the_increments_and_the_time_of_its_moves(stage, plies, left_s):
    game = stage.game(Terms(60, 30))
    for uci in ("e2e4", "e7e5", "g1f3", "b8c6", "f1b5", "a7a6"):
        await asyncio.sleep(10)
        stage.reply(game, uci)
    await asyncio.sleep(5)
    game.take_back(plies)
    assert [game.clock.left_s(color) for color in chess.COLORS] == pytest.approx(left_s)


async def test_cancelling_an_accepted_challenge_aborts_its_game(stage):
    offer = stage.site.challenge(ME, ANN, BLITZ)
    game = stage.site.accept(offer.id, ANN)
    stage.site.cancel(offer.id, ME)
    assert game.status == "aborted"


@pytest.mark.parametrize(
    ("terms", "speed"),
    [
        (Terms(15), "ultraBullet"),
        (Terms(0, 1), "bullet"),
        (Terms(120, 2), "blitz"),
        (Terms(480), "rapid"),
        (Terms(900, 15), "classical"),
        (Terms(None), "correspondence"),
    ],
)
def test_the_speed_counts_forty_increments(terms, speed):
    assert terms.speed == speed
