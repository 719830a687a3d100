"""Rules at work, and the operator's `block`, `unblock` and `resign`."""

import asyncio

import chess
import pytest

from bot.common.errors import SetupError
from bot.model.challenges import GameTerms
from bot.model.status import as_status
from bot.sandbox import Terms, User
from bot.store.schedule import ArenaEntry
from lab.simulation import ME
from tests.bot.external import python_engine
from tests.bot.stage import ANN, BLITZ

RIVAL = User("Rival", "BOT")
RULES = [
    {"when": {"opponent": "bot"}, "challenge": {"modes": ["rated"], "time_controls": ["3+2"]}},
    {"when": {"opponent": "human", "mode": "casual"}, "engine": {"rating": "opponent"}},
    {"name": "friends", "when": {"name": "Pal"}, "challenge": {"always_accept": True}},
    {"when": {"color": "black"}, "greeting": {"hello": "After you, {opponent}"}},
]


async def answer_to(stage, user, terms, color="white"):
    offer = stage.site.challenge(user, ME, terms, color)
    await stage.until(lambda: offer.status != "created")
    await asyncio.sleep(0.1)
    return offer.decline_reason or offer.status


def logged(stage, event):
    return [entry for entry in stage.logs if entry["event"] == event]


async def test_rules_decide_challenges_and_are_named_in_the_status_and_the_log(stage):
    await stage.start(
        challenge={"accept_bot": True, "concurrency": 9, "max_base": 200}, rules=RULES
    )
    assert await answer_to(stage, RIVAL, Terms(180, 2)) == "rated"
    assert await answer_to(stage, RIVAL, Terms(180, 0, rated=True)) == "timeControl"
    assert await answer_to(stage, ANN, Terms(600)) == "tooSlow"
    declines = [(d["cause"], d["rule"]) for d in as_status(stage.snapshot())["declines"]]
    assert declines == [("modes", "rule 1"), ("time_controls", "rule 1"), ("max_base", None)]
    assert [entry.get("rule") for entry in logged(stage, "declining")] == ["rule 1", "rule 1", None]

    assert await answer_to(stage, RIVAL, Terms(180, 2, rated=True), "black") == "accepted"
    assert await answer_to(stage, User("Pal", rating=900), Terms(600)) == "accepted"
    expected = [["rule 1"], ["rule 2", "rule 3 (friends)", "rule 4"]]
    games = as_status(stage.snapshot())["games"]
    assert [game["rules"] for game in games] == expected
    for event in ("accepting", "playing"):
        assert [entry["rules"] for entry in logged(stage, event)] == expected
    assert [game["played_rating"] for game in games] == [None, 900]
    chats = [[line["text"] for line in stage.site.rooms[game["id"]].chat] for game in games]
    assert chats == [[], ["After you, Pal"]]


async def test_the_engine_the_book_and_resigning_differ_by_game(stage, tmp_path):
    source = "def choose_move(board, limits):\n    return limits.root_moves[0], -2000\n"
    resigning = {"resign_enabled": True, "resign_moves": 1}
    rules = [
        {"when": {"opponent": "bot"}, "engine": python_engine(tmp_path, source)},
        {"when": {"min_rating": 2500}, "engine": {"draw_or_resign": resigning}},
        {"when": {"speed": "rapid"}, "engine": {"shipped_book": True, "evaluation": "classical"}},
    ]
    await stage.start(rules=rules)
    games = [stage.game(), stage.game(opponent=RIVAL), stage.game(Terms(600))]
    strong = stage.game(moves="e2e4 e7e5", opponent=User("Strong", "BOT", 2600))
    await stage.until(lambda: all(game.moves for game in games) and strong.is_over)
    await asyncio.sleep(2)
    engines = [view.engine.partition(" #")[0] for view in stage.snapshot().games]
    assert engines == ["Zeitnot 0.1.0", "mine.py", "Zeitnot 0.1.0 classical"]
    assert sorted(stage.sources()) == ["book", "search", "search"]
    assert (strong.status, logged(stage, "ending the game")[0]["rule"]) == ("resign", "rule 2")


