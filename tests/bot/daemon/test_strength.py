"""Playing at a rating: how it is chosen and remembered, and the manners that go with it."""

import asyncio
from dataclasses import replace

import chess
import pytest

from bot.model.pgn import as_pgn
from bot.model.reports import GameEnded, MovePlayed
from bot.model.strength import Strength
from bot.policy import replies
from bot.sandbox import Terms, User
from lab.simulation import ME
from tests.bot.stage import ANN, BLITZ

RATED = Terms(rated=True)
FOLLOWING = {"rating": "opponent"}
QUEEN_ODDS = "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNB1KBNR w KQkq - 0 1"
EAGER = {"offer_draw_enabled": True, "offer_draw_score": 9999, "offer_draw_pieces": 32}
EAGER |= {"offer_draw_moves": 1, "resign_enabled": True, "resign_score": -300, "resign_moves": 1}


def from_position(fen):
    return Terms(variant="fromPosition", fen=fen)


def strength_in(stage, game):
    return next(view.strength for view in stage.snapshot().games if view.id == game.id)


@pytest.mark.parametrize(
    ("settings", "terms", "opponent", "level", "rating"),
    [
        ({"rating": 1550}, BLITZ, ANN, 5, 1550),
        ({"rating": 1550}, RATED, ANN, 5, 1550),
        ({"level": 3}, BLITZ, ANN, 3, 1200),
        ({"level": 9}, BLITZ, ANN, 9, None),
        (FOLLOWING, BLITZ, User("Bea", rating=1234), 3, 1234),
        (FOLLOWING, BLITZ, User("Bea", rating=400), 1, 600),
        (FOLLOWING, BLITZ, User("Bea", rating=2900), 8, 2400),
        (FOLLOWING, BLITZ, User(), 4, 1500),
        (FOLLOWING, RATED, ANN, 10, None),
        (FOLLOWING, BLITZ, User("Rival", "BOT"), 10, None),
        (FOLLOWING, BLITZ, User(ai_level=3), 10, None),
    ],
)
async def test_the_settings_give_the_strength(stage, settings, terms, opponent, level, rating):
    jobs = stage.spy_on_searches()
    await stage.start(engine=settings)
    await stage.our_move(stage.game(terms, opponent=opponent))
    assert [(job.limits.level, job.limits.rating) for job in jobs] == [(level, rating)]


@pytest.mark.parametrize(("terms", "named"), [(BLITZ, "1500"), (RATED, "full strength")])
async def test_the_greeting_names_the_rating(stage, terms, named):
    await stage.start(engine=FOLLOWING, greeting={"hello": "I play at {rating}."})
    await stage.our_move(game := stage.game(terms))
    await asyncio.sleep(1)
    assert [line["text"] for line in stage.site.rooms[game.id].chat] == [f"I play at {named}."]


async def test_commands_move_along_the_scale(stage):
    game = await stage.game_in_progress()
    for command, strength, reply in [
        ("!harder", Strength(), "I am at full strength already."),
        ("!easier", Strength(9), "My level is 9 of 10. That is stronger than any rating"),
        ("!easier", Strength(8, 2400), "My level is 8 of 10. I play like a Lichess player rated"),
        ("!rating 2350", Strength(8, 2350), "I play like a Lichess player rated 2350."),
        ("!harder", Strength(8, 2400), "rated 2400."),
        ("!harder", Strength(9), "My level is 9 of 10."),
        ("!level 700", Strength(1, 700), "rated 700."),
        ("!easier", Strength(1, 600), "rated 600."),
        ("!easier", Strength(1, 600), "600 is my lowest rating."),
        ("!level 2", Strength(2, 900), "My level is 2 of 10."),
        ("!rating", Strength(2, 900), "rated 900."),
        ("!rating auto", Strength(), "My level is full strength."),
    ]:
        (said,) = await stage.say(game, command)
        assert (reply in said, strength_in(stage, game)) == (True, strength), said
        await asyncio.sleep(5)


@pytest.mark.parametrize(
    ("terms", "line", "reply"),
    [
        (RATED, ("!level 1",), replies.STRENGTH_IS_FIXED),
        (RATED, ("!easier",), replies.STRENGTH_IS_FIXED),
        (BLITZ, ("!rating 900", User("Watcher"), "spectator"), replies.STRENGTH_IS_FIXED),
        *((BLITZ, (f"!rating {x}",), replies.NO_SUCH_STRENGTH) for x in (11, 599, 2401, "²", -1)),
    ],
)
async def test_only_a_casual_opponent_sets_the_strength(stage, terms, line, reply):
    game = await stage.game_in_progress(terms)
    assert await stage.say(game, *line) == [reply]
    assert strength_in(stage, game).is_full


async def test_a_persons_choice_holds_in_their_casual_games_across_a_restart(stage):
    game = await stage.game_in_progress(engine=FOLLOWING)
    await stage.say(game, "!rating 1111")
    await stage.kill()
    await stage.start(engine=FOLLOWING)
    games = [game, stage.game(), stage.game(RATED), stage.game(opponent=User("Bea", rating=1800))]
    await asyncio.sleep(5)
    assert [strength_in(stage, each).rating for each in games] == [1111, 1111, None, 1800]


