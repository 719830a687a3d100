"""The fixed benchmark. Its node count changes exactly when the search's behaviour does."""

from pathlib import Path
from typing import NamedTuple

from engine.board.fen import parse_fen
from engine.eval.selection import Evaluation
from engine.facade import Engine
from engine.limits import Limits

BENCH_POSITIONS = Path(__file__).parent / "data" / "bench.epd"
BENCH_DEPTH = 12


class BenchResult(NamedTuple):
    nodes: int
    elapsed_ms: float

    def __str__(self) -> str:
        return f"{self.nodes} nodes {round(1000 * self.nodes / self.elapsed_ms)} nps"


def bench(depth: int = BENCH_DEPTH, evaluation: Evaluation | None = None) -> BenchResult:
    engine = Engine(evaluation=evaluation)
    results = [
        engine.search(parse_fen(fen).board, Limits(depth=depth))
        for fen in BENCH_POSITIONS.read_text().splitlines()
    ]
    return BenchResult(sum(r.nodes for r in results), sum(r.elapsed_ms for r in results))
