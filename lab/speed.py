"""`python -m lab.speed`: the engine's speed, beside Stockfish's in the same run."""

import resource
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from itertools import product
from pathlib import Path
from typing import Annotated

import chess
import typer
from rich.console import Console
from rich.markup import escape
from rich.table import Table

import engine
from engine.bench import BENCH_POSITIONS
from lab.errors import run_command
from lab.games.openings import read_positions
from lab.games.players import Player, RunningPlayer

KIWIPETE = "r3k2r/p1ppqpb1/bn2pnp1/3PN3/1p2P3/2N2Q1p/PPPBBPPP/R3K2R w KQkq - 0 1"
SEARCH_MS = 100


def children_processor_s() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def perft_speed(player: Player, fen: str, depth: int) -> float:
    """Leaves a second of processor time, less what it costs to start and count depth 1."""

    def count(depth: int) -> tuple[int, float]:
        before = children_processor_s()
        with RunningPlayer(player) as running:
            lines = running.ask(f"position fen {fen}\ngo perft {depth}", "Nodes searched", 600)
        return int(lines[-1].split()[-1]), children_processor_s() - before

    leaves, total_s = count(depth)
    return leaves / (total_s - count(1)[1])


def search_speeds(players: Sequence[Player]) -> list[float]:
    """Nodes a second, by each engine's own count. They take turns at each bench position."""
    nodes, elapsed_ms = [0] * len(players), [0] * len(players)
    with ExitStack() as stack:
        engines = [stack.enter_context(RunningPlayer(each, chess960=True)) for each in players]
        for fen, (index, running) in product(read_positions(BENCH_POSITIONS), enumerate(engines)):
            reply = running.go(f"position fen {fen} 0 1", f"movetime {SEARCH_MS}")
            nodes[index] += reply.number("nodes") or 0
            elapsed_ms[index] += reply.number("time") or 0
    return [1000 * count / ms for count, ms in zip(nodes, elapsed_ms, strict=True)]


def start_up_s(command: tuple[str, ...]) -> float:
    started = time.perf_counter()
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        assert process.stdin is not None
        assert process.stdout is not None
        process.stdin.write(b"uci\n")
        process.stdin.flush()
        next(line for line in process.stdout if line.startswith(b"uciok"))
        return time.perf_counter() - started


def worst_best_move_s(suite: Path) -> float:
    def timed(fen: str) -> float:
        started = time.perf_counter()
        engine.best_move(fen, depth=4)
        return time.perf_counter() - started

    return max(map(timed, read_positions(suite)))


def main(
    suite: Annotated[Path, typer.Option(help="Positions for `best_move`.")] = BENCH_POSITIONS,
    player: Annotated[str, typer.Option(help="Our engine, with any options.")] = "zeitnot",
    rounds: Annotated[int, typer.Option(min=1, help="The median of this many is shown.")] = 5,
    peer: Annotated[str, typer.Option(help="A build of Stockfish.")] = "stockfish-classical",
) -> None:
    """Measure the two engines in turn. Needs the machine to itself."""
    both = Player.parse(player), Player.parse(peer)
    command_line = (str(Path(sys.executable).with_name("zeitnot")), "uci")
    measures: dict[str, Callable[[], list[float]]] = {
        "Perft 6, start, M/s": lambda: [perft_speed(p, chess.STARTING_FEN, 6) / 1e6 for p in both],
        "Perft 5, Kiwipete, M/s": lambda: [perft_speed(p, KIWIPETE, 5) / 1e6 for p in both],
        "Search, M nodes/s": lambda: [speed / 1e6 for speed in search_speeds(both)],
        "Start to uciok, s": lambda: [start_up_s(command_line), start_up_s(both[1].command)],
    }
    table = Table("", f"Zeitnot ({engine.processor_level()})", escape(peer), "Ratio")
    for name, measure in measures.items():
        pairs = [measure() for _ in range(rounds)]
        medians = [f"{statistics.median(column):.3g}" for column in zip(*pairs, strict=True)]
        table.add_row(name, *medians, f"{statistics.median(a / b for a, b in pairs):.2f}")
    table.add_row(f"best_move, worst of {suite.name}, s", f"{worst_best_move_s(suite):.3f}")
    Console().print(table)


if __name__ == "__main__":
    run_command(main)
