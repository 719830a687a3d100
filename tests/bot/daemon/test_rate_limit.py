"""Lichess's limit on all requests from one address, and what a 429 may hold back."""

import asyncio
from dataclasses import replace

import chess
import pytest

from bot.model.reports import StreamLost
from bot.sandbox import Break, Fault, Terms, User
from engine import Limits
from lab.simulation import ME
from tests.bot.stage import ANN, BLITZ


def refused(stage):
    return [call for call in stage.sandbox.calls if call.status == 429]


async def flood_with_challenges(stage, count):
    """From bots, which are declined."""
    offers = []
    for number in range(count):
        offers.append(stage.site.challenge(User(f"Bot{number}", "BOT"), ME, BLITZ))
        await asyncio.sleep(0.01)
    return offers


async def test_a_flood_of_declines_keeps_within_the_limit_and_no_move_waits_for_it(stage):
    game = await stage.game_in_progress(Terms(600))
    offers = await flood_with_challenges(stage, 190)
    assert not stage.daemon.dispatcher.client.rate_limit.has_room
    stage.reply(game)
    assert await stage.our_move(game) < 1.1
    await stage.until(lambda: all(offer.status == "declined" for offer in offers))
    assert refused(stage) == []


async def test_no_new_game_is_accepted_while_the_last_minute_used_most_of_the_limit(stage):
    stage.partner(think_s=0, at_random=False)
    await stage.start(challenge={"concurrency": 9})
    for _ in range(6):
        stage.game(Terms(60))
    await stage.until(lambda: len(stage.calls("move")) > 120, within_s=60)
    for game in stage.site.games_of(ME):
        game.resign(ANN)
    offer = stage.site.challenge(User("Bob"), ME, BLITZ)
    await asyncio.sleep(2)
    assert offer.status == "created"
    await stage.until(lambda: offer.status == "accepted", within_s=65)


async def test_a_game_waits_if_the_moves_of_all_games_would_overrun_the_limit(stage):
    await stage.start(challenge={"concurrency": 9, "accept_bot": True})
    first, second, third, slow = (
        stage.site.challenge(User(f"Bot{number}", "BOT"), ME, terms)
        for number, terms in enumerate([Terms(60), Terms(60), Terms(60), Terms(600)])
    )
    await asyncio.sleep(5)
    statuses = [offer.status for offer in (first, second, third, slow)]
    assert statuses == ["accepted", "accepted", "created", "accepted"]
    stage.site.rooms[second.id].game.end("aborted")
    await stage.until(lambda: third.status == "accepted", within_s=5)


@pytest.mark.parametrize(("title", "clock_s", "games"), [("BOT", 30, 2), (None, 60, 4)])
async def test_two_games_of_any_clock_fit_and_more_against_people(stage, title, clock_s, games):
    await stage.start(challenge={"concurrency": 9, "accept_bot": True})
    for number in range(9):
        stage.site.challenge(User(f"Player{number}", title), ME, Terms(clock_s))
    await asyncio.sleep(5)
    assert len(stage.site.games_of(ME)) == games


async def test_a_restart_in_mid_game_does_not_take_the_last_minute_for_unused(stage):
    await stage.game_in_progress(Terms(600))
    await stage.kill()
    so_far = len(stage.sandbox.calls)
    await stage.start()
    await flood_with_challenges(stage, 60)
    assert len(stage.sandbox.calls) - so_far < 30


async def test_a_correspondence_game_is_left_at_once_when_requests_are_short(stage):
    await stage.start(correspondence={"move_time": 1, "disconnect_time": 300})
    game = stage.game(Terms(None, days=1), color=chess.BLACK)
    stage.reply(game)
    await stage.our_move(game)
    stage.faults.plan("decline", Fault.RATE_LIMIT)
    await flood_with_challenges(stage, 1)
    assert stage.snapshot().correspondence_waiting == 0
    stage.reply(game)
    await stage.our_move(game)
    await stage.until(lambda: stage.snapshot().correspondence_waiting == 1, within_s=2)


@pytest.mark.parametrize("clock_s", [3, 8, 30])
async def test_a_stream_whose_keep_alives_arrive_is_never_cut(stage, clock_s):
    game = await stage.game_in_progress(Terms(600))
    game.add_time(chess.WHITE, clock_s - game.clock.left_s(chess.WHITE))
    await asyncio.sleep(120)
    assert (len(stage.calls("game_stream")), stage.reported(StreamLost)) == (1, [])
    assert len(stage.sandbox.calls) < 45


async def test_a_stream_in_doubt_is_read_until_a_new_one_is_open(stage):
    game = await stage.game_in_progress()
    stage.faults.plan("game_stream", Fault.HTML_502, times=1000)
    stage.feed(game).send_bytes(b'{"type":"gameState"}\n')
    await asyncio.sleep(3)
    stage.reply(game)
    assert await stage.our_move(game) < 1.1
    await asyncio.sleep(6)
    so_far = len(stage.calls("game_stream"))
    await asyncio.sleep(60)
    assert len(stage.calls("game_stream")) == so_far > 2


async def test_a_move_that_a_new_stream_missed_as_it_opened_is_found(stage):
    await stage.start()
    game = stage.game(color=chess.BLACK)
    await asyncio.sleep(0.1)
    watchers, game.watchers = game.watchers, []
    stage.reply(game)
    game.watchers = watchers
    assert await stage.our_move(game) < 8


