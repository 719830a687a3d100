"""What the operator can have the running daemon do."""

import asyncio
from dataclasses import replace

import chess
import pytest

from bot.daemon import ArenaEntry, Daemon
from bot.errors import CommandError, SetupError
from bot.invitations import GameTerms
from bot.reports import GameEnded, Throttled
from bot.sandbox import Temper, Terms
from lab.simulation import ME
from tests.bot.stage import ANN, BLITZ

THREE_TWO = GameTerms(180, 2)
ARENA_SCOPES = ("bot:play", "tournament:write")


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
    evaluations, make_searcher = [], stage.host.make_searcher

    def noting(capacity, equipment):
        evaluations.append(equipment.evaluation)
        return make_searcher(capacity, equipment)

    stage.host = replace(stage.host, make_searcher=noting)
    game = await stage.game_in_progress()
    queued = stage.site.challenge(ANN, ME, BLITZ)
    await asyncio.sleep(1)
    loaded = stage.load(
        token="lip_other", challenge={"concurrency": 2}, engine={"weights": "material-only"}
    )
    assert stage.daemon.reload(loaded.config, loaded.equipment) == ["token"]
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


async def in_an_arena(stage, starts_in_s=0, lasts_s=300):
    (rival,) = stage.residents("Rival")
    arena = stage.site.open_arena(Terms(180), rival, starts_in_s, lasts_s)
    await stage.start(token=stage.site.issue_token(ME, ARENA_SCOPES))
    await stage.daemon.join_arena(ArenaEntry(arena.id))
    return arena


async def test_an_arena_is_played_from_its_start_to_its_end_and_keeps_its_slot(stage):
    arena = await in_an_arena(stage, starts_in_s=600, lasts_s=100)
    await asyncio.sleep(601)
    person = stage.site.challenge(ANN, ME, BLITZ)
    await asyncio.sleep(95)
    assert (person.status, len(arena.games)) == ("created", 7)
    assert {game.winner == game.color_of(ME) for game in arena.games[:-1]} == {True}
    await stage.until(lambda: person.status == "accepted", within_s=60)
    assert stage.snapshot().arena is None


async def test_a_pause_sits_the_arena_out_and_a_drain_leaves_it(stage):
    arena = await in_an_arena(stage)
    await asyncio.sleep(1)
    stage.daemon.pause()
    await asyncio.sleep(100)
    assert arena.games == []
    stage.daemon.resume()
    await stage.until(lambda: arena.games, within_s=6)
    stage.drain()
    await stage.stopped()
    await asyncio.sleep(60)
    assert [(game.status, game.winner) for game in arena.games] == [("resign", chess.WHITE)]


@pytest.mark.parametrize(
    ("scopes", "changes", "message"),
    [
        (("bot:play",), {}, "lacks the scope tournament:write"),
        (ARENA_SCOPES, {"allows_bots": False}, "allow bots"),
        (ARENA_SCOPES, {"password": "secret"}, "Wrong entry code"),
        (ARENA_SCOPES, {"id": "missing1"}, "no arena missing1"),
    ],
)
async def test_an_arena_that_refuses_says_why_and_the_bot_plays_on(stage, scopes, changes, message):
    arena = stage.site.open_arena(BLITZ, ANN, 0, 300)
    vars(arena).update(changes)
    await stage.start(token=stage.site.issue_token(ME, scopes))
    with pytest.raises(SetupError, match=message):
        await stage.daemon.join_arena(ArenaEntry(arena.id))
    await stage.our_move(stage.game())
