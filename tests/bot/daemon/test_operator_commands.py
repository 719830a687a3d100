"""What the operator can have the running daemon do."""

import asyncio
from dataclasses import replace

import chess
import pytest

from bot.common.errors import CommandError, SetupError
from bot.daemon import Daemon
from bot.model.challenges import GameTerms
from bot.model.reports import GameEnded, Throttled
from bot.sandbox import Fault, Temper, Terms
from lab.simulation import ME
from tests.bot.stage import ANN, BLITZ

THREE_TWO = GameTerms(180, 2)


async def test_a_pause_turns_new_games_away_and_lets_the_running_one_go_on(stage):
    stage.residents("Free")
    game = await stage.game_in_progress(
        matchmaking={"allow_matchmaking": True, "challenge_timeout": 1}
    )
    queued = stage.site.challenge(ANN, ME, BLITZ)
    await asyncio.sleep(1)
    stage.daemon.pause()
    late = stage.site.challenge(ANN, ME, BLITZ)
    stage.reply(game)
    await stage.our_move(game)
    game.resign(ANN)
    await asyncio.sleep(120)
    assert (queued.decline_reason, late.decline_reason, stage.sent()) == ("later", "later", [])
    assert {decline.cause for decline in stage.snapshot().declines} == {"the bot is paused"}
    stage.daemon.resume()
    await stage.until(stage.sent, within_s=1)


async def test_draining_cannot_be_undone(stage):
    await stage.game_in_progress()
    stage.drain()
    with pytest.raises(CommandError, match="draining"):
        stage.daemon.resume()


async def test_a_reload_reaches_the_queue_and_the_running_game_but_not_the_token(stage):
    evaluations, make_engine = [], stage.host.make_engine

    def noting(capacity, assets):
        evaluations.append(assets.evaluation)
        return make_engine(capacity, assets)

    stage.host = replace(stage.host, make_engine=noting)
    game = await stage.game_in_progress()
    queued = stage.site.challenge(ANN, ME, BLITZ)
    await asyncio.sleep(1)
    loaded = stage.load(
        token="lip_other", challenge={"concurrency": 2}, engine={"weights": "material-only"}
    )
    assert stage.daemon.reload(loaded.config, loaded.assets) == ["token"]
    await stage.until(lambda: queued.status == "accepted", within_s=1)
    stage.reply(game)
    await stage.our_move(game)
    assert evaluations == ["network", "classical"]


async def test_a_second_daemon_for_the_account_is_refused_before_it_cuts_the_first_off(stage):
    await stage.start()
    with pytest.raises(SetupError, match="already running for zeitnot"):
        await Daemon(stage.load().config, stage.host).run()
    assert len(stage.calls("events")) == 1


async def test_a_series_is_played_one_game_at_a_time_with_colours_in_turn(stage):
    stage.residents("Bob", title=None)
    await stage.start(challenge={"concurrency": 3})
    await asyncio.sleep(1)
    terms = GameTerms(300, 3, variant="chess960", rated=True, color="black")
    outcome = await stage.daemon.challenge("BOB", terms, games=3)
    assert (outcome.kind, outcome.detail) == ("accepted", stage.sent()[0].id)
    await asyncio.sleep(5)
    assert [(series.started, series.games) for series in stage.snapshot().series] == [(1, 3)]
    await asyncio.sleep(100)
    assert [offer.color for offer in stage.sent()] == ["black", "white", "black"]
    asked = stage.sent()[-1].terms
    assert (asked.limit_s, asked.increment_s, asked.variant, asked.rated) == (
        300,
        3,
        "chess960",
        True,
    )
    assert (stage.snapshot().series, stage.snapshot().challenge_points.left) == ((), 185)


async def test_a_series_keeps_within_the_minutes_limit_on_challenges(stage):
    stage.residents("Bob", title=None)
    stage.site.on_game_start.append(lambda game: game.end("aborted"))
    await stage.start()
    await stage.daemon.challenge("bob", THREE_TWO, games=8)
    await asyncio.sleep(100)
    assert (len(stage.sent()), stage.reported(Throttled)) == (8, [])


async def test_a_decline_ends_the_series_and_is_told(stage):
    stage.residents("Picky", temper=Temper.DECLINES, reason="tooFast")
    await stage.start()
    await asyncio.sleep(1)
    outcome = await stage.daemon.challenge("Picky", THREE_TWO, games=5)
    await asyncio.sleep(100)
    assert (str(outcome), len(stage.sent())) == ("declined (toofast)", 1)


async def test_a_series_waits_for_a_slot_and_can_be_stopped(stage):
    stage.residents("Free")
    game = await stage.game_in_progress()
    assert await stage.daemon.challenge("Free", THREE_TWO, games=9) is None
    game.resign(ANN)
    await stage.until(lambda: stage.site.games_of(ME), within_s=2)
    assert stage.daemon.stop_series("Free")
    await asyncio.sleep(100)
    assert [ended.result for ended in stage.reported(GameEnded)] == ["win", "win"]


@pytest.mark.parametrize(
    ("name", "message"), [("nobody", "no user"), ("../x", "no user"), ("Zeitnot", "itself")]
)
async def test_a_name_that_cannot_be_challenged_costs_no_challenge(stage, name, message):
    await stage.start()
    with pytest.raises(SetupError, match=message):
        await stage.daemon.challenge(name, THREE_TWO)
    assert stage.calls("challenge") == []


