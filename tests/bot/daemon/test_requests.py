"""Every way in which a request can fail."""

import asyncio
import json
from collections import Counter

import chess
import pytest
import structlog

from bot.model.reports import MovePlayed, Throttled
from bot.sandbox import Break, Fault, RefusalError, Terms, User, wire
from lab.simulation import ME
from tests.bot.stage import ANN, BLITZ

LOST = [fault for fault in Fault if fault.takes_effect]
# After castling the king is still on g1, and the same request would move it to h1.
CASTLING_IN_PLACE = Terms(variant="chess960", fen="6kr/pppppppp/8/8/8/8/PPPPPPPP/6KR w Kk - 0 1")


@pytest.mark.parametrize("fault", [fault for fault in Fault if not fault.takes_effect])
async def test_a_move_that_failed_is_sent_again(stage, fault):
    game = await stage.game_in_progress(Terms(30))
    stage.faults.plan("move", fault, times=3)
    stage.reply(game)
    assert await stage.our_move(game) < {Fault.HANG: 8, Fault.RATE_LIMIT: 5}.get(fault, 2)
    assert len({call.path for call in stage.calls("move")[1:]}) == 1
    assert stage.calls("move")[-1].status == 200


@pytest.mark.parametrize("fault", LOST)
@pytest.mark.parametrize("stream_is_dead", [False, True])
async def test_a_move_that_landed_unanswered_is_not_sent_again(stage, fault, stream_is_dead):
    game = await stage.game_in_progress()
    stage.faults.plan("move", fault)
    stage.reply(game)
    if stream_is_dead:
        stage.feed(game).interrupt(Break.SILENCE)
    await stage.our_move(game)
    stage.reply(game)
    await stage.our_move(game)
    assert [call.status for call in stage.calls("move")] == [200] * 3


async def test_a_move_that_would_be_legal_again_is_never_repeated_blind(stage):
    stage.script("g1h1")
    await stage.start()
    game = stage.game(CASTLING_IN_PLACE)
    await asyncio.sleep(0.5)
    stage.faults.plan("move", Fault.LOST_RESET)
    stage.faults.plan("game_stream", Fault.HTML_502, times=1000)
    stage.feed(game).interrupt(Break.SILENCE)
    await stage.our_move(game)
    stage.reply(game, "a7a6")
    assert chess.Move.from_uci("g1h1") in game.board.legal_moves
    await asyncio.sleep(30)
    assert len(stage.calls("move")) == 1


async def test_a_harmless_move_is_repeated_even_without_the_stream(stage):
    game = await stage.game_in_progress(Terms(30))
    stage.faults.plan("move", Fault.HTML_502)
    stage.faults.plan("game_stream", Fault.HTML_502, times=1000)
    stage.reply(game)
    assert await stage.our_move(game) < 3


async def test_a_move_that_the_server_will_not_have_gives_way_to_another(stage):
    stage.script("d2d4")
    await stage.start()
    game = stage.game()
    move = game.move

    def anything_else(user, uci, offering_draw):
        if uci == "d2d4":
            raise RefusalError("Piece on d2 cannot move to d4")
        move(user, uci)

    game.move = anything_else
    await stage.our_move(game)
    assert [call.status for call in stage.calls("move")] == [400, 400, 200]


@pytest.mark.parametrize("fault", [Fault.HTML_502, Fault.HANG])
async def test_the_end_of_a_game_cancels_its_requests(stage, fault):
    game = await stage.game_in_progress()
    stage.faults.plan("move", fault, times=1000)
    stage.reply(game)
    await stage.until(lambda: len(stage.calls("move")) == 3)
    game.resign(ANN)
    await asyncio.sleep(1.5)
    assert stage.calls("move")[-1].peer not in stage.sandbox.peers or fault is not Fault.HANG
    await asyncio.sleep(60)
    assert len(stage.calls("move")) == 3


@pytest.mark.parametrize("fault", [Fault.HANG, Fault.HTML_502, Fault.RATE_LIMIT])
async def test_a_failing_chat_never_delays_a_move(stage, fault):
    stage.faults.plan("chat", fault, times=10)
    await stage.start(greeting={"hello": "Hi", "hello_spectators": "Hi", "goodbye": "Bye"})
    game = stage.game(Terms(30))
    await stage.our_move(game)
    (played,) = stage.reported(MovePlayed)
    assert (played.think_ms < 2100, played.latency_ms) == (True, 0)
    game.end("aborted")
    assert await stage.until(lambda: stage.slots_taken == 0) < 0.1


async def test_a_429_quietens_all_but_the_moves_and_streams_of_running_games(stage):
    game = await stage.game_in_progress(challenge={"concurrency": 2})
    stage.faults.plan("decline", Fault.RATE_LIMIT)
    unwanted = stage.site.challenge(User("Rival", title="BOT"), ME, BLITZ)
    await stage.until(lambda: stage.reported(Throttled))
    began_at = stage.calls("decline")[0].at
    wanted = stage.site.challenge(ANN, ME, BLITZ)
    stage.event_feed.interrupt(Break.CLOSE)
    stage.feed(game).interrupt(Break.CLOSE)
    stage.reply(game)
    await stage.until(lambda: (wanted.status, unwanted.status) == ("accepted", "declined"))
    during = {call.route for call in stage.sandbox.calls if began_at < call.at < began_at + 60}
    assert during == {"move", "game_stream"}
    assert stage.clock.now() < began_at + 63


@pytest.mark.parametrize("route", ["account", "playing", "read_chat", "accept"])
async def test_no_request_waits_for_ever(stage, route):
    stage.faults.plan(route, Fault.HANG)
    stage.launch()
    offer = stage.site.challenge(ANN, ME, BLITZ)
    assert await stage.until(lambda: offer.status == "accepted") < 12
    await asyncio.sleep(5)
    assert stage.calls(route)[0].peer not in stage.sandbox.peers


async def test_the_verbose_log_has_each_request_and_event_and_no_secret(stage):
    structlog.configure(wrapper_class=structlog.make_filtering_bound_logger("debug"))
    game = await stage.game_in_progress(
        challenge={"online_block_list": f"{stage.sandbox.url}/files/s3cret"}
    )
    requests = [entry["path"] for entry in stage.logs if entry["event"] == "request"]
    assert Counter(requests) == Counter(
        c.path if c.route != "file" else None for c in stage.sandbox.calls
    )
    events = [
        json.loads(entry["line"])["type"] for entry in stage.logs if entry["event"] == "event"
    ]
    assert events == ["gameStart", "gameFull", "gameState"]
    assert not any(
        secret in str(stage.logs) for secret in (stage.token, "s3cret", f"{game.id}whit")
    )


async def test_a_login_is_tried_again_after_a_date_that_berserk_cannot_convert(stage, monkeypatch):
    account, flaws = wire.account, iter([{"createdAt": 1e30}])
    monkeypatch.setattr(wire, "account", lambda user: account(user) | next(flaws, {}))
    await stage.start()
    assert len(stage.calls("account")) == 2
