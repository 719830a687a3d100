"""Times `zeitnot games`, as a whole process, on a store of made-up games."""

import random
import statistics
import subprocess
import time
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

import chess
import typer

from bot.model.records import Assessment, GameRecord, MoveRecord, Result
from bot.store.database import Database
from bot.store.games import GameStore
from bot.store.schema import FILE_NAME
from lab.benchmarking.figures import Figure
from lab.benchmarking.rig import ZEITNOT, private_environment
from lab.errors import run_command

PLIES = 80
OPPONENTS = 5000
RESULTS: tuple[Result, ...] = ("win", "draw", "loss")
QUERIES = (
    "",
    "--opponent player17 --result loss",
    "--since 30d --rated --speed blitz",
    "--by opponent",
    "--by day",
    "game0001 --format pgn",
    "--last 100 --format pgn",
    "--last 10000 --format csv",
)


def fill(folder: Path, games: int) -> None:
    """Store that many games. They all have the same moves, so that SQLite can copy them."""
    rng, now = random.Random(1), time.time()
    folder.mkdir(parents=True)
    with closing(Database(folder / FILE_NAME)) as db:
        store = GameStore(db)
        for number in range(games):
            game = _game(number, now - 900 * (games - number), rng)
            store.record(game, () if number else _moves(rng))
            if number % 500 == 0:
                db.read("SELECT 1")  # Waits for the writes.
        columns = "ply, uci, clock_ms, source, think_ms, score_cp, mate_in, depth, table_result"
        others = "SELECT id FROM games WHERE id != 'game0000' ORDER BY id"
        first = "SELECT * FROM moves WHERE game_id = 'game0000'"
        db.write(
            (f"INSERT INTO moves SELECT id, {columns} FROM ({others}) CROSS JOIN ({first})", [])
        )


def _game(number: int, at: float, rng: random.Random) -> GameRecord:
    return GameRecord(
        id=f"game{number:04}",
        started_at=at - 400,
        ended_at=at,
        account="Zeitnot",
        color=rng.choice(("white", "black")),
        rating=2500,
        rating_change=rng.randint(-9, 9),
        opponent=f"Player{rng.randrange(OPPONENTS)}",
        opponent_rating=rng.randint(1000, 3000),
        variant="standard",
        speed=rng.choice(("bullet", "blitz", "rapid")),
        rated=rng.random() < 0.7,
        initial_s=180,
        increment_s=2,
        result=rng.choice(RESULTS),
        status="resign",
        plies=PLIES,
    )


def _moves(rng: random.Random) -> list[MoveRecord]:
    board = chess.Board()
    while len(board.move_stack) < PLIES:
        board.push(rng.choice(list(board.legal_moves)))
        if board.is_game_over():
            board.pop()
    seen = Assessment(score_cp=25, depth=20)
    return [MoveRecord(move.uci(), 100_000, "search", 1500, seen) for move in board.move_stack]


def measure(games: int, runs: int) -> list[Figure]:
    with TemporaryDirectory() as scratch:
        environment = private_environment(Path(scratch))
        find = "from bot.store.data_dir import data_folder; print(data_folder())"
        root = subprocess.check_output([ZEITNOT[0], "-c", find], env=environment, text=True)
        fill(Path(root.strip(), "example.test", "zeitnot"), games)
        return [_time(query, runs, environment) for query in QUERIES]


def _time(query: str, runs: int, environment: dict[str, str]) -> Figure:
    times_s = []
    for _ in range(runs):
        began_at = time.perf_counter()
        output = subprocess.check_output([*ZEITNOT, "games", *query.split()], env=environment)
        times_s.append(time.perf_counter() - began_at)
    detail = f"{len(output.splitlines())} lines"
    return Figure(f"zeitnot games {query}".strip(), statistics.median(times_s), 1, "s", detail)


def main(games: Annotated[int, typer.Option(min=2)] = 100_000) -> None:
    """Measure `zeitnot games` against its target. Exits with 1 if it is missed."""
    figures = measure(games, runs=3)
    print(*figures, sep="\n")
    raise typer.Exit(0 if all(figure.is_met for figure in figures) else 1)


if __name__ == "__main__":
    run_command(main)