async def test_an_anonymous_choice_holds_only_for_the_game_and_its_rematch(stage):
    nobody = User()
    await stage.start()
    await stage.our_move(game := stage.game(moves="e2e4 e7e5", opponent=nobody))
    await stage.say(game, "!level 3", nobody)
    game.resign(nobody)
    offer = stage.site.offer_rematch(game, nobody)
    await stage.until(lambda: offer.status == "accepted", within_s=5)
    other = stage.game(opponent=nobody)
    await asyncio.sleep(3)
    assert [strength_in(stage, each).level for each in (offer, other)] == [3, 10]


async def test_the_record_and_its_pgn_carry_the_rating_of_the_last_move(stage):
    game = await stage.game_in_progress(engine={"rating": 1450})
    await stage.say(game, "!level 10")
    await stage.kill()
    await stage.start()
    game.resign(ANN)
    await stage.until(lambda: stage.reported(GameEnded))
    record = await stage.daemon.dispatcher.store.games.find(game.id)
    assert (record.level, record.played_rating) == (4, 1450)
    assert '[WhitePlayedRating "1450"]' in as_pgn(record, [], "")


async def test_it_says_that_it_does_not_play_by_its_score(stage):
    game = await stage.game_in_progress(engine={"rating": 1450})
    assert (await stage.say(game, "!eval"))[0].endswith("I choose my moves as people do, though.")


async def test_a_hard_move_takes_longer_than_an_easy_one(stage, monkeypatch):
    monkeypatch.setattr("random.normalvariate", lambda: 0)
    difficulties = [0.2, 3.5]

    async def search(job, usual):
        job = replace(job, limits=replace(job.limits, clock=None, move_time_ms=10))
        return replace(await usual(job), difficulty=difficulties.pop(0))

    stage.use_search(search)
    game = await stage.game_in_progress(Terms(limit_s=600), engine={"rating": 1500})
    stage.reply(game)
    await stage.our_move(game)
    easy, hard = (played.think_ms for played in stage.reported(MovePlayed))
    assert 300 < easy < hard / 3


@pytest.mark.parametrize("is_with_their_move", [False, True])
@pytest.mark.parametrize(
    ("fen", "level", "status"),
    [
        ("2r1k3/8/8/8/8/8/8/R3K3 w - - 0 1", 8, "draw"),
        ("2r1k3/8/8/8/8/8/7P/4K3 w - - 0 1", 1, "draw"),
        ("2r1k3/8/8/8/8/8/7P/4K3 w - - 0 1", 10, "started"),
        ("4k3/pp6/8/8/8/8/8/RR2K3 w - - 0 1", 8, "started"),
        (chess.STARTING_FEN, 9, "started"),
    ],
)
async def test_a_draw_is_taken_as_a_person_would(stage, fen, level, status, is_with_their_move):
    async def without_blunders(job, usual):
        return await usual(replace(job, limits=replace(job.limits, level=10, rating=None)))

    stage.use_search(without_blunders)
    await stage.start(engine={"level": level})
    await stage.our_move(game := stage.game(from_position(fen)))
    stage.reply(game)
    if not is_with_their_move:
        await stage.our_move(game)
    game.answer_draw(ANN, yes=True)
    await asyncio.sleep(10)
    assert game.status == status


async def test_a_draw_is_not_taken_when_the_only_move_wins(stage):
    await stage.start(engine={"rating": 1500})
    game = stage.game(from_position("6k1/p4ppp/8/3q4/8/8/P5PP/2Q4K w - - 0 1"))
    game.move(ME, "a2a3")
    game.move(ANN, "d5g2")
    game.answer_draw(ANN, yes=True)
    await stage.our_move(game)
    assert game.status == "started"


@pytest.mark.parametrize(
    ("rules", "best_cp", "status"),
    [(EAGER, -900, "resign"), ({}, -900, "draw"), ({}, 0, "started"), (EAGER, 20_000, "started")],
)
async def test_a_blunder_yet_to_be_played_ends_no_game(stage, rules, best_cp, status):
    async def blundering(job, usual):
        played, best = (result := await usual(job)).lines
        lines = replace(played, score_cp=-900), replace(best, score_cp=best_cp)
        return replace(result, lines=lines)

    stage.use_search(blundering)
    await stage.start(engine={"rating": 800, "draw_or_resign": rules})
    game = stage.game(moves="e2e4 e7e5")
    game.answer_draw(ANN, yes=True)
    await asyncio.sleep(30)
    assert game.status == status


async def test_a_bot_is_given_no_odds(stage):
    await stage.start(engine={"draw_or_resign": EAGER})
    game = stage.game(from_position(QUEEN_ODDS), moves="e2e4 e7e5", opponent=User("Rival", "BOT"))
    await stage.until(lambda: game.status == "resign")


@pytest.mark.parametrize(("color", "gives_odds"), [(chess.WHITE, True), (chess.BLACK, False)])
async def test_giving_odds_it_neither_resigns_nor_draws(stage, color, gives_odds):
    jobs = stage.spy_on_searches()
    await stage.start(engine={"draw_or_resign": EAGER})
    game = stage.game(from_position(QUEEN_ODDS), color, moves="e2e4 e7e5" + " g1f3" * (not color))
    await stage.our_move(game)
    assert [job.limits.gives_odds for job in jobs] == [gives_odds]
    assert (game.status, game.color_of(ME) in game.draw_offers) == ("started", not gives_odds)
