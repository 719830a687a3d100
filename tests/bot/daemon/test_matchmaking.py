"""The challenges that the bot sends by itself."""

import asyncio
from dataclasses import replace

import pytest

from bot.model.reports import Throttled
from bot.sandbox import Break, Fault, Residents, SparringPartner, Temper, User
from lab.simulation import ME
from tests.bot.stage import ANN, BLITZ


def matchmaking(**settings):
    usual = {"allow_matchmaking": True, "challenge_timeout": 1, "challenge_variant": "standard"}
    return {"matchmaking": usual | settings}


def challenged(stage):
    return [offer.challenged.name for offer in stage.sent()]


async def test_when_idle_it_challenges_a_bot_within_the_window_and_plays_it(stage):
    stage.residents("Strong", rating=1900)
    stage.residents("Near", "Blocked", "Listed", rating=1600)
    stage.residents("Person", title=None)
    stage.site.library.files["list"] = b"listed"
    settings = matchmaking(
        challenge_timeout=2,
        opponent_rating_difference=300,
        challenge_initial_time=300,
        challenge_increment=3,
        challenge_mode="casual",
        block_list="blocked",
        online_block_list=f"{stage.sandbox.url}/files/list",
    )
    await stage.start(**settings)
    await stage.until(lambda: len(stage.calls("challenge")) == 4)
    assert [round(call.at) for call in stage.calls("challenge")] == [120, 251, 382, 513]
    assert set(challenged(stage)) == {"Near"}
    terms = stage.sent()[0].terms
    assert (terms.limit_s, terms.increment_s, terms.rated) == (300, 3, False)
    assert stage.calls("move")
    assert stage.snapshot().challenge_points.left == 196


async def test_a_challenge_that_is_ignored_is_cancelled_and_its_slot_goes_to_a_person(stage):
    stage.residents("Deaf", temper=Temper.IGNORES)
    await stage.start(**matchmaking())
    await stage.until(stage.sent)
    person = stage.site.challenge(ANN, ME, BLITZ)
    assert 18 < await stage.until(lambda: person.status == "accepted") < 21
    assert stage.sent()[0].status == "canceled"


@pytest.mark.parametrize(
    ("temper", "reason", "challenge_filter", "asks_again"),
    [
        (Temper.IGNORES, "", "none", False),
        (Temper.DECLINES, "noBot", "coarse", False),
        (Temper.DECLINES, "noBot", "none", True),
    ],
)
async def test_a_cool_down_outlasts_a_restart(stage, temper, reason, challenge_filter, asks_again):
    stage.residents("Only", temper=temper, reason=reason)
    for _ in range(2):
        await stage.start(**matchmaking(challenge_filter=challenge_filter))
        await asyncio.sleep(100)
        await stage.kill()
    assert len(stage.sent()) == 1 + asks_again


async def test_a_reason_for_declining_rules_out_only_that_kind_of_game(stage):
    stage.residents("Picky", temper=Temper.DECLINES, reason="tooFast")
    clocks = {"challenge_initial_time": [60, 300], "challenge_increment": 0}
    overrides = {"slow": {"challenge_initial_time": 900}}
    await stage.start(**matchmaking(challenge_filter="fine", overrides=overrides, **clocks))
    await asyncio.sleep(900)
    limits_s = [offer.terms.limit_s for offer in stage.sent()]
    assert (limits_s, limits_s[-1]) == (sorted(set(limits_s)), 900)


async def test_the_opponents_cap_rests_only_that_opponent(stage):
    (capped,) = stage.residents("Capped")
    stage.site.limits.use_up_bot_games(capped)
    await stage.start(**matchmaking())
    await stage.until(lambda: stage.calls("challenge"))
    stage.residents("Free")
    await asyncio.sleep(250)
    assert [call.status for call in stage.calls("challenge")] == [400, 200, 200, 200]
    assert stage.snapshot().bot_games.left == 97


async def test_our_own_cap_stops_matchmaking_until_it_renews_even_after_a_restart(stage):
    stage.residents("Free")
    stage.site.limits.use_up_bot_games(ME)
    for _ in range(2):
        await stage.start(**matchmaking())
        await asyncio.sleep(400)
        snapshot = stage.snapshot()
        await stage.kill()
    assert [call.status for call in stage.calls("challenge")] == [429]
    assert snapshot.bot_games.left == 0
    assert snapshot.next_matchmaking_at == snapshot.bot_games.renews_at
    assert snapshot.bot_games.renews_at - snapshot.at == pytest.approx(86_400 - 800, abs=20)


async def test_games_are_spread_out_however_soon_they_end(stage):
    stage.residents("Free")
    await stage.start(**matchmaking())
    await asyncio.sleep(2 * 3600)
    assert 8 <= len(stage.sent()) <= 8 + 4
    assert stage.reported(Throttled) == []


