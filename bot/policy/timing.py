"""How long a move may take."""

import math
import statistics
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import engine
from bot.config import Config
from bot.policy.slots import move_rate

# A first move costs no clock, but somebody is waiting, and an arena allows as little as 16 s.
FIRST_MOVE_MS = 2000
ASSUMED_LAG_MS = 100
LAG_MARGIN_MS = 10
SHORTEST_SEARCH_MS = 5
# `Limits` refuses more.
MOST_DEPTH = 100
# A search that starts later than this has waited for a core.
PROMPT_START_MS = 20
# On a ponder hit after this many times the usual thinking time, the move is played at once.
PONDERED_ENOUGH = 1.5
# A deliberate pause takes at most this share of the clock.
PAUSE_SHARE = 1 / 50
LONGEST_FAKE_THOUGHT_MS = 5000
# A 429 holds up the moves of every game, so it is worth this share of a clock to avoid one.
PACING_SHARE = 1 / 15
LONGEST_PACING_MS = 5000
# Playing like a person, a move of average difficulty takes these shares of the clock and of the
# increment, up to a limit. The limit is lower if no clock is running.
HUMAN_CLOCK_SHARE, HUMAN_INCREMENT_SHARE, HUMAN_USUAL_MS = 1 / 100, 0.4, 6000
HUMAN_UNTIMED_MS = 1500
# Each bit of difficulty multiplies the time by this factor, and the average move has this many.
HUMAN_FACTOR_PER_BIT, AVERAGE_BITS = 1.4, 2.0
# The opening is played quickly, and the usual pace is reached at this ply.
HUMAN_OPENING_PLIES = 20
# This is the standard deviation of the time's logarithm.
HUMAN_SPREAD = 0.5
# No move takes more than this time, or this share of the clock above a reserve. The reserve is a
# fixed time and the lag of so many moves.
HUMAN_LONGEST_MS, HUMAN_LARGEST_SHARE = 20_000, 1 / 15
HUMAN_RESERVE_MS, HUMAN_RESERVE_MOVES = 5000, 60
# An external engine is asked for its move after this share of its clock and the increment, but no
# later than the second share. With a fixed time for the move, it is asked after this factor of it.
EXTERNAL_SHARE, EXTERNAL_LARGEST_SHARE, EXTERNAL_FIXED_FACTOR = 1 / 4, 1 / 2, 1.25
MOST_HALVINGS = 2
# It then has this share of the clock to answer, within these bounds.
GRACE_SHARE, LEAST_GRACE_MS, MOST_GRACE_MS = 1 / 30, 50, 2000
# It does not know of the lag, so that of this many moves is kept from it.
EXTERNAL_RESERVE_MOVES = 60
# For a first move, an engine that is still starting is waited for this long.
FIRST_WAIT_MS = 8000


@dataclass(frozen=True)
class MoveClock:
    remaining_ms: int
    increment_ms: int
    is_real_time: bool
    is_running: bool
    move_number: int | None = None


@dataclass(frozen=True)
class Allowance:
    """The limits of a search that has a core to itself, with its soft and hard time."""

    limits: engine.Limits
    soft_ms: float
    hard_ms: float


@dataclass(frozen=True)
class ExternalAllowance:
    """An external engine manages its own time. The last two only tell when it has hung."""

    limits: engine.Limits
    their_clock: engine.Clock | None
    hard_ms: float
    grace_ms: float


def estimate_lag_ms(samples_ms: Sequence[float]) -> int:
    """Take the upper quartile: most moves cost less, and one stalled request does not move it."""
    if len(samples_ms) < 2:
        return round(max([ASSUMED_LAG_MS, *samples_ms]))
    return round(statistics.quantiles(samples_ms, method="inclusive")[-1]) + LAG_MARGIN_MS


def allow_time(clock: MoveClock, lag_ms: int, config: Config) -> Allowance:
    usable_ms = _usable_ms(clock, config)
    if not clock.is_real_time:
        fixed_ms = min(config.correspondence.move_time * 1000, usable_ms / 2)
        return fixed_time(fixed_ms if clock.is_running else min(fixed_ms, FIRST_MOVE_MS))
    engine_clock = engine.Clock(usable_ms, clock.increment_ms, overhead_ms=lag_ms)
    budget = engine.allot_time(engine_clock, clock.move_number)
    if not clock.is_running:
        return fixed_time(min(budget.soft_ms, FIRST_MOVE_MS))
    return Allowance(engine.Limits(clock=engine_clock), budget.soft_ms, budget.hard_ms)


def allow_external_time(
    clock: MoveClock, theirs: MoveClock, lag_ms: int, overruns: int, config: Config
) -> ExternalAllowance:
    """Each time that it has run past `hard_ms` in the game halves the share that it gets next."""
    usable_ms = _usable_ms(clock, config, lag_reserve_ms(clock, lag_ms))
    usual = allow_time(clock, lag_ms, config)
    grace_ms = min(max(usable_ms * GRACE_SHARE, LEAST_GRACE_MS), MOST_GRACE_MS)
    if not usual.limits.clock:
        return ExternalAllowance(
            usual.limits, None, usual.hard_ms * EXTERNAL_FIXED_FACTOR, grace_ms
        )
    our_ms = max(usable_ms - lag_ms, 1)
    return ExternalAllowance(
        engine.Limits(clock=engine.Clock(our_ms, clock.increment_ms)),
        engine.Clock(max(theirs.remaining_ms - lag_ms, 1), theirs.increment_ms),
        min(
            our_ms * EXTERNAL_SHARE / 2 ** min(overruns, MOST_HALVINGS) + clock.increment_ms,
            our_ms * EXTERNAL_LARGEST_SHARE,
        ),
        grace_ms,
    )


