import pytest
from hypothesis import given
from hypothesis import strategies as st

from engine import Clock, allot_time
from engine.search.time_manager import soft_limit_scale

clocks = st.builds(
    Clock,
    remaining_ms=st.integers(-1000, 10**10),
    increment_ms=st.integers(0, 180_000),
    moves_to_go=st.none() | st.integers(1, 200),
    overhead_ms=st.integers(0, 2000),
)


@given(clocks, st.none() | st.integers(1, 10**6))
def test_the_hard_limit_leaves_the_overhead_on_the_clock(clock, move_number):
    soft_ms, hard_ms = allot_time(clock, move_number)
    assert 0 <= soft_ms <= hard_ms <= max(clock.remaining_ms - clock.overhead_ms, 0)


@given(clocks, st.integers(1, 10**6))
def test_no_move_in_sudden_death_aims_at_more_than_a_fifth_of_the_clock(clock, move_number):
    sudden_death = Clock(clock.remaining_ms, clock.increment_ms, overhead_ms=clock.overhead_ms)
    assert allot_time(sudden_death, move_number).soft_ms <= 0.2 * max(clock.remaining_ms, 0)


def test_more_time_and_fewer_moves_to_go_allow_longer_thought():
    plain = allot_time(Clock(60_000)).soft_ms
    assert 1000 < plain < 3000
    assert allot_time(Clock(60_000, increment_ms=1000)).soft_ms > plain + 500
    assert allot_time(Clock(60_000, moves_to_go=5)).soft_ms > 4 * plain
    assert allot_time(Clock(60_000, overhead_ms=300)).soft_ms < plain - 300


@pytest.mark.parametrize(
    ("start_ms", "increment_ms", "moves_per_control", "overhead_ms", "moves"),
    [
        pytest.param(60_000, 0, None, 10, 60, id="sudden death"),
        pytest.param(30_000, 0, None, 200, 60, id="sudden death with lag"),
        pytest.param(100, 100, None, 10, 300, id="increment only"),
        pytest.param(1000, 0, 1, 10, 300, id="one move to go"),
        pytest.param(10_000, 0, 40, 10, 300, id="forty moves to go"),
        pytest.param(50, 20, None, 10, 300, id="50 ms left"),
    ],
)
def test_running_to_the_hard_limit_on_every_move_never_flags(
    start_ms, increment_ms, moves_per_control, overhead_ms, moves
):
    remaining_ms = start_ms
    for move in range(moves):
        to_go = moves_per_control and moves_per_control - move % moves_per_control
        budget = allot_time(Clock(remaining_ms, increment_ms, to_go, overhead_ms), move + 1)
        remaining_ms -= budget.hard_ms + overhead_ms
        assert remaining_ms > 0
        remaining_ms += increment_ms + (start_ms if to_go == 1 else 0)


def test_an_unsettled_search_gets_more_time_and_an_obvious_move_less():
    usual = soft_limit_scale(stable_iterations=3, score_drop_cp=0, best_move_share=0.6)
    assert 0.8 < usual < 1.2
    assert soft_limit_scale(0, 0, 0.6) > 1.3 * usual
    assert soft_limit_scale(3, 50, 0.6) > 1.2 * usual
    assert soft_limit_scale(3, 0, 0.98) < 0.75 * usual


def test_heavy_lag_still_leaves_a_moment_to_think():
    assert 5 < allot_time(Clock(8000, overhead_ms=200)).soft_ms < 50


def test_the_same_clock_allows_longer_thought_later_in_a_game():
    clock = Clock(60_000, increment_ms=1000)
    first, middle, late, last = (allot_time(clock, move) for move in (1, 25, 100, 10**6))
    assert first.soft_ms < allot_time(clock).soft_ms < middle.soft_ms < late.soft_ms
    assert first.hard_ms < middle.hard_ms < late.hard_ms
    assert late == last


@pytest.mark.parametrize(
    "clock",
    [Clock(60_000), Clock(60_000, 100, overhead_ms=200), Clock(60_000, 1000, moves_to_go=20)],
    ids=["no increment", "lag takes the increment", "a time control is ahead"],
)
def test_late_moves_get_extra_time_only_in_sudden_death_on_a_clock_that_gains_time(clock):
    assert allot_time(clock, 100) == allot_time(clock)
