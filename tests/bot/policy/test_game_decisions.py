import random

import chess
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bot.config import Config
from bot.lichess.variants import VARIANTS
from bot.policy.actions import result_for
from bot.policy.capacity import Capacity, Machine, fit_capacity
from bot.policy.fallback import fallback_move
from bot.policy.offers import pieces_left
from bot.policy.timeouts import EVENT_STREAM_OPENINGS, is_harmless_twice
from bot.policy.timing import (
    SHORTEST_SEARCH_MS,
    MoveClock,
    allow_time,
    estimate_lag_ms,
    human_think_ms,
    share_of,
)
from engine.facade import MAX_HASH_MB, MAX_THREADS

MINUTE = MoveClock(60_000, 0, is_real_time=True, is_running=True)


@given(
    remaining_ms=st.integers(0, 10**7),
    increment_ms=st.integers(0, 180_000),
    lag_ms=st.integers(0, 2000),
    is_real_time=st.booleans(),
)
def test_no_allowance_outlasts_the_clock(remaining_ms, increment_ms, lag_ms, is_real_time):
    clock = MoveClock(remaining_ms, increment_ms, is_real_time, is_running=True)
    allowance = allow_time(clock, lag_ms, Config())
    assert allowance.soft_ms <= allowance.hard_ms <= max(remaining_ms, SHORTEST_SEARCH_MS)


def test_move_overhead_is_a_reserve_and_not_a_cost_of_each_move():
    clock = allow_time(MINUTE, 30, Config(move_overhead=2000)).limits.clock
    assert (clock.remaining_ms, clock.overhead_ms) == (58_000, 30)


def test_lag_alone_never_leaves_a_move_without_a_search():
    ten_seconds = MoveClock(10_000, 0, is_real_time=True, is_running=True)
    assert allow_time(ten_seconds, 400, Config()).soft_ms >= 20


def test_a_first_move_is_quick_on_any_clock():
    hour = MoveClock(3_600_000, 0, is_real_time=True, is_running=False)
    assert allow_time(hour, 0, Config()).hard_ms == 2000


def test_a_shared_core_and_a_wait_both_shorten_the_search():
    whole = allow_time(MINUTE, 0, Config())
    assert share_of(whole, 1, waited_ms=0) == whole
    assert share_of(whole, 0.25, waited_ms=0).hard_ms == round(whole.soft_ms / 4)
    assert share_of(whole, 1, waited_ms=whole.soft_ms - 50).hard_ms == 50
    assert share_of(whole, 1, waited_ms=10**6).hard_ms == SHORTEST_SEARCH_MS


def test_one_stalled_move_does_not_raise_the_lag_estimate():
    assert estimate_lag_ms([40] * 15 + [5000]) == estimate_lag_ms([40] * 16) == 50


@given(st.lists(st.floats(0, 100), min_size=31, max_size=200))
def test_the_event_stream_is_never_opened_30_times_in_ten_minutes(pauses_s):
    openings, bucket = [0.0], EVENT_STREAM_OPENINGS
    for pause_s in pauses_s:
        openings.append(max(openings[-1] + pause_s, bucket.available_at))
        bucket = bucket.used_at(openings[-1])
    assert all(late - early > 600 for early, late in zip(openings[1:], openings[30:], strict=False))


def random_board(seed):
    rng = random.Random(seed)
    board = chess.Board.from_chess960_pos(rng.randrange(960))
    for _ in range(rng.randrange(80)):
        board.push(rng.choice(list(board.legal_moves)))
        if board.is_game_over():
            board.pop()
    return board


@settings(max_examples=20)
@given(st.integers())
def test_the_fallback_is_legal_and_leaves_the_board_alone(seed):
    board = random_board(seed)
    fen = board.fen()
    assert fallback_move(board) in board.legal_moves
    assert board.fen() == fen


@settings(max_examples=20)
@given(st.integers())
def test_a_move_called_harmless_is_illegal_after_every_reply(seed):
    board = random_board(seed)
    for move in [move for move in board.legal_moves if is_harmless_twice(board, move)]:
        board.push(move)
        for reply in list(board.legal_moves):
            board.push(reply)
            assert not board.is_legal(move)
            board.pop()
        board.pop()


