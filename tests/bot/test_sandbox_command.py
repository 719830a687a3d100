"""`zeitnot sandbox`, against a daemon that is choosy about its games."""

import asyncio
import signal
import subprocess

import pytest

from bot.cli.sandbox_command import serve
from bot.sandbox import Sandbox, Terms
from bot.sandbox.series import BOT, series
from lab.benchmarking.rig import ZEITNOT


@pytest.mark.parametrize(
    ("settings", "reasons", "terms"),
    [
        ({"time_controls": ["blitz"], "modes": ["rated"]}, ["tooFast"] * 3 + ["rated"], (180, 0)),
        (
            {"variants": ["chess960"], "only_bot": True, "accept_bot": True},
            ["onlyBot", "variant"],
            (30, 0),
        ),
        ({"time_controls": ["correspondence"]}, ["tooFast"] * 11, (None, 0)),
    ],
)
async def test_a_declined_challenge_is_followed_by_one_that_suits(stage, settings, reasons, terms):
    stage.token = stage.site.issue_token(BOT)
    await stage.start(challenge=settings)
    declined = []
    game = await asyncio.wait_for(anext(series(stage.site, 1, declined.append)), 600)
    assert [offer.decline_reason for offer in declined] == reasons
    assert (game.terms.limit_s, game.terms.increment_s) == terms
    await stage.until(lambda: len(game.moves) >= 2)


@pytest.mark.parametrize("stays", [False, True])
async def test_it_tells_of_a_decline_and_ends_after_its_game_unless_it_stays(stage, capsys, stays):
    sandbox = Sandbox(stage.clock)
    site, serving = sandbox.site, asyncio.create_task(serve(sandbox, 1, False, stays))
    await stage.until(site.pending)
    site.decline(site.pending()[0].id, BOT, "later")
    await stage.until(site.pending)
    game = site.accept(site.pending()[0].id, BOT)
    assert game.terms == Terms(30)
    game.abort()
    await asyncio.sleep(60)
    assert serving.done() != stays
    assert capsys.readouterr().out.splitlines()[3:5] == [
        '# Zeitnot declined 0.5+0, casual, standard, for the reason "later". Trying again.',
        "# Zeitnot - Sparring: aborted",
    ]
    serving.cancel()
    await asyncio.wait([serving])


def test_a_signal_is_the_normal_end_of_a_sandbox_that_stays():
    with subprocess.Popen([*ZEITNOT, "sandbox", "--stay"], stdout=subprocess.PIPE) as process:
        process.stdout.readline()
        process.send_signal(signal.SIGTERM)
        assert process.wait(60) == 0
