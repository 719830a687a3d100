"""Games that last for days."""

import asyncio

import chess
import pytest

from bot.model.reports import GameEnded, MovePlayed
from bot.sandbox import Fault, Terms
from lab.simulation import ME
from tests.bot.stage import ANN, BLITZ

SETTINGS = {
    "challenge": {"time_controls": ["blitz", "correspondence"]},
    "correspondence": {"move_time": 10, "disconnect_time": 30, "checkin_period": 600},
}
DAILY, UNLIMITED = Terms(None, days=1), Terms(None)


def is_parked(stage):
    return (stage.snapshot().games, stage.snapshot().correspondence_waiting) == ((), 1)


@pytest.mark.parametrize("terms", [DAILY, UNLIMITED])
async def test_a_waiting_game_holds_no_slot_and_after_a_while_no_stream(stage, terms):
    await stage.start(**SETTINGS)
    offer = stage.site.challenge(ANN, ME, terms, "black")
    await stage.until(lambda: offer.status == "accepted")
    game = stage.site.rooms[offer.id].game
    await stage.our_move(game)
    stage.reply(game)
    assert 10 <= await stage.our_move(game) < 11
    assert stage.slots_taken == 0
    assert 29 <= await stage.until(lambda: is_parked(stage)) < 31
    await asyncio.sleep(1)
    assert stage.site.rooms[game.id].feeds == {}


@pytest.mark.parametrize("look_ups_work", [True, False])
async def test_a_reply_made_hours_later_is_answered(stage, look_ups_work):
    game = await stage.game_in_progress(DAILY, **SETTINGS)
    stage.faults.plan("playing", Fault.HTML_502, times=0 if look_ups_work else 1000)
    await asyncio.sleep(2 * 3600)
    assert len(stage.calls("game_stream")) <= 13
    stage.reply(game)
    assert await stage.our_move(game, within_s=700) < (75 if look_ups_work else 625)


async def test_games_are_served_one_at_a_time_nearest_deadline_first(stage):
    all_terms = [UNLIMITED, Terms(None, days=7), DAILY, Terms(None, days=3)]
    games = [stage.game(terms, moves="e2e4 e7e5") for terms in all_terms]
    await stage.start(**SETTINGS)
    assert 40 <= await stage.until(lambda: len(stage.reported(MovePlayed)) == 4) < 42
    order = [played.game_id for played in stage.reported(MovePlayed)]
    assert order == [games[i].id for i in (2, 3, 1, 0)]


async def test_a_game_is_remembered_across_a_restart_without_the_servers_help(stage):
    game = await stage.game_in_progress(DAILY, **SETTINGS)
    await stage.until(lambda: is_parked(stage))
    await stage.kill()
    stage.reply(game)
    stage.faults.plan("playing", Fault.HTML_502, times=1000)
    stage.faults.plan("events", Fault.HTML_502, times=1000)
    stage.launch(**SETTINGS)
    assert await stage.our_move(game) < 11


async def test_more_games_than_the_server_lists_are_all_served_on_few_streams(stage):
    await stage.start(correspondence={"move_time": 1})
    games = []
    for _ in range(55):
        games.append(stage.game(DAILY, moves="e2e4 e7e5"))
        await asyncio.sleep(0.01)
    await stage.until(lambda: len(stage.reported(MovePlayed)) == 55)
    assert len(stage.snapshot().games) <= 9
    await asyncio.sleep(310)
    assert stage.snapshot().correspondence_waiting == 55


async def test_a_game_with_a_clock_is_accepted_while_correspondence_thinks(stage):
    await stage.start(**SETTINGS)
    stage.game(DAILY, moves="e2e4 e7e5")
    await asyncio.sleep(1)
    offer = stage.site.challenge(ANN, ME, BLITZ)
    assert await stage.until(lambda: offer.status == "accepted") < 0.1


async def test_a_game_that_ends_between_sessions_is_reported_and_forgotten(stage):
    game = await stage.game_in_progress(DAILY, **SETTINGS)
    await stage.until(lambda: is_parked(stage))
    game.resign(ANN)
    await asyncio.sleep(2)
    assert stage.reported(GameEnded) == [GameEnded(game.id, "win", "resign")]
    assert stage.snapshot().correspondence_waiting == 0


@pytest.mark.parametrize("terms", [DAILY, UNLIMITED])
@pytest.mark.parametrize("color", chess.COLORS)
async def test_an_opponent_may_take_hours_over_a_first_move_and_is_greeted_once(
    stage, terms, color
):
    await stage.start(greeting={"hello": "Hello"}, **SETTINGS)
    game = stage.game(terms, color)
    await asyncio.sleep(2 * 3600)
    assert (game.status, is_parked(stage)) == ("started", True)
    stage.reply(game)
    await stage.our_move(game)
    assert [line["text"] for line in stage.site.rooms[game.id].chat] == ["Hello"]


async def test_draining_does_not_wait_for_correspondence(stage):
    await stage.game_in_progress(DAILY, **SETTINGS)
    stage.drain()
    await asyncio.wait_for(stage.stopped(), 1)


async def test_pondering_gives_way_to_another_games_move_and_ends_with_the_session(stage):
    jobs = stage.spy_on_searches()
    settings = {"move_time": 10, "disconnect_time": 30, "ponder": True}
    first = await stage.game_in_progress(DAILY, correspondence=settings)
    second = stage.game(DAILY, moves="d2d4 d7d5")
    assert await stage.our_move(second) < 11
    assert [job.game_id for job in jobs[:3]] == [first.id, first.id, second.id]
    await asyncio.sleep(31)
    assert (stage.snapshot().games, stage.snapshot().correspondence_waiting) == ((), 2)
