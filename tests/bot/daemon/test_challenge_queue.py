"""The queue, the slots kept for people, and the filters that need the daemon's memory."""

import asyncio

import pytest

from bot.model.reports import GameEnded
from bot.sandbox import Fault, User
from lab.simulation import ME
from tests.bot.stage import ANN, BLITZ

RIVAL, OTHER = User("Rival", "BOT", 2400), User("Other", "BOT", 1200)


async def answer_to(stage, challenger):
    """`accepted`, `created` while it waits, or the reason for declining."""
    offer = stage.site.challenge(challenger, ME, BLITZ)
    await asyncio.sleep(1)
    return offer.decline_reason or offer.status


@pytest.mark.parametrize(
    ("settings", "order"),
    [
        ({"sort_by": "first"}, "Ann Other Rival Master"),
        ({"sort_by": "best"}, "Master Rival Ann Other"),
        ({"sort_by": "first", "preference": "human"}, "Ann Master Other Rival"),
        ({"sort_by": "best", "preference": "bot"}, "Rival Other Master Ann"),
    ],
)
async def test_the_queue_is_served_in_the_configured_order(stage, settings, order):
    game = await stage.game_in_progress(challenge={"accept_bot": True, **settings})
    served = []
    stage.site.on_game_start.append(lambda game: served.append(game.players[True].name))
    for challenger in (ANN, OTHER, RIVAL, User("Master", "FM", 2300)):
        await answer_to(stage, challenger)
    assert [waiting.challenger.name for waiting in stage.snapshot().queue] == order.split()
    game.resign(ANN)
    await stage.until(lambda: len(served) == 4)
    assert served == order.split()


async def test_a_slot_kept_for_people_is_not_given_to_a_bot_that_is_ahead(stage):
    await stage.start(
        challenge={"accept_bot": True, "concurrency": 2, "games_reserved_for_humans": 1}
    )
    answers = [await answer_to(stage, challenger) for challenger in (OTHER, RIVAL, ANN)]
    assert answers == ["accepted", "created", "accepted"]


async def test_one_user_has_only_so_many_games_and_places_in_the_queue(stage):
    await stage.start(challenge={"max_simultaneous_games_per_user": 2})
    answers = [await answer_to(stage, user) for user in (ANN, ANN, ANN, User("Bob"))]
    assert answers == ["accepted", "created", "later", "created"]
    (decline,) = stage.snapshot().declines
    assert (decline.challenge.challenger.id, decline.cause) == (
        "ann",
        "max_simultaneous_games_per_user",
    )


async def test_a_bot_is_accepted_only_so_often_within_the_stated_time(stage):
    recent = {"max_recent_bot_challenges": 2, "recent_bot_challenge_age": 60}
    await stage.start(challenge={"accept_bot": True, "concurrency": 9, **recent})
    answers = [await answer_to(stage, user) for user in (RIVAL, RIVAL, RIVAL, OTHER)]
    assert answers == ["accepted", "accepted", "later", "accepted"]
    await asyncio.sleep(60)
    assert await answer_to(stage, RIVAL) == "accepted"


async def test_an_online_block_list_holds_from_the_start_and_outlasts_its_site(stage):
    stage.site.library.files["list"] = "# unwelcome\r\n @ANN \r\n\r\nbob".encode("utf-16")
    early = stage.site.challenge(ANN, ME, BLITZ)
    await stage.start(challenge={"online_block_list": f"{stage.sandbox.url}/files/list"})
    await stage.until(lambda: early.decline_reason == "generic", within_s=1)
    assert not stage.calls("file")[0].has_token
    stage.faults.plan("file", Fault.HTML_502)
    await asyncio.sleep(3610)
    assert await answer_to(stage, User("Bob")) == "generic"
    stage.site.library.files["list"] = b"ann"
    await asyncio.sleep(300)
    assert await answer_to(stage, User("Bob")) == "accepted"


async def test_a_block_list_that_never_comes_holds_challenges_up_only_briefly(stage):
    stage.faults.plan("file", Fault.HANG)
    await stage.start(challenge={"online_block_list": f"{stage.sandbox.url}/files/list"})
    offer = stage.site.challenge(ANN, ME, BLITZ)
    assert 9 < await stage.until(lambda: offer.status == "accepted") < 11


async def test_games_against_bots_are_counted_once_and_across_a_restart(stage):
    await stage.start()
    stage.game(opponent=RIVAL)
    stage.game(opponent=ANN)
    await asyncio.sleep(5)
    await stage.kill()
    await stage.start()
    await asyncio.sleep(1)
    quota = stage.snapshot().bot_games
    assert (quota.left, quota.most) == (99, 100)
    assert quota.renews_at - stage.clock.wall() == pytest.approx(86_400, abs=20)


async def test_once_lichess_says_that_we_are_capped_only_people_are_accepted(stage):
    stage.site.limits.use_up_bot_games(ME)
    await stage.start(challenge={"accept_bot": True})
    await answer_to(stage, RIVAL)
    await asyncio.sleep(61)
    assert stage.snapshot().bot_games.left == 0
    assert [await answer_to(stage, user) for user in (OTHER, ANN)] == ["later", "accepted"]
    assert [call.status for call in stage.calls("accept")] == [429, 200]


async def test_a_challengers_own_cap_is_not_taken_for_ours(stage):
    stage.site.limits.use_up_bot_games(RIVAL)
    await stage.start(challenge={"accept_bot": True})
    assert [await answer_to(stage, user) for user in (RIVAL, OTHER)] == ["later", "accepted"]


async def test_a_rematch_is_accepted_at_once(stage):
    game = await stage.game_in_progress(challenge={"max_simultaneous_games_per_user": 1})
    game.resign(ANN)
    offer = stage.site.offer_rematch(game, ANN)
    await stage.until(lambda: offer.status == "accepted", within_s=1)
    await stage.until(lambda: stage.reported(GameEnded))
    await asyncio.sleep(1)
    assert [view.id for view in stage.snapshot().games] == [offer.id]
