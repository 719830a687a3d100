"""Starting, draining, and starting again."""

import asyncio
from dataclasses import replace

import chess
import pytest

from bot.common.errors import SetupError
from bot.model.reports import GameEnded, MovePlayed
from bot.policy.capacity import Machine
from bot.sandbox import Fault, Terms, User
from lab.simulation import ME
from tests.bot.stage import ANN, BLITZ


@pytest.mark.parametrize(
    ("issue", "message"),
    [
        (lambda site: "lip_wrong", r"wrong or revoked.*token/create"),
        (lambda site: site.issue_token(ME, ("challenge:read",)), r"scope bot:play.*token/create"),
        (lambda site: site.issue_token(User("Person")), r"(?s)Person is not a bot.*zeitnot init"),
    ],
)
async def test_a_token_that_cannot_play_is_an_error_that_gives_the_fix(stage, issue, message):
    stage.launch(token=(token := issue(stage.site)))
    with pytest.raises(SetupError, match=message) as raised:
        await stage.stopped()
    assert token not in str(raised.value)
    assert stage.clock.now() < 1


async def test_a_missing_scope_is_found_even_if_the_event_stream_does_not_tell(stage):
    stage.faults.plan("events", Fault.HANG)
    stage.faults.round_trip_s = 0.1  # The stream's request must arrive before the bot gives up.
    stage.launch(token=stage.site.issue_token(ME, ("challenge:read",)))
    with pytest.raises(SetupError, match="scope"):
        await stage.stopped()
    assert stage.clock.now() < 1


async def test_a_token_revoked_later_stops_the_daemon(stage):
    await stage.start()
    stage.site.tokens.clear()
    with pytest.raises(SetupError, match="revoked"):
        await asyncio.wait_for(stage.stopped(), 61)


async def test_without_a_network_the_daemon_waits(stage):
    await stage.sandbox.go_offline()
    stage.launch()
    await asyncio.sleep(300)
    assert "ConnectionRefusedError" in str(stage.logs)
    await stage.sandbox.come_online()
    assert await stage.until(stage.snapshot) < 16


async def test_draining_while_there_is_no_network_ends_the_wait(stage):
    await stage.sandbox.go_offline()
    stage.launch()
    await asyncio.sleep(5)
    assert "ConnectionRefusedError" in str(stage.logs)
    stage.drain()
    await asyncio.wait_for(stage.stopped(), 0.1)


async def test_draining_declines_new_games_and_finishes_the_running_one_with_retries(stage):
    game = await stage.game_in_progress(greeting={"goodbye": "Bye"})
    queued = stage.site.challenge(ANN, ME, BLITZ)
    await asyncio.sleep(1)
    stage.drain()
    late = stage.site.challenge(ANN, ME, BLITZ)
    stage.faults.plan("move", Fault.RESET, times=4)
    stage.reply(game)
    await stage.our_move(game)
    assert (queued.decline_reason, late.decline_reason) == ("later", "later")
    assert not stage.has_stopped
    game.resign(ANN)
    await asyncio.wait_for(stage.stopped(), 1)
    assert stage.site.rooms[game.id].chat[0]["text"] == "Bye"


async def test_draining_waits_for_a_game_that_was_just_accepted(stage):
    stage.faults.round_trip_s = 1
    await stage.start()
    offer = stage.site.challenge(ANN, ME, BLITZ, "black")
    await stage.until(lambda: stage.slots_taken)
    stage.drain()
    await stage.stopped()
    assert len(stage.site.rooms[offer.id].game.moves) == 1


async def test_after_a_kill_every_game_is_taken_up_shortest_clock_first(stage):
    stage.host = replace(stage.host, machine=Machine(cores=1, memory_mb=1024))
    await stage.start()
    games = [stage.game(Terms(limit_s), moves="e2e4 e7e5") for limit_s in (600, 60, 1800, 180)]
    await asyncio.sleep(0.1)
    await stage.kill()
    await stage.start()
    await stage.until(lambda: len(stage.reported(MovePlayed)) == 4)
    order = [played.game_id for played in stage.reported(MovePlayed)]
    assert order == [games[i].id for i in (1, 3, 0, 2)]


