"""The commands in a game's chat."""

import asyncio
import re

import chess
import pytest

from bot.policy import replies
from bot.policy.chat import COMMANDS, REPLIES
from bot.sandbox import Terms, User
from lab.simulation import ME
from tests.bot.stage import ANN, BLITZ

RATED = Terms(rated=True)
WATCHER = User("Watcher")
A_CORNERED_KING = Terms(variant="fromPosition", fen="kr6/8/8/8/8/8/P6P/7K w - - 0 1")


async def analysis_of(stage, game):
    return [" ".join(await stage.say(game, command)) for command in ("!eval", "!pv")]


async def test_each_command_is_answered_and_help_names_them_all(stage):
    game = await stage.game_in_progress()
    stage.site.challenge(User("Bob"), ME, BLITZ)
    said = {}
    for name in COMMANDS:
        said[name] = " ".join(await stage.say(game, f" !{name.upper()} "))
        await asyncio.sleep(REPLIES.interval_s / 2)
    assert all(said.values())
    assert all(f"!{name}" in said["help"] for name in COMMANDS if name != "help")
    assert re.match(r"I am Zeitnot, run by Zeitnot \d.* full strength", said["name"])
    assert said["queue"] == "1 waiting: Bob."
    played = chess.Board().variation_san(game.board.move_stack).split()[-1]
    assert said["pv"].startswith(f"I expect 2.{played} ")
    assert re.search(
        r"[+-]\d\.\d\d pawns.* the number I play by.* depth 3 .* network", said["eval"]
    )
    assert re.match(r"Pong.* \d+ ms", said["ping"])


async def test_after_a_takeback_no_answer_is_for_the_position_that_was_taken_back(stage):
    game = await stage.game_in_progress(max_takebacks_accepted=1)
    why = await stage.say(game, "!why")
    stage.reply(game, "d8h4")
    await stage.our_move(game)
    assert await stage.say(game, "!why") != why
    game.answer_takeback(ANN, yes=True)
    await stage.until(lambda: len(game.moves) == 3)
    assert await analysis_of(stage, game) == [replies.no_search(None)] * 2
    assert await stage.say(game, "!why") == why
    assert stage.snapshot().games[0].search is None


@pytest.mark.parametrize(
    ("source", "reply", "words"),
    [
        ("forced", "b8b1", "was forced"),
        ("tablebase", "b8c8", "tablebase"),
        ("cloud", "b8d8", "cloud analysis"),
        ("explorer", "b8e8", "opening explorer"),
    ],
)
async def test_a_move_without_a_search_does_not_leave_the_last_search_standing(
    stage, source, reply, words
):
    stage.script("a2a3")
    names = ("online_egtb", "lichess_cloud_analysis", "lichess_opening_explorer")
    await stage.start(engine={"online_moves": {name: {"enabled": True} for name in names}})
    game = stage.game(A_CORNERED_KING)
    await stage.our_move(game)
    assert (await stage.say(game, "!pv"))[0].startswith("I expect 1.a3")
    stage.reply(game, reply)
    answers = {
        "tablebase": {"category": "loss", "moves": [{"uci": "h2h3", "category": "win"}]},
        "cloud": {"depth": 30, "knodes": 9, "pvs": [{"moves": "h2h3", "cp": 0}]},
        "explorer": {"moves": [{"uci": "h2h3", "white": 40, "draws": 20, "black": 40}]},
    }
    if source in answers:
        getattr(stage.site.library, source)[game.board.board_fen()] = answers[source]
    await stage.our_move(game)
    assert await analysis_of(stage, game) == [replies.no_search(source)] * 2
    assert words in replies.no_search(source)


async def test_a_book_move_is_named_as_one(stage):
    await stage.start(engine={"shipped_book": True})
    game = stage.game()
    await stage.our_move(game)
    assert all("my opening book" in said for said in await analysis_of(stage, game))


async def test_a_mate_is_counted_from_the_position_on_the_board(stage):
    await stage.start()
    game = stage.game(Terms(variant="fromPosition", fen="7k/8/8/8/8/8/R7/1R2K3 w - - 0 1"))
    await stage.our_move(game)
    assert (await stage.say(game, "!eval"))[0].startswith("I mate in 1.")


@pytest.mark.parametrize("command", ["!eval", "!pv"])
async def test_in_a_rated_game_only_spectators_get_analysis(stage, command):
    game = await stage.game_in_progress(RATED)
    assert await stage.say(game, command) == [replies.NO_ANALYSIS]
    assert await stage.say(game, command, ANN, "spectator") == [replies.NO_ANALYSIS]
    assert re.search(r"\d", (await stage.say(game, command, WATCHER, "spectator"))[0])


async def test_against_a_bot_which_hears_the_spectators_nobody_gets_analysis(stage):
    await stage.start()
    game = stage.game(RATED, opponent=User("Rival", "BOT"))
    await stage.our_move(game)
    assert await stage.say(game, "!eval", WATCHER, "spectator") == [replies.NO_ANALYSIS]


async def test_wait_puts_the_abort_off_but_not_for_ever(stage):
    await stage.start(abort_time=20)
    game = stage.game(color=chess.BLACK)
    await asyncio.sleep(15)
    assert await stage.say(game, "!wait") == ["I will wait 60 seconds for your first move."]
    while not game.is_over:
        await stage.say(game, "!wait")
        await asyncio.sleep(50)
    assert round(stage.calls("abort")[0].at) == 320


async def test_replies_are_rate_limited_and_come_back(stage):
    game = await stage.game_in_progress()
    answered = [bool(await stage.say(game, "!ping")) for _ in range(REPLIES.burst + 5)]
    assert answered == [True] * REPLIES.burst + [False] * 5
    await asyncio.sleep(5)
    assert await stage.say(game, "!ping")


async def test_it_never_answers_itself_or_what_is_no_command(stage):
    await stage.start(greeting={"hello": "!help"})
    game = stage.game()
    await stage.our_move(game)
    for text in ("help", "!", "!dance", "try !help"):
        assert await stage.say(game, text) == []
    assert len(stage.calls("chat")) == 1


async def test_both_sides_of_the_chat_are_logged(stage):
    game = await stage.game_in_progress()
    (reply,) = await stage.say(game, "!ping")
    logged = [(e["game"], e["user"], e["text"]) for e in stage.logs if e["event"] == "chat"]
    assert logged == [(game.id, "Ann", "!ping"), (game.id, "Zeitnot", reply)]
