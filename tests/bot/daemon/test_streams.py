"""Every way in which a stream can fail."""

import asyncio
import gc
from itertools import pairwise

import chess
import pytest
from berserk import TokenSession

from bot.model.reports import StreamLost, Throttled
from bot.sandbox import Break, Fault, Terms, wire
from lab.simulation import ME
from tests.bot.stage import ANN, BLITZ

REFUSALS = [fault for fault in Fault if not fault.takes_effect and fault is not Fault.RATE_LIMIT]
NOISE = [
    b"<html>\n",
    b"\xff\xfe\n",
    b"[1, 2]\n",
    b"null\n",
    b'{"type": ["x"]}\n',
    b'{"type": "newFangled", "moves": 3}\n',
    b"[" * 50_000 + b"\n",
]


async def accepts_a_challenge(stage):
    offer = stage.site.challenge(ANN, ME, BLITZ)
    return await stage.until(lambda: offer.status == "accepted")


@pytest.mark.parametrize("how", Break)
async def test_a_broken_event_stream_is_opened_again(stage, how):
    await stage.start()
    stage.event_feed.interrupt(how)
    assert await accepts_a_challenge(stage) < (18 if how is Break.SILENCE else 1)
    assert stage.reported(StreamLost) == [StreamLost("events")]


@pytest.mark.parametrize("fault", REFUSALS)
async def test_an_event_stream_that_will_not_open_is_tried_until_it_does(stage, fault):
    stage.faults.plan("events", fault, times=3)
    stage.launch()
    await accepts_a_challenge(stage)
    assert len(stage.calls("events")) == 4


async def test_the_pauses_between_openings_grow_and_are_jittered(stage):
    stage.faults.plan("events", Fault.HTML_502, times=12)
    await stage.start()
    pauses = [later.at - call.at for call, later in pairwise(stage.calls("events"))]
    assert pauses[0] <= 0.25 < 4 <= pauses[5]
    assert all(15 <= pause <= 30 for pause in pauses[8:])
    assert len(set(pauses[8:])) == 4


async def test_an_event_stream_answered_with_429_waits_a_minute(stage):
    stage.faults.plan("events", Fault.RATE_LIMIT)
    await stage.start()
    refused, opened = stage.calls("events")
    assert 60 <= opened.at - refused.at < 61


async def test_an_event_stream_that_keeps_closing_never_meets_the_limit_on_openings(stage):
    await stage.start()
    while stage.clock.now() < 1800:
        await asyncio.sleep(1.5)
        if ME in stage.site.event_feeds:
            stage.event_feed.interrupt(Break.CLOSE)
    assert len(stage.calls("events")) > 40
    assert stage.reported(Throttled) == []


async def test_keep_alives_hold_the_streams_open(stage):
    await stage.game_in_progress(Terms(10800))
    await asyncio.sleep(900)
    assert stage.reported(StreamLost) == []


@pytest.mark.parametrize("how", Break)
async def test_a_move_made_while_the_game_stream_is_broken_is_answered(stage, how):
    game = await stage.game_in_progress()
    stage.feed(game).interrupt(how)
    stage.reply(game)
    assert await stage.our_move(game) < (18 if how is Break.SILENCE else 2)


@pytest.mark.parametrize("fault", [*REFUSALS, Fault.RATE_LIMIT])
async def test_a_game_stream_that_will_not_open_is_tried_until_it_does(stage, fault):
    game = await stage.game_in_progress(Terms(60))
    stage.faults.plan("game_stream", fault, times=2)
    stage.feed(game).interrupt(Break.RESET)
    stage.reply(game)
    assert await stage.our_move(game) < {Fault.HANG: 30, Fault.RATE_LIMIT: 5}.get(fault, 3)


async def test_silence_is_noticed_sooner_on_a_short_clock(stage):
    game = await stage.game_in_progress(Terms(0, 1))
    stage.feed(game).interrupt(Break.SILENCE)
    stage.reply(game)
    assert await stage.our_move(game) < 2


async def test_a_stream_that_dies_while_we_think_is_noticed_by_the_missing_echo(stage):
    game = await stage.game_in_progress()
    stage.reply(game)
    stage.feed(game).interrupt(Break.SILENCE)
    await stage.our_move(game)
    stage.reply(game)
    assert await stage.until(lambda: len(stage.calls("game_stream")) == 2) < 1
    await stage.our_move(game)
    assert {call.status for call in stage.calls("move")} == {200}


async def test_a_game_outlives_an_outage_in_which_connections_are_refused(stage):
    game = await stage.game_in_progress()
    await stage.sandbox.go_offline()
    stage.reply(game)
    await asyncio.sleep(90)
    assert (stage.snapshot().connected, stage.slots_taken) == (False, 1)
    await stage.sandbox.come_online()
    assert await stage.our_move(game) < 7
    await stage.until(lambda: stage.snapshot().connected, within_s=45)


