"""The transposition table's memory is provided as it is used, unless it is asked for ahead."""

from pathlib import Path

import chess
import psutil
import pytest

from engine import Engine, Limits
from engine.variants import STANDARD

HASH_MB = 128
HUGE_PAGE_MODE = Path("/sys/kernel/mm/transparent_hugepage/enabled")


def growth_mb(action):
    before = psutil.Process().memory_info().rss
    action()
    return (psutil.Process().memory_info().rss - before) >> 20


@pytest.mark.skipif(
    HUGE_PAGE_MODE.exists() and "[always]" in HUGE_PAGE_MODE.read_text(),
    reason="this system gives huge pages without being asked",
)
def test_a_short_first_search_does_not_wait_for_the_whole_table_to_be_cleared():
    engine = Engine(HASH_MB)
    assert growth_mb(lambda: engine.search(chess.Board(), Limits(nodes=1000))) < HASH_MB / 8


def test_getting_ready_provides_the_whole_table():
    engine = Engine(HASH_MB)
    assert growth_mb(lambda: engine.prepare_for(STANDARD)) > HASH_MB / 2


def test_getting_ready_keeps_what_the_table_holds():
    def second_search(is_prepared):
        engine = Engine(hash_mb=1)
        engine.search(chess.Board(), Limits(depth=10))
        if is_prepared:
            engine.prepare_for(STANDARD)
        return engine.search(chess.Board(), Limits(depth=10)).nodes

    assert second_search(is_prepared=True) == second_search(is_prepared=False)
