"""`python -m lab.book`: an opening book from the engine's own analysis."""

import heapq
import json
import math
import struct
from pathlib import Path
from typing import Annotated, TypeAlias

import chess
import chess.polyglot
import typer

from engine import Engine, Limits
from lab.errors import run_command
from lab.jobs.folders import open_run_folder, write_atomically
from lab.jobs.workers import CORES, ClusterOption, WorkersOption, progress_bar, run_jobs

# A position's best moves in UCI notation, with their scores.
Analysis: TypeAlias = dict[str, int]

LINES = 5
MAX_PLIES = 16
# The book plays only moves this close to the best, but expects an opponent to stray further.
PLAYED_WITHIN_CP = 15
EXPECTED_WITHIN_CP = 45
# A move's likelihood falls by a factor of e for each of these that it loses.
FALL_OFF_CP = 14
POSITIONS_PER_ROUND = 64
ENTRY = struct.Struct(">QHHI")


def analyse(job: tuple[str, int]) -> tuple[str, Analysis]:
    epd, nodes = job
    result = Engine().search(chess.Board(epd), Limits(nodes=nodes, lines=LINES))
    return epd, {line.moves[0].uci(): line.score_cp for line in result.lines}


def likelihoods(analysis: Analysis, within_cp: int) -> dict[str, float]:
    losses = {move: max(analysis.values()) - score for move, score in analysis.items()}
    odds = {
        move: math.exp(-loss / FALL_OFF_CP) for move, loss in losses.items() if loss <= within_cp
    }
    return {move: share / sum(odds.values()) for move, share in odds.items()}


def likeliest_unknown(known: dict[str, Analysis], count: int) -> list[str]:
    """The positions that games are likeliest to reach, of those not analysed yet."""
    frontier = [(-1.0, 0, chess.Board().epd())]
    seen: set[str] = set()
    unknown: list[str] = []
    while frontier and len(unknown) < count:
        negated_chance, ply, epd = heapq.heappop(frontier)
        if epd in seen or ply == MAX_PLIES:
            continue
        seen.add(epd)
        if epd not in known:
            unknown.append(epd)
            continue
        for move, share in likelihoods(known[epd], EXPECTED_WITHIN_CP).items():
            board = chess.Board(epd)
            board.push_uci(move)
            if not board.is_game_over():
                heapq.heappush(frontier, (negated_chance * share, ply + 1, board.epd()))
    return unknown


def as_polyglot(known: dict[str, Analysis]) -> bytes:
    entries = []
    for epd, analysis in known.items():
        board = chess.Board(epd)
        for uci, share in likelihoods(analysis, PLAYED_WITHIN_CP).items():
            # Polyglot writes castling as the king taking its rook.
            move = chess.Move.from_uci(board.uci(board.parse_uci(uci), chess960=True))
            code = ((move.promotion or 1) - 1) << 12 | move.from_square << 6 | move.to_square
            entries.append(
                ENTRY.pack(chess.polyglot.zobrist_hash(board), code, round(100 * share), 0)
            )
    return b"".join(sorted(entries))


def main(
    folder: Annotated[Path, typer.Argument(help="For the analysis. Name it again to resume.")],
    out: Annotated[Path, typer.Option(help="The Polyglot file to write.")],
    positions: Annotated[int, typer.Option(min=1)] = 1500,
    nodes: Annotated[int, typer.Option(min=1, help="For each position.")] = 1_500_000,
    workers: WorkersOption = CORES,
    cluster: ClusterOption = None,
) -> None:
    """Grow a book from the starting position, likeliest positions first."""
    open_run_folder(folder, {"nodes": nodes})
    record = folder / "analysis.json"
    known: dict[str, Analysis] = json.loads(record.read_text()) if record.exists() else {}
    with progress_bar() as bar:
        task = bar.add_task("Positions", total=positions, completed=len(known))
        while wanted := likeliest_unknown(known, min(POSITIONS_PER_ROUND, positions - len(known))):
            known.update(run_jobs(analyse, [(epd, nodes) for epd in wanted], workers, cluster))
            write_atomically(record, json.dumps(known).encode())
            bar.update(task, completed=len(known))
    write_atomically(out, as_polyglot(known))
    print(f"{len(known):,} positions in {out}")


if __name__ == "__main__":
    run_command(main)
