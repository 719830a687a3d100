"""What the tests of `zeitnot run` as a real process share."""

import sys
from pathlib import Path

from bot.sandbox import Terms
from tests.bot.stage import ANN

# With this reserve the bot moves in a fraction of a second, and is far from its flag.
QUICK = {"move_overhead": 10**6, "abort_time": 600, "engine": {"shipped_book": False}}
MINUTE = Terms(60)


def sabotaged(fault, timeout_s):
    return sys.executable, str(Path(__file__).with_name("sabotaged.py")), fault, str(timeout_s)


def in_shell(script, program):
    """`script` runs the program as `"$@"`."""
    return "sh", "-c", script, "-", *program


def crash_log(rig):
    return next(rig.folder.rglob("crash.log")).read_text()


async def reply_and_await_the_answer(rig, game):
    await rig.until(lambda: game.is_turn_of(ANN))
    game.move(ANN, next(iter(game.board.legal_moves)).uci())
    await rig.until(lambda: game.is_turn_of(ANN))