@pytest.mark.parametrize("during_games", [False, True])
async def test_it_challenges_during_a_game_only_if_allowed(stage, during_games):
    stage.residents("Free")
    settings = matchmaking(allow_during_games=during_games)
    await stage.game_in_progress(challenge={"concurrency": 2}, **settings)
    await asyncio.sleep(100)
    assert len(stage.sent()) == during_games


async def test_a_challenge_whose_answer_is_lost_is_known_by_its_echo_and_cancelled(stage):
    stage.residents("Deaf", temper=Temper.IGNORES)
    stage.faults.plan("challenge", Fault.LOST_RESET)
    await stage.start(**matchmaking())
    await asyncio.sleep(90)
    assert [offer.status for offer in stage.sent()] == ["canceled"]


async def test_an_acceptance_that_the_stream_dropped_is_not_aborted_by_cancelling(stage):
    (slow,) = stage.residents("Slow", temper=Temper.IGNORES)
    await stage.start(**matchmaking())
    await stage.until(stage.sent)
    await asyncio.sleep(15)
    stage.event_feed.interrupt(Break.SILENCE)
    game = stage.site.accept(stage.sent()[0].id, slow)
    await asyncio.sleep(9)
    assert (stage.calls("cancel"), game.status) == ([], "started")
    assert [view.id for view in stage.snapshot().games] == [game.id]


async def test_a_challenge_left_open_by_a_crash_is_cancelled_at_the_next_start(stage):
    stage.residents("Deaf", temper=Temper.IGNORES)
    await stage.start(**matchmaking())
    await stage.until(stage.sent)
    await stage.kill()
    await stage.start()
    await stage.until(lambda: stage.sent()[0].status == "canceled", within_s=1)


async def test_draining_withdraws_our_challenge(stage):
    stage.residents("Deaf", temper=Temper.IGNORES)
    await stage.start(**matchmaking())
    await stage.until(stage.sent)
    stage.drain()
    await asyncio.wait_for(stage.stopped(), 1)
    assert stage.sent()[0].status == "canceled"


@pytest.mark.parametrize("pace", [{"challenge_days": 1}, {"challenge_initial_time": 0}])
async def test_no_rated_game_is_offered_that_lichess_would_refuse_or_make_casual(stage, pace):
    stage.residents(*(f"Bot{number}" for number in range(9)), temper=Temper.DECLINES)
    terms = {"challenge_variant": "random", "challenge_mode": "rated", "challenge_increment": 1}
    await stage.start(**matchmaking(**terms, **pace))
    await stage.until(lambda: len(stage.calls("challenge")) == 8)
    await asyncio.sleep(1)
    assert [offer.terms.rated for offer in stage.sent()] == [True] * 8


@pytest.mark.parametrize("variant", ["standard", "chess960"])
async def test_a_rating_without_games_is_not_taken_for_a_real_one(stage, variant):
    unplayed = ("bullet", "blitz", "chess960")
    residents = Residents(stage.site, SparringPartner())
    residents.add(User("New", "BOT", unplayed=unplayed), Temper.DECLINES)
    residents.add(User("Weak", "BOT", rating=1200), Temper.DECLINES)
    stage.site.tokens[stage.token] = replace(
        stage.site.tokens[stage.token], user=replace(ME, unplayed=unplayed)
    )
    await stage.start(**matchmaking(challenge_variant=variant, opponent_rating_difference=100))
    await asyncio.sleep(300)
    assert {call.path for call in stage.calls("challenge")} == {"/api/challenge/weak"}


async def test_a_bot_that_has_lost_two_very_short_rated_games_is_offered_no_third(stage):
    stage.residents("Broken", rating=2000)
    await stage.start(**matchmaking(challenge_mode="rated"))
    await asyncio.sleep(1800)
    assert (len(stage.sent()), str(stage.logs).count("would look like boosting")) == (2, 1)


@pytest.mark.parametrize("restarts", [False, True])
@pytest.mark.parametrize("answer", ["accepted", "ignored", "we are capped"])
async def test_a_wall_clock_that_was_far_ahead_stops_matchmaking_for_a_day_at_most(
    stage, answer, restarts
):
    stage.residents("Only", temper=Temper.IGNORES if answer == "ignored" else Temper.ACCEPTS)
    if answer == "we are capped":
        stage.site.limits.use_up_bot_games(ME)
    await stage.start(**matchmaking())
    stage.clock.wall_error_s = 30 * 86_400
    await stage.until(lambda: stage.calls("challenge"))
    await asyncio.sleep(25)
    stage.clock.wall_error_s = 0
    if restarts:
        await stage.kill()
        await stage.start(**matchmaking())
    await asyncio.sleep(100)
    await stage.kill()
    await asyncio.sleep(86_400)
    so_far = len(stage.sent())
    await stage.start(**matchmaking())
    await stage.until(lambda: len(stage.sent()) > so_far, within_s=65)
