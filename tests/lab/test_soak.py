import pytest

from bot.engines.external.process_group import ProcessGroup
from bot.game.board import SyncedBoard
from bot.game.search import GameSearch
from lab.soak.audit import left_time_to_move
from lab.soak.fault_injector import Disruption
from lab.soak.run import Usage, leaks, soak


@pytest.mark.slow
def test_a_short_soak_finds_no_violation():
    found = soak(games=24, seed=1)
    assert found.violations == []
    assert found.endings.total() >= 24
    assert min(found.counts[kind] for kind in ("moves", "failed requests", "broken streams")) > 10
    assert found.counts["kills"] == 1


@pytest.mark.slow
def test_a_short_soak_with_a_faulty_engine_finds_no_violation():
    found = soak(games=8, seed=1, faults="engine")
    assert found.violations == []
    assert sum(count for kind, count in found.counts.items() if kind.startswith("engine")) > 0
    assert found.usage["after"].processes == 0


@pytest.mark.slow
def test_the_soak_catches_a_process_that_is_left(monkeypatch):
    groups = []
    monkeypatch.setattr(ProcessGroup, "kill", lambda self: groups.append(self))
    try:
        found = soak(games=1, seed=1, faults="engine")
    finally:
        monkeypatch.undo()
        for group in groups:
            group.kill()
    assert any("processes outlived the daemon" in line for line in found.violations)


@pytest.mark.slow
def test_the_soak_catches_a_move_that_no_search_found(monkeypatch):
    best_move = GameSearch.best_move

    async def careless(self, options):
        choice = await best_move(self, options)
        return type(choice)(next(iter(self.game.board.legal_moves)), "search")

    monkeypatch.setattr(GameSearch, "best_move", careless)
    assert any("another position" in line for line in soak(games=1, seed=1).violations)


@pytest.mark.slow
def test_the_soak_catches_a_flag_with_time_to_move(monkeypatch):
    follow = SyncedBoard.follow
    monkeypatch.setattr(
        SyncedBoard, "follow", lambda self, moves, *rest: follow(self, moves[:9], *rest)
    )
    assert any("lost on time" in line for line in soak(games=1, seed=1).violations)


@pytest.mark.parametrize(
    ("disruptions", "left_time"),
    [
        ([], True),
        ([(0, 8)], False),
        ([(4, 20)], True),
        ([(2, 2), (4.5, 7.5)], False),
        ([(-9, 1)], True),
    ],
)
def test_a_flag_is_excused_only_without_three_clear_seconds(disruptions, left_time):
    assert left_time_to_move(0, 10, [Disruption(None, *span) for span in disruptions]) == left_time


@pytest.mark.parametrize(
    ("disruption", "left_time"), [((7, 33), False), ((12, 33), True), ((7, 25), True)]
)
def test_a_flag_during_a_suspension_is_excused_after_a_third_of_the_turn_at_most(
    disruption, left_time
):
    assert left_time_to_move(0, 33, [Disruption(None, *disruption)]) == left_time


def test_a_flag_without_any_fault_is_excused_only_by_the_round_trip():
    assert [left_time_to_move(0, end, []) for end in (0.1, 1)] == [False, True]


def test_each_kind_of_leak_is_a_violation():
    clean, leaky = Usage(1, 0, 100), Usage(99, 99, 110)
    usage = {"before": clean, "midway": clean, "idle": leaky, "after": leaky}
    assert (len(leaks(usage)), leaks(dict.fromkeys(usage, clean))) == (5, [])
