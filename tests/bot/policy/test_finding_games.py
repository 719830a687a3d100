"""Quotas, and the draw of an opponent."""

import random
from collections import Counter
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.config import Config
from bot.lichess.events import Account
from bot.policy.matchmaking import Candidates, pick_challenge
from bot.policy.quotas import Quota
from bot.policy.slots import Slot, Slots


@given(st.lists(st.tuples(st.floats(0, 30), st.sampled_from([1, 5])), max_size=60))
def test_spending_when_it_is_affordable_never_exceeds_the_cap_in_any_window(wishes):
    quota, now = Quota(most=25, window_s=60), 0.0
    for pause_s, points in wishes:
        now = max(now + pause_s, quota.affordable_at(points)) + 1e-9
        assert quota.left(now) >= points
        quota = replace(quota, spent_at=quota.spent_at + (now,) * points)
    spent_at = quota.spent_at
    assert all(late - early >= 60 for early, late in zip(spent_at, spent_at[25:], strict=False))


@given(st.integers(1, 30), st.integers(0, 5))
def test_pacing_uses_its_whole_share_and_no_more(share, burst):
    quota = Quota(most=30, window_s=3000)
    for _ in range(3 * share):
        quota = replace(quota, spent_at=(*quota.spent_at, quota.paced_at(share, burst)))
    gaps = [b - a for a, b in zip(quota.spent_at, quota.spent_at[share:], strict=False)]
    assert gaps == pytest.approx([3000] * 2 * share)


def test_a_quota_renews_when_its_oldest_point_leaves_the_window():
    quota = Quota(most=2, window_s=100, spent_at=(10, 50))
    assert [(quota.left(now), quota.renews_at(now)) for now in (60, 110, 150)] == [
        (0, 110),
        (1, 150),
        (2, None),
    ]


def bot(name, rating):
    perfs = {speed: {"rating": rating} for speed in ("bullet", "blitz", "correspondence")}
    return Account.model_validate({"id": name, "username": name, "perfs": perfs})


def draws(slots=(), challenge=None, **settings):
    me = bot("me", 2000)
    bots = [me, bot("weak", 1000), bot("near", 2100), bot("strong", 3000)]
    field = Candidates(me, bots, blocked=(), cool_downs={}, slots=Slots(slots, 100))
    config = Config(matchmaking=settings, challenge={"variants": "standard"} | (challenge or {}))
    rng = random.Random(1)
    return [pick_challenge(field, config, 0, rng) for _ in range(200)]


@pytest.mark.parametrize(
    ("settings", "opponents"),
    [
        ({}, {"weak", "near", "strong"}),
        ({"opponent_min_rating": 1001, "opponent_max_rating": 3000}, {"near", "strong"}),
        ({"opponent_min_rating": 2500, "opponent_rating_difference": 100}, {"near"}),
        ({"slots": (Slot("near", True),)}, {"weak", "strong"}),
        ({"challenge": {"block_list": "weak"}}, {"weak", "near", "strong"}),
        (
            {"challenge": {"block_list": "weak"}, "include_challenge_block_list": True},
            {"near", "strong"},
        ),
    ],
)
def test_exactly_the_suitable_bots_are_drawn(settings, opponents):
    assert {challenge.opponent for challenge in draws(**settings)} == opponents


@pytest.mark.parametrize(
    ("preference", "order"), [("high", "strong near weak"), ("low", "weak near strong")]
)
def test_a_preference_weights_the_draw(preference, order):
    counts = Counter(challenge.opponent for challenge in draws(rating_preference=preference))
    assert [name for name, _ in counts.most_common()] == order.split()


def test_clocks_and_days_share_the_draw_and_ultrabullet_is_left_out():
    found = draws(challenge_initial_time=[15, 60], challenge_increment=0, challenge_days=2)
    clocks = Counter(challenge.terms.clock for challenge in found)
    assert (set(clocks), 80 < clocks["2 days"] < 120) == ({"1+0", "2 days"}, True)