async def test_noise_on_either_stream_costs_nothing(stage):
    game = await stage.game_in_progress(challenge={"concurrency": 2})
    for line in NOISE:
        stage.event_feed.send_bytes(line)
        stage.feed(game).send_bytes(line)
    stage.event_feed.send({"type": "challenge", "challenge": {"id": "../../x"}})
    stage.feed(game).send({"type": "opponentGone", "gone": False, "mood": {"new": 1}})
    stage.reply(game)
    await stage.our_move(game)
    await accepts_a_challenge(stage)
    assert stage.reported(StreamLost) == []


@pytest.mark.parametrize(
    "damaged",
    [
        b'{"type":"gameState","moves":"e2\n',
        b'{"type":"gameState"}\n',
        b'{"type":"gameState","moves":"e2e4 e2e4","wtime":1,"btime":1}\n',
        b"x" * (2 << 20),
    ],
    ids=["cut", "incomplete", "illegal", "endless"],
)
async def test_a_damaged_state_is_fetched_again(stage, damaged):
    game = await stage.game_in_progress()
    stage.feed(game).send_bytes(damaged)
    stage.feed(game).interrupt(Break.SILENCE)
    stage.reply(game)
    assert await stage.our_move(game) < 2


@pytest.mark.parametrize("is_true", [False, True])
async def test_a_move_list_that_does_not_fit_ours_is_confirmed_before_any_move(stage, is_true):
    game = await stage.game_in_progress()
    stage.faults.plan("game_stream", Fault.HTML_502, times=6)
    if is_true:
        watchers, game.watchers = game.watchers, []
        game.take_back(plies=3)
        for uci in ("d2d4", "d7d5", "c2c4"):
            stage.reply(game, uci)
        game.watchers = watchers
    stage.reply(game, "a7a6")
    stage.feed(game).send(wire.game_state(game) | {"moves": "d2d4 d7d5 c2c4 a7a6"})
    await stage.our_move(game)
    assert [call.status for call in stage.calls("move")] == [200, 200]
    assert stage.calls("move")[1].at > stage.calls("game_stream")[7].at


async def test_a_move_that_a_live_stream_dropped_is_found_by_reconciling(stage):
    game = await stage.game_in_progress(Terms(600))
    watchers, game.watchers = game.watchers, []
    stage.reply(game)
    game.watchers = watchers
    assert await stage.our_move(game) < 80


async def test_a_closed_connection_leaves_nothing_in_memory(stage):
    def sessions():
        gc.collect()
        return sum(type(thing) is TokenSession for thing in gc.get_objects())

    game = await stage.game_in_progress()
    before = sessions()
    for _ in range(20):
        stage.feed(game).interrupt(Break.SILENCE)
        await asyncio.sleep(17)
        game.add_time(chess.BLACK, 17)
    # The last threads may not have ended yet.
    assert sessions() - before < 10


@pytest.mark.parametrize("fault", [Fault.HTML_400, Fault.HTML_401, Fault.HTML_404])
async def test_a_proxys_refusals_do_not_end_a_game_or_the_daemon(stage, fault):
    game = await stage.game_in_progress()
    stage.faults.plan("game_stream", fault, times=5)
    stage.faults.plan("playing", fault)
    stage.feed(game).interrupt(Break.RESET)
    stage.reply(game)
    assert await stage.our_move(game) < 10
    await stage.until(lambda: stage.calls("playing")[-1].fault is fault)
    stage.reply(game)
    assert await stage.our_move(game) < 2


@pytest.mark.parametrize("route", ["game_stream", "move"])
async def test_a_game_that_is_cut_off_backs_off_and_fails_the_health_check(stage, route):
    game = await stage.game_in_progress(Terms(600))
    stage.faults.plan(route, Fault.HTML_502, times=10_000)
    stage.feed(game).interrupt(Break.RESET)
    stage.reply(game)
    await asyncio.sleep(20)
    assert not stage.snapshot().problems
    await asyncio.sleep(40)
    assert stage.snapshot().problems == [f"game {game.id} is cut off from the server"]
    assert len(stage.calls(route)) < 35
    stage.faults.clear()
    await stage.our_move(game)
    await asyncio.sleep(1)
    assert not stage.snapshot().problems


async def test_a_stream_that_has_never_opened_is_not_hurried_for_ever(stage):
    stage.faults.plan("game_stream", Fault.HTML_502, times=10_000)
    await stage.start()
    stage.game(Terms(1800), moves="e2e4 e7e5")
    await asyncio.sleep(70)
    so_far = len(stage.calls("game_stream"))
    await asyncio.sleep(100)
    assert 10 < len(stage.calls("game_stream")) - so_far < 45
