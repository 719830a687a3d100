"""Opponents who do not move, or who leave."""

import asyncio

import chess
import pytest

from bot.sandbox import Break, Fault, Terms
from lab.simulation import ME
from tests.bot.stage import ANN, BLITZ


@pytest.mark.parametrize("color", chess.COLORS)
async def test_an_opponent_who_never_moves_is_aborted_after_abort_time(stage, color):
    await stage.start(abort_time=30)
    game = stage.game(Terms(30), color)
    await asyncio.sleep(10)
    stage.feed(game).interrupt(Break.RESET)
    await stage.until(lambda: game.status == "aborted")
    assert 30 <= stage.calls("abort")[0].at < 32.5
    assert stage.slots_taken == 0


async def test_an_opponent_who_moves_in_time_is_not_aborted(stage):
    await stage.start(abort_time=30)
    game = stage.game()
    await asyncio.sleep(29)
    stage.reply(game)
    await asyncio.sleep(60)
    assert (game.status, stage.calls("abort")) == ("started", [])


async def test_an_abort_that_fails_is_sent_again(stage):
    stage.faults.plan("abort", Fault.HTML_502, times=5)
    await stage.start()
    game = stage.game()
    await stage.until(lambda: game.status == "aborted", within_s=60)


async def test_a_game_that_cannot_be_aborted_holds_no_slot_and_does_not_spin(stage):
    await stage.start(abort_time=5)
    game = stage.game(Terms(600, arena="Arena123"), chess.BLACK)
    offer = stage.site.challenge(ANN, ME, BLITZ)
    assert 5 <= await stage.until(lambda: offer.status == "accepted") < 6
    await asyncio.sleep(20)
    assert len([call for call in stage.sandbox.calls if game.id in call.path]) == 1
    stage.reply(game)
    await stage.our_move(game)


@pytest.mark.parametrize("restarts", [False, True])
async def test_an_organisers_game_is_not_aborted_before_its_clocks_start(stage, restarts):
    await stage.start()
    game = stage.game(Terms(by_organiser=True), chess.BLACK)
    if restarts:
        await asyncio.sleep(1)
        await stage.kill()
        stage.faults.plan("playing", Fault.HTML_502, times=3)
        stage.faults.plan("events", Fault.HTML_502, times=8)
        stage.launch()
    await asyncio.sleep(900)
    assert (game.status, stage.slots_taken) == ("started", 0)
    game.start_clocks()
    stage.reply(game)
    await stage.our_move(game)
    assert stage.slots_taken == 1


async def test_a_game_whose_opponents_clock_has_long_stood_at_zero_gives_up_its_slot(stage):
    stage.site.on_game_start.append(lambda game: setattr(game, "calls_flags", False))
    game = await stage.game_in_progress(Terms(60))
    offer = stage.site.challenge(ANN, ME, BLITZ)
    assert 85 < await stage.until(lambda: offer.status == "accepted") < 95
    assert game.status == "started"


async def test_a_drain_waits_for_an_arena_opponent_who_is_slow_to_begin(stage):
    await stage.start(abort_time=5)
    game = stage.game(Terms(600, arena="Arena123"), chess.BLACK)
    await asyncio.sleep(1)
    stage.drain()
    await asyncio.sleep(20)
    stage.reply(game)
    await stage.our_move(game, within_s=10)
    game.resign(ANN)
    await stage.stopped()


async def test_a_game_that_the_bot_api_cannot_play_is_left_alone(stage):
    await stage.start()
    stage.game(Terms(15))
    await asyncio.sleep(300)
    assert (stage.slots_taken, stage.calls("game_stream")) == (0, [])


async def test_a_game_whose_stream_is_refused_is_given_up(stage):
    await stage.start()
    stage.event_feed.send({"type": "gameStart", "game": {"gameId": "unknown1"}})
    await asyncio.sleep(300)
    assert (stage.slots_taken, len(stage.calls("game_stream"))) == (0, 4)


async def test_an_opponent_who_leaves_is_claimed_against_as_soon_as_allowed(stage):
    game = await stage.game_in_progress()
    stage.site.rooms[game.id].leave(ANN)
    assert 40 <= await stage.until(lambda: game.is_over) < 43
    assert (game.status, game.winner) == ("timeout", chess.WHITE)


async def test_a_claim_waits_until_we_have_moved(stage):
    game = await stage.game_in_progress(Terms(420, 1))
    stage.reply(game)
    stage.faults.plan("move", Fault.HANG, times=6)
    stage.site.rooms[game.id].leave(ANN)
    await stage.until(lambda: game.is_over)
    assert (game.status, len(game.moves), len(stage.calls("claim"))) == ("timeout", 5, 1)


@pytest.mark.parametrize("announced", [True, False])
async def test_an_opponent_who_comes_back_is_not_claimed_against(stage, announced):
    game = await stage.game_in_progress()
    room = stage.site.rooms[game.id]
    room.leave(ANN)
    await asyncio.sleep(20)
    room.come_back(ANN, announced)
    if not announced:
        stage.reply(game)
    await asyncio.sleep(90)
    assert stage.calls("claim") == []
