"""The demo's displays and its series of games. `make try-install` runs it whole, in real time."""

import re
from contextlib import closing

import chess

from bot.cli.demo import demonstrate
from bot.cli.demo_display import LiveBoard
from bot.config import load_config
from bot.sandbox import Terms
from bot.sandbox.series import BOT
from engine import Engine, Limits
from tests.bot.stage import ANN


async def test_without_a_terminal_it_prints_plain_lines_and_each_result(stage, capsys, monkeypatch):
    monkeypatch.setattr("bot.cli.demo.configure_logs", lambda *_: None)
    stage.think_for_as_long_as_allowed()
    await demonstrate(stage.host, games=2, loaded=load_config(None, {}))
    output = capsys.readouterr().out
    assert re.search(
        r"(?m)^\d+\. \S+ +0:\d\d\.\d 0:\d\d\.\d  score [+-]\d\.\d\d  depth \d+$", output
    )
    results = re.findall(r"(?m)^(\w+ - \w+) (?:1-0|0-1|1/2-1/2): .* after \d+ moves$", output)
    assert results == ["Zeitnot - Sparring", "Sparring - Zeitnot"]
    assert "\x1b" not in output


async def test_the_live_board_shows_clocks_score_and_depth_from_the_bots_side(stage, capsys):
    game = stage.site.start_game(ANN, BOT, Terms(90))
    game.move(ANN, "e2e4")
    with closing(LiveBoard(game)) as board:
        board.draw(Engine(hash_mb=1).search(chess.Board(), Limits(depth=3)))
    lines = [line for line in capsys.readouterr().out.splitlines() if line.strip()]
    assert re.search(r"^ 1 .* 1:30\.0 +Ann", lines[0])
    assert re.search(r"^ 8 .* 1:30\.0 +Zeitnot", lines[7])
    assert lines[8].split() == list("hgfedcba")
    assert re.search(r"(?s)1\. e4.*score [+-]\d\.\d\d +depth 3", "\n".join(lines))