@pytest.mark.parametrize("route", ["move", "game_stream"])
async def test_a_request_that_got_a_429_is_repeated_slowly(stage, route):
    game = await stage.game_in_progress(Terms(600))
    game.add_time(chess.WHITE, 8 - game.clock.left_s(chess.WHITE))
    so_far = len(stage.sandbox.calls)
    stage.faults.plan(route, Fault.RATE_LIMIT, times=1000)
    stage.reply(game)
    stage.feed(game).interrupt(Break.CLOSE)
    await asyncio.sleep(6)
    assert 3 <= sum(call.fault is not None for call in stage.calls(route)) <= 6
    assert len(stage.sandbox.calls) - so_far <= 8


async def test_a_server_that_fails_every_request_is_not_driven_to_the_limit(stage):
    await stage.start()
    games = [stage.game(Terms(30), moves="e2e4 e7e5") for _ in range(2)]
    await asyncio.sleep(0.1)
    stage.faults.otherwise = lambda route: Fault.HTML_502
    await stage.until(lambda: all(game.is_over for game in games))
    assert {call.fault for call in stage.calls("move")} == {Fault.HTML_502}
    assert 30 < stage.site.limits.busiest_minute <= 180


@pytest.mark.parametrize("games", [1, 2, 4])
async def test_games_that_are_played_at_once_by_both_sides_are_slowed_to_the_limit(stage, games):
    async def hurried(job, usual):
        return await usual(replace(job, limits=Limits(move_time_ms=50)))

    def play_on(game):
        """Takebacks keep the game from ending."""
        if game.is_turn_of(ANN):
            if len(game.moves) > 9:
                game.take_back(7)
            else:
                stage.reply(game)

    stage.use_search(hurried)
    await stage.start()
    running = [stage.game(Terms(300), moves="e2e4 e7e5") for _ in range(games)]
    for _ in range(750):
        await asyncio.sleep(0.1)
        for game in running:
            play_on(game)
    assert not any(game.is_over for game in running)
    assert 150 < stage.site.limits.busiest_minute <= 180


async def test_a_move_on_a_short_clock_waits_little_for_the_limit(stage):
    game = await stage.game_in_progress(Terms(600))
    game.add_time(chess.WHITE, 4 - game.clock.left_s(chess.WHITE))
    for _ in range(170):
        stage.daemon.dispatcher.client.rate_limit.spend(is_urgent=True)
    stage.reply(game)
    assert 0.2 < await stage.our_move(game) < 0.5


@pytest.mark.parametrize("had_429", [False, True])
async def test_moves_are_not_spaced_once_twice_the_limit_has_drawn_no_429(stage, had_429):
    await stage.start()
    rate_limit = stage.daemon.dispatcher.client.rate_limit
    for _ in range(360):
        rate_limit.spend(is_urgent=True)
    if had_429:
        rate_limit.note_429("move")
    began_at = stage.clock.now()
    await rate_limit.pace_move(longest_s=5)
    assert stage.clock.now() - began_at == pytest.approx(5 if had_429 else 0)


async def test_connections_that_were_refused_use_none_of_the_rate_limit(stage):
    await stage.start(challenge={"concurrency": 5})
    games = [stage.game(Terms(30), moves="e2e4 e7e5") for _ in range(4)]
    await asyncio.sleep(0.1)
    await stage.sandbox.go_offline()
    await asyncio.sleep(15)
    assert str(stage.logs).count("ConnectionRefusedError") > 120
    for game in games:
        game.resign(ANN)
    await stage.sandbox.come_online()
    offer = stage.site.challenge(User("Bob"), ME, BLITZ)
    await stage.until(lambda: offer.status == "accepted", within_s=20)


async def be_rate_limited(stage):
    stage.faults.plan("decline", Fault.RATE_LIMIT)
    await flood_with_challenges(stage, 1)
    assert stage.calls("decline")[0].fault is Fault.RATE_LIMIT


async def test_a_429_does_not_hold_back_an_abort(stage):
    await stage.start()
    game = stage.game(color=chess.BLACK)
    await be_rate_limited(stage)
    assert await stage.until(lambda: game.status == "aborted") < 21


async def test_a_429_does_not_hold_back_a_claim(stage):
    game = await stage.game_in_progress()
    stage.site.rooms[game.id].leave(ANN)
    await be_rate_limited(stage)
    assert await stage.until(lambda: game.status == "timeout") < 43


async def test_chat_cannot_keep_a_new_game_waiting(stage):
    game = await stage.game_in_progress(Terms(3600), challenge={"concurrency": 2})
    for _ in range(20):
        stage.site.rooms[game.id].say(ANN, "player", "!why")
        stage.site.rooms[game.id].say(User("Spectator"), "spectator", "!why")
        await asyncio.sleep(5)
    offer = stage.site.challenge(User("Bob"), ME, BLITZ)
    await stage.until(lambda: offer.status == "accepted", within_s=1)


async def test_a_429_for_the_list_of_games_puts_no_stream_in_doubt(stage):
    game = await stage.game_in_progress(Terms(600))
    game.add_time(chess.WHITE, 8 - game.clock.left_s(chess.WHITE))
    stage.faults.plan("playing", Fault.RATE_LIMIT, times=1000)
    await asyncio.sleep(60)
    assert any(call.fault for call in stage.calls("playing"))
    assert len(stage.calls("game_stream")) == 1
