"""The coach in the chat, through the real worker process."""

import asyncio
from dataclasses import replace

import chess
import pytest

from bot.engines.scheduler import AFTER_ALL_ADVICE, AFTER_ALL_MOVES, CoreScheduler
from bot.policy import replies
from bot.policy.capacity import Machine
from bot.sandbox import Terms, User
from lab.simulation import ME
from tests.bot.stage import ANN

RATED = Terms(rated=True)
TO_THE_MATE = "e2e4 e7e5 f1c4 b8c6 d1h5 g8f6"
COACHING = {"greeting": {"goodbye": "Bye.", "turning_point": True}}


async def after_qh5(stage, **settings):
    await stage.start(**settings)
    return stage.game(moves=TO_THE_MATE[:-5])


def said_in(stage, game):
    return [line["text"] for line in stage.site.rooms[game.id].chat if line["username"] == ME.name]


async def mated(stage, terms=None, opponent=ANN, **settings):
    await stage.start(**settings)
    game = stage.game(terms or Terms(), moves=TO_THE_MATE, opponent=opponent)
    await stage.until(lambda: game.is_over)
    await asyncio.sleep(2)
    return game


async def test_why_threat_and_hint_are_at_full_strength_whatever_the_level(stage):
    game = await after_qh5(stage, engine={"level": 1, "weights": "material-only"})
    await asyncio.sleep(1)
    assert (await stage.say(game, "!why"))[0].startswith("3.Qh5 threatens mate with 4.Qxf7#")
    assert await stage.say(game, "!threat") == ["I threaten mate with 4.Qxf7#."]
    (piece,) = await stage.say(game, "!hint")
    move, *_ = await stage.say(game, "!hint")
    played = game.board.parse_san(move.split()[1].removeprefix("3...").rstrip("."))
    assert f" on {chess.square_name(played.from_square)}." in piece
    assert "meets the threat of 4.Qxf7#" in move


async def test_why_admits_a_blunder_and_a_hint_starts_anew_in_each_position(stage):
    stage.script("e1e2")
    await stage.start()
    game = stage.game(moves="e2e4 d7d5 d1g4")
    await asyncio.sleep(1)
    assert "But it is a blunder" in " ".join(await stage.say(game, "!why"))
    assert (await stage.say(game, "!hint"))[0].startswith("Look at the bishop on c8.")
    stage.reply(game, "g8f6")
    assert await stage.say(game, "!hint") == [replies.NOT_YOUR_TURN]
    await stage.our_move(game)
    assert (await stage.say(game, "!hint"))[0].startswith("Look at ")


@pytest.mark.parametrize("command", ["!why", "!threat", "!hint"])
async def test_nothing_is_given_away_to_anybody_in_a_rated_game(stage, command):
    game = await stage.game_in_progress(RATED)
    assert await stage.say(game, command) == [replies.NO_ANALYSIS]
    assert await stage.say(game, command, User("Watcher"), "spectator") == [replies.NO_ANALYSIS]


async def test_advice_waits_for_a_move_that_needs_the_only_core(stage):
    stage.host = replace(stage.host, machine=Machine(cores=1, memory_mb=4096))
    game = await after_qh5(stage, challenge={"concurrency": 2})
    other = stage.game(Terms(600), opponent=User("Bob"), moves="d2d4 d7d5")
    await asyncio.sleep(0.3)
    assert await stage.say(game, "!threat") == []
    await stage.our_move(other)
    await stage.until(lambda: said_in(stage, game) == ["I threaten mate with 4.Qxf7#."], 1)


async def test_advice_takes_the_only_core_from_pondering(stage):
    stage.host = replace(stage.host, machine=Machine(cores=1, memory_mb=4096))
    jobs = stage.spy_on_searches()
    game = await stage.game_in_progress(engine={"ponder": True})
    await asyncio.sleep(1)
    assert jobs[-1].board.ply() == game.board.ply() + 1
    assert (await stage.say(game, "!hint"))[0].startswith("Look at ")


async def test_advice_takes_the_only_core_from_a_review(stage):
    cores = CoreScheduler(1, stage.clock)

    async def advise():
        async with cores.lease(AFTER_ALL_MOVES):
            return "advice"

    async with cores.lease(AFTER_ALL_ADVICE) as review:
        advice = asyncio.create_task(advise())
        await asyncio.wait_for(review.preempted.wait(), 1)
    assert await advice == "advice"


@pytest.mark.parametrize("terms", [Terms(), RATED], ids=["casual", "rated"])
async def test_after_the_game_it_says_the_turning_point_and_more_when_asked(stage, terms):
    game = await mated(stage, terms, **COACHING)
    goodbye, *turning_point = said_in(stage, game)
    assert (goodbye, len(turning_point) <= 2) == ("Bye.", True)
    assert turning_point[0].startswith("The turning point was your 3...Nf6?? This allows mate")
    await asyncio.sleep(60)
    stage.site.rooms[game.id].say(ANN, "player", "!Review please")
    await asyncio.sleep(300)
    longer = " ".join(said_in(stage, game)[1 + len(turning_point) :])
    assert longer.count("Your accuracy was") == 1
    assert "You made 1 blunder." in longer
    assert "Of 100 players rated 1500" in longer


async def test_without_the_setting_it_reviews_only_when_asked_and_stops_listening(stage):
    game = await mated(stage)
    await asyncio.sleep(600)
    assert said_in(stage, game) == []
    assert max(call.at for call in stage.calls("read_chat")) < 200


async def test_a_review_that_is_asked_for_during_the_game_comes_after_it(stage):
    await stage.start()
    game = stage.game(RATED, moves=TO_THE_MATE[:-5])
    await asyncio.sleep(1)
    assert await stage.say(game, "!review") == [replies.REVIEW_AFTERWARDS]
    stage.reply(game, "g8f6")
    await stage.until(lambda: "Your accuracy was" in " ".join(said_in(stage, game)), 10)


async def test_a_very_short_game_has_no_turning_point_but_is_reviewed_when_asked(stage):
    game = await after_qh5(stage, **COACHING)
    await asyncio.sleep(1)
    game.resign(ANN)
    await asyncio.sleep(10)
    assert said_in(stage, game) == ["Bye."]
    stage.site.rooms[game.id].say(ANN, "player", "!review")
    await stage.until(lambda: "Your accuracy was" in " ".join(said_in(stage, game)), 20)


async def test_a_bot_gets_no_review(stage):
    game = await mated(stage, opponent=User("Rival", "BOT"), **COACHING)
    assert said_in(stage, game) == ["Bye."]


async def test_a_draining_bot_still_says_the_turning_point(stage):
    game = await after_qh5(stage, **COACHING)
    await asyncio.sleep(1)
    stage.drain()
    stage.reply(game, "g8f6")
    await stage.stopped()
    assert "turning point" in said_in(stage, game)[1]
