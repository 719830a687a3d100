"""The commands that talk to a running `zeitnot run`."""

import asyncio
import json
import random
import re
import stat
from contextlib import closing

import pytest

from bot.common.errors import CommandError
from bot.control import protocol
from bot.sandbox import Residents, SparringPartner, Temper, Terms, User
from bot.store.data_dir import data_folder
from lab.simulation import ME
from tests.bot.external import Scripted
from tests.bot.stage import ANN, BLITZ


async def test_a_running_bot_is_operated_from_start_to_drain(stage, command):
    residents = Residents(stage.site, SparringPartner(think_s=100, rng=random.Random(0)))
    residents.add(User("Picky", "BOT"), Temper.DECLINES, "tooFast")
    residents.add(User("Rival", "BOT"))
    stage.token = stage.site.issue_token(ME, ("bot:play", "tournament:write"))
    await stage.start(abort_time=600, matchmaking={"allow_matchmaking": True})
    await asyncio.sleep(0.3)
    (socket,) = stage.folder.rglob(protocol.SOCKET_NAME)
    assert stat.S_IMODE(socket.stat().st_mode) == 0o600

    assert "paused" in (await command("pause", "--account", "Zeitnot")).out
    offer = stage.site.challenge(User("Ann\x1b[2J"), ME, BLITZ)
    await stage.until(lambda: offer.decline_reason == "later")
    assert (await command("challenge", "Rival")).status == 1
    assert re.search("(?m)^Matchmaking +none while paused", (await command("status")).out)
    assert (await command("resume", "--config", stage.config)).status == 0

    declined = await command("challenge", "@Picky", "--clock", "1/2+0")
    assert (declined.status, declined.err) == (1, "error: Picky declined (toofast)\n")
    accepted = await command("challenge", "Rival", "--clock", "5+3", "--rated", "--games", 2)
    (game,) = stage.site.games_of(ME)
    assert (game.terms, game.id in accepted.out) == (Terms(300, 3, rated=True), True)
    arena = stage.site.open_arena(BLITZ, ANN, starts_in_s=1800, lasts_s=60)
    assert "in 30 min" in (await command("join", f"{stage.sandbox.url}/tournament/{arena.id}")).out
    await stage.until(lambda: stage.logged("playing"))
    shown = (await command("status")).out
    for line in (
        f"Games +{game.id} as .* against Rival, move \\d+, \\d:\\d\\d to ",
        r"Series +rival, 5\+3 rated standard: 1 of 2",
        f"Arena +{arena.id}",
        r"Declined +Ann\?\[2J, 3\+0 casual standard: later \(the bot is paused\)",
        "Bot games +99 of the day's 100 left, and more in 24 h",
        "Challenges +198 of",
        r"Web +http://127\.0\.0\.1:\d+",
    ):
        assert re.search(f"(?m)^{line}", shown)
    assert (await command("challenge", "Rival", "--stop")).status == 0
    assert (await command("join", "--leave")).status == 0

    stage.configure(challenge={"concurency": 3})
    kept = await command("reload")
    assert kept.status == 2
    assert re.search(r"stay as they were:\n.*line 2: .*did you mean concurrency", kept.err)
    assert json.loads((await command("status", "--json")).out)["slots"] == 1
    stage.configure(challenge={"concurrency": 3}, abort_time=600, web={"port": 1})
    assert "`web` changes only with a restart" in (await command("reload")).err
    assert json.loads((await command("status", "--json")).out)["slots"] == 3

    order = {"command": "join", "entry": {"nonsense": 1}}
    with pytest.raises(CommandError, match="command failed"):
        await asyncio.to_thread(protocol.ask, socket.parent, order, 60)

    first = stage.process
    stage.launch()
    assert (await stage.exit_status(), "already running" in stage.output) == (2, True)

    assert "after 1 running game." in (await command("drain")).out
    game.end("aborted")
    await stage.until(lambda: first.poll() == 0)
    gone = await command("status")
    assert (gone.status, "no bot is running" in gone.err) == (1, True)
    assert game.id in (await command("games")).out


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("challenge x --clock 2.5+0", "use 2 or 3"),
        ("challenge x --clock 3+61", "use 60"),
        ("challenge x --clock 0.25+0", "ultraBullet"),
        ("challenge x --clock quick", "as in 3+2"),
        ("challenge x --days 4", "use 3 or 5"),
        ("challenge x --days 1 --clock 3+2", "either"),
        ("challenge x --fen startpos --rated", "neither"),
        ("challenge x --fen 8/8/8/8/8/8/8/8_w", "king"),
        ("challenge x --variant chess960 --days 1 --rated", "rates no chess960"),
        ("challenge x --variant chess960 --clock 0+1 --rated", "rates no chess960"),
        ("join", "arena's id"),
    ],
)
def test_a_mistaken_command_is_caught_before_the_bot_is_asked(zeitnot, arguments, message):
    ran = zeitnot(*arguments.split())
    assert (ran.status, message in ran.err) == (2, True)


def test_of_two_running_bots_one_must_be_chosen_however_deep_their_folders_lie(zeitnot):
    folders = [data_folder() / ("host" * 30) / name for name in ("one", "two")]
    for folder in folders:
        folder.mkdir(parents=True)
    with closing(protocol.listen(folders[0])), closing(protocol.listen(folders[1])):
        ran = zeitnot("pause")
    assert ran.status == 2
    assert re.search("choose with --account: .*/one, .*/two", ran.err)


async def test_block_unblock_resign_and_a_reload_with_a_broken_engine(stage, command):
    scripted = Scripted(stage.folder)
    settings = {"abort_time": 600, "challenge": {"block_list": ["bob"]}}
    await stage.start(engine=scripted.settings({"on-0": "exit"}), move_overhead=10**6, **settings)
    game = stage.site.start_game(ME, ANN, Terms(30))
    await stage.until(lambda: stage.logged("move"))
    assert (await command("block", "https://lichess.org/@/Cy/all")).out.startswith("cy is blocked.")
    shown = (await command("status")).out
    for line in (
        "Blocked +cy$",
        "Games .*; Scripted 1 #",
        f"Engine failed +\\d+ s ago in {game.id}, Scripted 1 exited with status 1: out of ideas;"
        " the built-in engine plays this move$",
    ):
        assert re.search(f"(?m)^{line}", shown)
    metrics = (await stage.get("/metrics"))[1]
    assert 'zeitnot_moves_total{source="substitute"} 1' in metrics
    assert "zeitnot_engine_failures_total 1" in metrics

    assert (await command("unblock", "@Cy")).out == "cy is unblocked.\n"
    assert "`block_list` in the config has that name" in (await command("unblock", "Bob")).err
    assert (await command("block", "two words")).status == 2
    stage.configure(engine=scripted.settings(uci_options={"Contempt": 1}), **settings)
    kept = await command("reload")
    assert (kept.status, "stay as they were" in kept.err, "no option Contempt" in kept.err) == (
        2,
        True,
        True,
    )
    assert (await command("resign", "nosuchid")).status == 2
    ran = await command("resign", f"{stage.sandbox.url}/{game.id}/white#1")
    assert (ran.out, game.status) == (f"Aborted {game.id}.\n", "aborted")