async def test_an_arena_and_its_games_get_the_rules_for_arenas(stage):
    stage.token = stage.site.issue_token(ME, ("bot:play", "tournament:write"))
    rule = {"when": {"arena": True}, "challenge": {"time_controls": "blitz"}}
    await stage.start(rules=[rule])
    too_fast = stage.site.open_arena(Terms(60), ANN, starts_in_s=0, lasts_s=600)
    with pytest.raises(SetupError, match=r"challenge\.time_controls of rule 1"):
        await stage.daemon.join_arena(ArenaEntry(too_fast.id))
    await stage.daemon.join_arena(ArenaEntry(stage.site.open_arena(BLITZ, ANN, 0, 600).id))
    await stage.until(lambda: stage.snapshot().games)
    assert stage.snapshot().games[0].rules == ("rule 1",)


async def test_go_commands_limit_the_built_in_engine(stage):
    jobs = stage.spy_on_searches()
    await stage.game_in_progress(
        engine={"uci_options": {"go_commands": {"nodes": 50, "depth": 999}}}
    )
    assert (jobs[0].limits.nodes, jobs[0].limits.depth) == (50, 100)


async def test_a_block_declines_at_once_outlasts_a_restart_and_beats_any_rule(stage):
    rules = [{"when": {"name": "ann"}, "challenge": {"always_accept": True}}]
    game = await stage.game_in_progress(rules=rules)
    waiting = stage.site.challenge(ANN, ME, BLITZ)
    await stage.until(lambda: stage.snapshot().queue)
    stage.daemon.block("ann")
    await stage.until(lambda: waiting.decline_reason == "generic", within_s=5)
    assert not game.is_over
    game.end("draw")
    await stage.kill()
    await stage.start(rules=rules)
    assert await answer_to(stage, ANN, BLITZ) == "generic"
    assert as_status(stage.snapshot())["blocked"] == ["ann"]
    with pytest.raises(SetupError, match="is blocked"):
        await stage.daemon.challenge("Ann", GameTerms(180))
    assert (stage.daemon.unblock("ann"), stage.daemon.unblock("ann")) == (True, False)
    assert await answer_to(stage, ANN, BLITZ) == "accepted"


async def test_matchmaking_skips_a_blocked_bot_and_a_variant_that_the_engine_lacks(stage, tmp_path):
    stage.residents("Blocked", "Other")
    stage.residents("Strong", rating=2500)
    source = (
        "VARIANTS = ['atomic']\ndef choose_move(board, limits):\n    return limits.root_moves[0]\n"
    )
    await stage.start(
        engine=python_engine(tmp_path, source),
        challenge={"variants": ["standard", "atomic"]},
        rules=[{"when": {"min_rating": 2000}, "engine": {"external": False}}],
        matchmaking={"allow_matchmaking": True, "challenge_timeout": 1},
    )
    stage.daemon.block("blocked")
    await stage.until(lambda: len(stage.sent()) >= 10, within_s=20_000)
    assert {(sent.challenged.id, sent.terms.variant) for sent in stage.sent()} == {
        ("other", "atomic"),
        ("strong", "standard"),
        ("strong", "atomic"),
    }


@pytest.mark.parametrize(
    ("terms", "moves", "way", "status"),
    [
        (BLITZ, "e2e4", "abort", "aborted"),
        (BLITZ, "e2e4 e7e5 g1f3", "resign", "resign"),
        (Terms(180, arena="arena001"), "e2e4", "resign", "resign"),
        (Terms(None, days=3), "e2e4 e7e5 g1f3", "resign", "resign"),
    ],
)
async def test_resign_aborts_where_it_can(stage, terms, moves, way, status):
    await stage.start(abort_time=600, correspondence={"disconnect_time": 0})
    game = stage.game(terms, chess.WHITE, moves)
    await asyncio.sleep(5)
    assert (await stage.daemon.resign(game.id), game.status) == (way, status)
    await asyncio.sleep(10)
    with pytest.raises(SetupError, match="playing no game"):
        await stage.daemon.resign(game.id)
