"""Challenges, and the slots that they take."""

import asyncio

import pytest

from bot.model.reports import GameEnded, StreamLost
from bot.sandbox import Break, Fault, Terms, User
from lab.simulation import ME
from tests.bot.stage import ANN, BLITZ


def never_start(stage):
    """Accepting succeeds, and no game comes of it."""
    stage.site.start_game = lambda *_: None


@pytest.mark.parametrize(
    ("challenger", "terms", "reason"),
    [
        (User("Rival", title="BOT"), BLITZ, "noBot"),
        (ANN, Terms(15), "tooFast"),
        (ANN, Terms(None, days=3), "tooSlow"),
        (ANN, Terms(variant="atomic"), "variant"),
        (ANN, Terms(variant="fromPosition", fen="8/8/8/8/8/8/8/K7 w - - 0 1"), "generic"),
    ],
)
async def test_a_challenge_is_declined_with_its_reason(stage, challenger, terms, reason):
    await stage.start()
    offer = stage.site.challenge(challenger, ME, terms)
    await stage.until(lambda: offer.status == "declined", within_s=1)
    assert offer.decline_reason == reason


async def test_our_own_challenges_are_not_answered_but_their_games_are_played(stage):
    await stage.start()
    offer = stage.site.challenge(ME, ANN, BLITZ, "white")
    await asyncio.sleep(5)
    assert stage.calls("accept") + stage.calls("decline") == []
    await stage.our_move(stage.site.accept(offer.id, ANN))


async def test_a_burst_of_challenges_never_exceeds_concurrency_and_is_served_in_order(stage):
    stage.faults.round_trip_s = 0.3
    started, most = [], []
    stage.site.on_game_start.append(lambda game: started.append(game.id))
    stage.site.on_game_start.append(lambda _: most.append(len(stage.site.games_of(ME))))
    await stage.start(challenge={"concurrency": 3, "max_simultaneous_games_per_user": 12})
    offers = [stage.site.challenge(ANN, ME, BLITZ) for _ in range(12)]
    await stage.until(lambda: len(stage.reported(GameEnded)) == 12)
    assert (started, max(most)) == ([offer.id for offer in offers], 3)


async def test_a_replayed_challenge_is_accepted_once(stage):
    stage.faults.plan("accept", Fault.HANG)
    await stage.start(challenge={"concurrency": 2})
    stage.site.challenge(ANN, ME, BLITZ)
    await asyncio.sleep(1)
    stage.event_feed.interrupt(Break.CLOSE)
    await asyncio.sleep(3)
    assert (len(stage.calls("accept")), stage.slots_taken) == (1, 1)


async def test_a_cancelled_challenge_gives_up_its_place_and_its_reservation(stage):
    stage.faults.plan("accept", Fault.HANG)
    await stage.start()
    reserved, queued, last = (stage.site.challenge(ANN, ME, BLITZ) for _ in range(3))
    await asyncio.sleep(1)
    stage.site.cancel(queued.id, ANN)
    stage.site.cancel(reserved.id, ANN)
    assert await stage.until(lambda: last.status == "accepted") < 0.5
    await asyncio.sleep(10)
    assert (len(stage.calls("accept")), stage.slots_taken) == (2, 1)


async def test_a_challenge_that_is_gone_when_accepted_frees_its_slot(stage):
    game = await stage.game_in_progress()
    gone, next_one = (stage.site.challenge(ANN, ME, BLITZ) for _ in range(2))
    await asyncio.sleep(1)
    del stage.site.challenges[gone.id]
    game.resign(ANN)
    assert await stage.until(lambda: next_one.status == "accepted") < 0.5


@pytest.mark.parametrize("look_ups_work", [True, False])
async def test_a_reservation_times_out_when_no_game_starts(stage, look_ups_work):
    never_start(stage)
    await stage.start()
    stage.faults.plan("playing", Fault.HTML_502, times=0 if look_ups_work else 100)
    stage.site.challenge(ANN, ME, BLITZ)
    await stage.until(lambda: stage.slots_taken == 1)
    assert 20 <= await stage.until(lambda: stage.slots_taken == 0) < 32


