"""That the benchmarks measure what they say. Their figures are not for tests."""

from functools import partial

import pytest

from lab.benchmarking.figures import Figure
from lab.benchmarking.rig import run_on_a_rig
from lab.daemon_speed import reply, start_up


@pytest.mark.slow
def test_start_up_is_timed_to_the_opening_of_the_event_stream():
    (figure,) = run_on_a_rig(partial(start_up, runs=1))
    assert (figure.value > 0, figure.most, figure.unit) == (True, None, "s")


@pytest.mark.slow
def test_each_forced_reply_is_timed_once():
    (figure,) = run_on_a_rig(partial(reply, games=1))
    assert figure.detail.startswith("median of 40,")
    assert figure.value > 0


def test_a_missed_target_is_said_to_be():
    assert str(Figure("idle", 81, 80, "MB")) == "idle: 81 MB (target 80, MISSED)"