@pytest.mark.parametrize("whose", ["ours", "theirs"])
async def test_a_series_waits_out_a_daily_cap(stage, whose):
    (rival,) = stage.residents("Rival")
    await stage.start()
    await asyncio.sleep(1)
    await stage.daemon.challenge("Rival", THREE_TWO, games=3)
    stage.site.limits.use_up_bot_games(ME if whose == "ours" else rival)
    await asyncio.sleep(30)
    await stage.kill()
    await asyncio.sleep(86_400 - 200)
    await stage.start()
    await asyncio.sleep(300)
    statuses = [call.status for call in stage.calls("challenge")]
    assert statuses == [200, 429 if whose == "ours" else 400, 200, 200]
    assert stage.snapshot().series == ()


@pytest.mark.parametrize("how", ["kill", "drain"])
@pytest.mark.parametrize("after_s", [0.5, 5, 10.5, 12])
async def test_a_series_outlasts_a_restart_at_any_moment(stage, how, after_s):
    stage.residents("Rival")
    await stage.start()
    await asyncio.sleep(1)
    await stage.daemon.challenge("Rival", replace(THREE_TWO, color="white"), games=3)
    await asyncio.sleep(after_s)
    if how == "drain":
        stage.drain()
        await stage.stopped()
    await stage.kill()
    await asyncio.sleep(2)
    await stage.start()
    await asyncio.sleep(100)
    played = [offer.color for offer in stage.sent() if offer.status == "accepted"]
    assert (played, stage.snapshot().series) == (["white", "black", "white"], ())


async def test_a_series_that_was_stopped_stays_so(stage):
    stage.residents("Rival")
    await stage.start()
    await asyncio.sleep(1)
    await stage.daemon.challenge("Rival", THREE_TWO, games=3)
    stage.daemon.stop_series("Rival")
    await stage.kill()
    await stage.start()
    await asyncio.sleep(100)
    assert len(stage.sent()) == 1


async def test_our_challenge_to_a_person_stays_in_their_list_for_the_whole_minute(stage):
    stage.residents("Slow", temper=Temper.IGNORES, title=None)
    await stage.start()
    await asyncio.sleep(1)
    asking = asyncio.create_task(stage.daemon.challenge("Slow", THREE_TWO))
    await asyncio.sleep(59)
    (offer,) = stage.sent()
    assert (offer.status, offer.is_offline(stage.clock.now())) == ("created", False)
    assert ((await asking).kind, offer.status) == ("unanswered", "canceled")
    await asyncio.sleep(1)
    assert stage.calls("challenge")[0].peer not in stage.sandbox.peers


async def test_a_series_outlasts_a_pause_that_is_over_before_its_challenge_is_withdrawn(stage):
    stage.residents("Bob", temper=Temper.IGNORES)
    await stage.start()
    await asyncio.sleep(1)
    stage.faults.round_trip_s = 0.3
    command = asyncio.create_task(stage.daemon.challenge("Bob", THREE_TWO, games=5))
    await asyncio.sleep(3)
    stage.daemon.pause()
    stage.daemon.resume()
    assert (await command, len(stage.snapshot().series)) == (None, 1)


async def test_a_single_challenge_that_a_drain_withdrew_is_not_sent_again(stage):
    stage.residents("Bob", temper=Temper.IGNORES)
    await stage.start()
    await asyncio.sleep(1)
    command = asyncio.create_task(stage.daemon.challenge("Bob", THREE_TWO))
    await asyncio.sleep(3)
    stage.drain()
    await stage.stopped()
    await stage.start()
    await asyncio.sleep(5)
    assert ((await command).kind, len(stage.sent())) == ("withdrawn", 1)


async def test_a_series_outlasts_a_challenge_that_the_server_failed(stage):
    stage.residents("Bob")
    await stage.start()
    await asyncio.sleep(1)
    await stage.daemon.challenge("Bob", THREE_TWO, games=3)
    stage.faults.plan("challenge", Fault.HTML_502)
    await asyncio.sleep(300)
    assert any(call.fault for call in stage.calls("challenge"))
    assert len(stage.reported(GameEnded)) == 3


async def test_series_wait_for_each_other_if_their_moves_would_overrun_the_limit(stage):
    bots = stage.residents("One", "Two", "Three", temper=Temper.IGNORES)
    await stage.start(challenge={"concurrency": 3})
    await asyncio.sleep(1)
    commands = [stage.daemon.challenge(bot.name, GameTerms(60), games=2) for bot in bots]
    await asyncio.wait(list(map(asyncio.create_task, commands)), timeout=5)
    assert (len(stage.sent()), len(stage.snapshot().series)) == (2, 3)


async def test_a_drain_waits_for_an_organisers_game_whose_clock_may_be_running(stage):
    await stage.start()
    game = stage.game(Terms(180, by_organiser=True), chess.BLACK)
    game.start_clocks()
    await asyncio.sleep(1)
    stage.drain()
    await asyncio.sleep(60)
    stage.reply(game)
    await stage.our_move(game)