@pytest.mark.parametrize("fault", [Fault.LOST_502, Fault.LOST_HANG])
async def test_an_acceptance_in_doubt_keeps_its_slot_until_the_truth_is_known(stage, fault):
    await stage.start()
    stage.faults.plan("accept", fault)
    stage.faults.plan("playing", Fault.HTML_502, times=1000)
    stage.faults.plan("events", Fault.HTML_502, times=1000)
    first, second = (stage.site.challenge(ANN, ME, BLITZ, "black") for _ in range(2))
    stage.event_feed.interrupt(Break.SILENCE)
    await asyncio.sleep(100)
    assert (first.status, second.status, stage.slots_taken) == ("accepted", "created", 1)
    stage.faults.clear()
    await stage.our_move(stage.site.rooms[first.id].game)


async def test_a_failed_look_up_never_means_no_games(stage):
    game = await stage.game_in_progress(Terms(1800))
    stage.faults.plan("playing", Fault.NOT_JSON, times=1000)
    stage.faults.plan("game_stream", Fault.HTML_502, times=1000)
    stage.feed(game).interrupt(Break.RESET)
    offer = stage.site.challenge(ANN, ME, BLITZ)
    await asyncio.sleep(300)
    assert (offer.status, stage.slots_taken) == ("created", 1)


async def test_a_game_that_a_full_list_leaves_out_is_not_given_up(stage, monkeypatch):
    monkeypatch.setattr("bot.client.api.MAX_LISTED_GAMES", 1)
    await stage.game_in_progress(Terms(1800))
    left_out = stage.game(Terms(3600), moves="e2e4 e7e5", opponent=User("Bob"))
    await stage.our_move(left_out)
    stage.faults.plan("game_stream", Fault.HTML_502, times=1000)
    stage.feed(left_out).interrupt(Break.RESET)
    await asyncio.sleep(200)
    assert stage.slots_taken == 2


async def test_a_game_whose_start_was_never_announced_is_found_and_played(stage):
    await stage.start()
    feed = stage.site.event_feeds.pop(ME)
    game = stage.game()
    stage.site.event_feeds[ME] = feed
    assert await stage.our_move(game) < 65


@pytest.mark.parametrize("its_stream_opens", [True, False])
async def test_a_game_whose_end_was_never_announced_frees_its_slot(stage, its_stream_opens):
    game = await stage.game_in_progress()
    stage.faults.plan("game_stream", Fault.HTML_502, times=0 if its_stream_opens else 1000)
    game.watchers.clear()
    game.resign(ANN)
    assert await stage.until(lambda: stage.slots_taken == 0) < (62 if its_stream_opens else 125)


async def test_any_game_that_starts_is_played_whatever_the_concurrency(stage):
    await stage.start()
    games = [stage.game() for _ in range(3)]
    await stage.until(lambda: all(game.moves for game in games), within_s=5)
    assert stage.slots_taken == 3


async def test_the_queue_is_bounded_in_length_and_in_time(stage):
    await stage.game_in_progress(Terms(3600))
    offers = []
    for number in range(52):
        offers.append(stage.site.challenge(User(f"Guest{number}"), ME, BLITZ))
        await asyncio.sleep(0.01)
    assert [offer.decline_reason for offer in offers] == [None] * 50 + ["later"] * 2
    # Fifty declines take more than one minute's requests.
    await asyncio.sleep(690)
    assert {offer.decline_reason for offer in offers} == {"later"}


async def test_a_slot_goes_to_a_challenger_who_is_still_there(stage):
    game = await stage.game_in_progress(Terms(600))
    gone, waiting = (stage.site.challenge(User(name), ME, BLITZ) for name in ("Gone", "Waiting"))
    stage.site.walk_away(gone)
    await asyncio.sleep(180)
    game.resign(ANN)
    assert await stage.until(lambda: waiting.status == "accepted") < 1.5
    assert (gone.decline_reason, stage.reported(StreamLost)) == ("later", [])
    assert stage.snapshot().declines[0].cause == "the challenge has gone offline"


async def test_a_queue_longer_than_a_replay_is_not_taken_to_have_left(stage):
    game = await stage.game_in_progress(Terms(600))
    offers = []
    for number in range(40):
        offers.append(stage.site.challenge(User(f"Guest{number}"), ME, BLITZ))
        await asyncio.sleep(0.01)
    await asyncio.sleep(180)
    game.resign(ANN)
    await asyncio.sleep(3)
    assert [offer.status for offer in offers] == ["accepted"] + ["created"] * 39