@pytest.mark.parametrize(
    ("fen", "wanted"),
    [
        ("6k1/5ppp/8/8/8/8/1n6/R1B3K1 w - - 0 1", {"a1a8"}),
        ("4k3/8/8/3q4/4P3/8/8/4K3 w - - 0 1", {"e4d5"}),
        (
            "r5k1/5ppp/8/8/8/8/5PPP/6K1 w - - 0 1",
            {"f2f3", "f2f4", "g2g3", "g2g4", "h2h3", "h2h4", "g1f1"},
        ),
    ],
    ids=["mates", "takes-the-queen", "stops-a-mate"],
)
def test_the_fallback_sees_one_move_ahead_for_each_side(fen, wanted):
    assert fallback_move(chess.Board(fen)).uci() in wanted


@pytest.mark.parametrize(
    ("variant", "fen", "wanted"),
    [
        ("antichess", "8/8/8/8/8/1r6/8/R7 w - -", {"a1a3", "a1b1"}),
        ("atomic", "7k/8/2r1r3/3p4/b7/8/8/K2Q4 w - -", {"d1d5"}),
        ("racingKings", "8/8/8/8/8/8/k6K/8 w - -", {"h2g3", "h2h3"}),
    ],
)
def test_the_fallback_goes_by_the_variants_rules(variant, fen, wanted):
    assert fallback_move(VARIANTS[variant].board(fen)).uci() in wanted


def test_the_fallback_gives_no_queen_for_a_pawn_in_atomic():
    assert fallback_move(VARIANTS["atomic"].board("7k/8/8/3p4/8/8/8/K2Q4 w - -")).uci() != "d1d5"


def test_every_variant_starts_with_all_its_pieces_and_crazyhouse_loses_none():
    assert {pieces_left(variant.board()) for variant in VARIANTS.values()} == {32}
    fen = "rnbqkbnr/8/8/8/8/8/PPPPPPPP/RNBQKBNR[PPPPpppp] w - -"
    assert pieces_left(VARIANTS["crazyhouse"].board(fen)) == 32


@pytest.mark.parametrize(
    ("status", "winner", "result"),
    [
        ("mate", "white", "win"),
        ("noStart", "black", "loss"),
        ("outoftime", None, "draw"),
        ("timeout", None, "draw"),
        ("aborted", None, "aborted"),
        ("brandNew", None, "unknown"),
    ],
)
def test_a_result_is_told_from_our_side(status, winner, result):
    assert result_for(chess.WHITE, status, winner) == result


@pytest.mark.parametrize(
    ("machine", "capacity"),
    [
        (Machine(cores=16, memory_mb=8192), Capacity(hash_mb=256, threads=4, searches=4)),
        (Machine(cores=8, memory_mb=1024), Capacity(hash_mb=128, threads=2, searches=4)),
        (Machine(cores=1, memory_mb=4), Capacity(hash_mb=1, threads=1, searches=1)),
    ],
)
def test_hash_and_threads_are_scaled_down_to_the_machine(machine, capacity):
    config = Config(
        challenge={"concurrency": 4}, engine={"uci_options": {"hash": 256, "threads": 4}}
    )
    assert fit_capacity(config, machine) == capacity


def test_hash_and_threads_stay_within_what_the_engine_takes_on_a_huge_machine():
    config = Config(engine={"uci_options": {"hash": 131_072, "threads": 384}})
    capacity = fit_capacity(config, Machine(cores=384, memory_mb=1 << 20))
    assert (capacity.hash_mb, capacity.threads) == (MAX_HASH_MB, MAX_THREADS)


@given(
    initial_ms=st.sampled_from([15_000, 60_000, 600_000, 10_800_000]),
    increment_ms=st.sampled_from([0, 1000, 180_000]),
    lag_ms=st.integers(10, 1000),
    difficulty=st.floats(0, 8),
    deviation=st.floats(-6, 6),
)
def test_pausing_like_a_person_always_leaves_a_reserve(
    initial_ms, increment_ms, lag_ms, difficulty, deviation
):
    remaining_ms, config = initial_ms, Config()
    for ply in range(2, 600, 2):
        clock = MoveClock(remaining_ms, increment_ms, is_real_time=True, is_running=True)
        think_ms = human_think_ms(clock, ply, difficulty, deviation, lag_ms, config)
        assert 0 <= think_ms <= 20_000
        # The increment is left out, as if lag used it all.
        remaining_ms -= int(think_ms)
    assert remaining_ms >= min(initial_ms, 5000 + 60 * lag_ms)