async def test_remembered_games_are_taken_up_when_the_server_will_not_list_them(stage):
    game = await stage.game_in_progress()
    await stage.kill()
    stage.reply(game)
    stage.faults.plan("playing", Fault.RATE_LIMIT)
    stage.faults.plan("events", Fault.RATE_LIMIT)
    stage.launch()
    assert await stage.our_move(game) < 6


@pytest.mark.parametrize("fault", [fault for fault in Fault if fault is not Fault.RATE_LIMIT])
@pytest.mark.parametrize("route", ["account", "playing", "events"])
async def test_one_failed_request_of_a_restart_costs_a_short_clock_little(stage, route, fault):
    game = await stage.game_in_progress(Terms(limit_s=30))
    await stage.kill()
    stage.reply(game)
    stage.faults.plan(route, fault)
    stage.launch()
    assert await stage.our_move(game) < 2.5


@pytest.mark.parametrize(("hangs", "within_s"), [(0, 2), (1, 4.5)])
async def test_a_restart_in_an_outage_moves_soon_after_it(stage, hangs, within_s):
    game = await stage.game_in_progress(Terms(limit_s=60))
    await stage.kill()
    stage.reply(game)
    await stage.sandbox.go_offline()
    stage.launch()
    await asyncio.sleep(40)
    assert "ConnectionRefusedError" in str(stage.logs)
    stage.faults.plan("account", Fault.HANG, times=hangs)
    await stage.sandbox.come_online()
    assert await stage.our_move(game) < within_s


async def test_the_login_succeeds_on_a_network_too_slow_for_its_first_attempt(stage):
    stage.faults.round_trip_s = 5
    stage.launch()
    assert await stage.until(stage.daemon.logged_in.is_set) < 12


async def test_a_game_that_ended_while_we_were_away_is_reported_once(stage):
    game = await stage.game_in_progress()
    await stage.kill()
    game.end("outoftime", chess.BLACK)
    for _ in range(2):
        await stage.start()
        await asyncio.sleep(5)
        await stage.kill()
    assert stage.reported(GameEnded) == [GameEnded(game.id, "loss", "outoftime")]


async def test_a_position_that_crashed_gets_the_fallback_in_every_later_run(stage):
    for crashed in ([chess.Board().epd()], []):
        stage.host = replace(stage.host, recover=lambda folder, crashed=crashed: crashed)
        await stage.start()
        game = stage.game()
        await stage.our_move(game)
        stage.reply(game)
        await stage.our_move(game)
        await stage.kill()
    sources = [played.choice.source for played in stage.reported(MovePlayed)]
    assert sources == ["fallback", "search"] * 2


async def test_a_data_folder_that_cannot_be_written_does_not_stop_play(stage, tmp_path):
    (tmp_path / "file").touch()
    stage.host = replace(stage.host, data_folder=tmp_path / "file")
    await stage.game_in_progress()
    assert str(stage.logs).count("the state file cannot be written") == 1


@pytest.mark.parametrize("fault", [Fault.RATE_LIMIT, Fault.HTML_404])
async def test_a_refused_login_does_not_keep_the_last_runs_games_waiting(stage, fault):
    game = await stage.game_in_progress(Terms(60))
    await stage.kill()
    stage.reply(game)
    stage.faults.plan("account", fault)
    stage.launch()
    assert await stage.our_move(game) < 3
    (note,) = stage.host.data_folder.rglob("login.json")
    assert stage.token not in note.read_text()


async def test_a_site_that_is_not_lichess_is_a_mistake_in_the_setup(stage):
    stage.faults.plan("account", Fault.HTML_404)
    stage.launch()
    with pytest.raises(SetupError, match="Check `url`"):
        await stage.stopped()


async def test_an_acceptance_that_had_to_wait_is_dropped_by_a_drain(stage):
    await stage.start()
    await asyncio.sleep(1)
    stage.faults.plan("accept", Fault.RATE_LIMIT)
    offer = stage.site.challenge(ANN, ME, BLITZ)
    await asyncio.sleep(2)
    stage.drain()
    await stage.stopped()
    assert offer.status == "declined"
