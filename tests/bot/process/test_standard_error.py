"""The log can hold up neither a game nor an exit."""

import json
import os
import signal
import sys
from contextlib import suppress
from pathlib import Path

import pytest

from lab.benchmarking.rig import ZEITNOT
from lab.simulation import ME
from tests.bot.process.helpers import (
    MINUTE,
    QUICK,
    in_shell,
    reply_and_await_the_answer,
    sabotaged,
)
from tests.bot.stage import ANN


class Pipe:
    def __init__(self, path):
        os.mkfifo(path)
        self.path = path
        self.descriptor = os.open(path, os.O_RDWR | os.O_NONBLOCK)
        self.text = b""

    def as_standard_error_of(self, program):
        return in_shell(f'exec "$@" 2>"{self.path}"', program)

    def fill(self):
        with suppress(BlockingIOError):
            while True:
                os.write(self.descriptor, b"\n" * 4096)

    def read(self):
        with suppress(BlockingIOError):
            while True:
                self.text += os.read(self.descriptor, 1 << 16)
        return self.text


@pytest.fixture
def pipe(tmp_path):
    pipe = Pipe(tmp_path / "pipe")
    yield pipe
    os.close(pipe.descriptor)


async def test_it_plays_while_nobody_reads_and_says_later_how_many_lines_it_dropped(stage, pipe):
    game = stage.site.start_game(ME, ANN, MINUTE)
    stage.launch(pipe.as_standard_error_of(sabotaged("talkative", 0)), **QUICK)
    await stage.until(lambda: game.moves, within_s=15)
    await reply_and_await_the_answer(stage, game)
    stage.process.send_signal(signal.SIGTERM)
    await stage.until(lambda: b"finishing the running games" in pipe.read())
    game.resign(ANN)
    await stage.until(lambda: pipe.read() and stage.process.poll() is not None)
    entries = list(map(json.loads, pipe.read().splitlines()))
    events = [entry["event"] for entry in entries]
    (notice,) = [entry for entry in entries if entry["event"] == "log lines were dropped"]
    # Of six megabytes one is kept. A few of the daemon's own lines were dropped with the rest.
    assert events.count("filler") < 120
    assert 600 <= events.count("filler") + notice["lines"] < 610
    assert (stage.process.returncode, events[-1]) == (0, "stopped")


@pytest.mark.slow
async def test_a_full_pipe_does_not_hold_up_a_normal_exit(stage, pipe):
    pipe.fill()
    stage.launch(pipe.as_standard_error_of(ZEITNOT))
    await stage.until(lambda: ME in stage.site.event_feeds, within_s=15)
    stage.process.send_signal(signal.SIGTERM)
    assert await stage.exit_status() == 0


@pytest.mark.slow
async def test_a_full_pipe_does_not_hold_up_the_watchdog_that_has_no_crash_log(stage, pipe):
    in_the_way = stage.folder / "zeitnot" / "127.0.0.1" / ME.id / "crash.log"
    in_the_way.mkdir(parents=True)
    stage.site.start_game(ME, ANN, MINUTE)
    stage.launch(pipe.as_standard_error_of(sabotaged("stuck-loop", 1.5)))
    await stage.until(lambda: b"\nstuck\n" in pipe.read())
    pipe.fill()
    await stage.until(lambda: stage.process.poll() is not None, within_s=15)
    assert stage.process.returncode == 1
    assert b"a crash will not be remembered" in pipe.text


@pytest.mark.skipif(sys.platform != "linux", reason="it reads /proc")
async def test_with_its_standard_streams_closed_it_plays_and_nothing_takes_their_place(stage):
    game = stage.site.start_game(ME, ANN, MINUTE)
    stage.launch(in_shell('exec "$@" <&- >&- 2>&-', ZEITNOT), **QUICK)
    await stage.until(lambda: game.moves, within_s=15)
    descriptors = [Path(f"/proc/{stage.process.pid}/fd/{number}") for number in range(3)]
    assert {str(descriptor.readlink()) for descriptor in descriptors} == {os.devnull}


@pytest.mark.parametrize(("flags", "events"), [("", []), ("--verbose", ["with (the token)"])])
async def test_verbose_adds_our_debug_lines_but_not_the_libraries_or_the_token(
    stage, flags, events
):
    stage.site.start_game(ME, ANN, MINUTE)
    stage.launch(in_shell(f'exec "$@" {flags}', sabotaged("indiscreet", 0)), **QUICK)
    await stage.until(lambda: stage.logged("move") or stage.process.poll() is not None)
    assert stage.logged("move")
    assert [entry["event"] for entry in stage.logged("with ")] == events
    assert stage.token not in stage.output
