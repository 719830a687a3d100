"""That the benchmarks measure what they say. Their figures are not for tests."""

import os
from functools import partial
from pathlib import Path

import pytest

from lab.benchmarking.figures import Figure
from lab.benchmarking.rig import run_on_a_rig
from lab.daemon_speed import external, reply, start_up
from tests.bot.external import installed


@pytest.mark.slow
def test_start_up_is_timed_to_the_opening_of_the_event_stream():
    (figure,) = run_on_a_rig(partial(start_up, runs=1))
    assert (figure.value > 0, figure.most, figure.unit) == (True, None, "s")


@pytest.mark.slow
def test_each_forced_reply_is_timed_once():
    (figure,) = run_on_a_rig(partial(reply, games=1))
    assert figure.detail.startswith("median of 40,")
    assert figure.value > 0


@pytest.mark.slow
def test_each_external_engines_replies_are_timed_beside_ours(monkeypatch):
    monkeypatch.setenv("PATH", str(Path(installed("stockfish")).parent), prepend=os.pathsep)
    figures = run_on_a_rig(partial(external, games=1))
    assert [(figure.most, figure.detail.endswith("medians of 40")) for figure in figures] == [
        (2, True)
    ] * 2


def test_a_missed_target_is_said_to_be():
    assert str(Figure("idle", 81, 80, "MB")) == "idle: 81 MB (target 80, MISSED)"