def lag_reserve_ms(clock: MoveClock, lag_ms: int) -> int:
    """Return what an external engine must leave for later lag that the increment will not cover."""
    return EXTERNAL_RESERVE_MOVES * max(0, lag_ms - clock.increment_ms)


def start_wait_ms(clock: MoveClock, lag_ms: int, config: Config) -> float:
    """Return how long a move waits for an external engine that is still starting."""
    if not clock.is_real_time:
        return clock.remaining_ms / 2
    return allow_time(clock, lag_ms, config).soft_ms if clock.is_running else FIRST_WAIT_MS


def with_go_limits(limits: engine.Limits, go: Mapping[str, int]) -> engine.Limits:
    """Add the config's `go_commands`."""
    times_ms = [ms for ms in (limits.move_time_ms, go.get("movetime")) if ms is not None]
    depth = min(go["depth"], MOST_DEPTH) if "depth" in go else None
    return replace(
        limits, depth=depth, nodes=go.get("nodes"), move_time_ms=min(times_ms, default=None)
    )


def fixed_time(wanted_ms: float) -> Allowance:
    move_time_ms = max(SHORTEST_SEARCH_MS, round(wanted_ms))
    return Allowance(engine.Limits(move_time_ms=move_time_ms), move_time_ms, move_time_ms)


def share_of(allowance: Allowance, share: float, waited_ms: float) -> Allowance:
    """Return what is left for a search that has waited, or that gets only `share` of a core.

    Waiting and searching together then take about as long as the search would have taken alone.
    """
    if share >= 1 and waited_ms < PROMPT_START_MS:
        return allowance
    return fixed_time(min(allowance.soft_ms * share, allowance.soft_ms - waited_ms))


def longest_pacing_ms(clock: MoveClock, config: Config) -> float:
    """Return how long a move that is ready may wait for the limit on requests."""
    return min(_spare_ms(clock, config) * PACING_SHARE, LONGEST_PACING_MS)


def external_pacing_ms(
    clock: MoveClock, think_ms: float, lag_ms: int, config: Config
) -> tuple[float, float]:
    """Return the longest wait, and what is left of the time that admission expects of a move."""
    remaining_ms = clock.remaining_ms - lag_reserve_ms(clock, lag_ms)
    usual_ms = 60_000 / move_rate(clock.remaining_ms / 1000, clock.increment_ms / 1000)
    unused_ms = usual_ms - think_ms if clock.is_real_time else 0
    return longest_pacing_ms(replace(clock, remaining_ms=remaining_ms), config), unused_ms


def pause_ms(clock: MoveClock, ply: int, think_ms: float, idle_ms: float, config: Config) -> float:
    """Return how long to hold back a ready move. `idle_ms` have passed since our last one."""
    most_ms = _spare_ms(clock, config) * PAUSE_SHARE
    wanted_ms = config.rate_limiting_delay - idle_ms
    if config.fake_think_time and clock.is_running:
        wanted_ms = max(wanted_ms, min(most_ms, LONGEST_FAKE_THOUGHT_MS) * 0.99**ply - think_ms)
    return max(0, min(wanted_ms, most_ms))


def human_think_ms(
    clock: MoveClock, ply: int, difficulty: float, deviation: float, lag_ms: int, config: Config
) -> float:
    """Return how long a move takes at a rating. `deviation` is a standard normal variate."""
    spare_ms = max(0, _spare_ms(clock, config) - HUMAN_RESERVE_MS - HUMAN_RESERVE_MOVES * lag_ms)
    usual_ms = spare_ms * HUMAN_CLOCK_SHARE + clock.increment_ms * HUMAN_INCREMENT_SHARE
    is_timed = clock.is_real_time and clock.is_running
    usual_ms = min(usual_ms, HUMAN_USUAL_MS if is_timed else HUMAN_UNTIMED_MS)
    factor = HUMAN_FACTOR_PER_BIT ** (difficulty - AVERAGE_BITS) * math.exp(
        HUMAN_SPREAD * deviation
    )
    pace = min(1, (ply + 4) / (HUMAN_OPENING_PLIES + 4))
    return float(min(usual_ms * factor * pace, spare_ms * HUMAN_LARGEST_SHARE, HUMAN_LONGEST_MS))


def _usable_ms(clock: MoveClock, config: Config, more_reserve_ms: int = 0) -> int:
    """The reserve never takes more than three quarters of the clock."""
    return max(
        clock.remaining_ms - config.move_overhead - more_reserve_ms, clock.remaining_ms // 4, 1
    )


def _spare_ms(clock: MoveClock, config: Config) -> int:
    return max(0, clock.remaining_ms - config.move_overhead)
