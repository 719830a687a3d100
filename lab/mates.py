"""`python -m lab.mates`: check that the engine mates Stockfish's bare king, without tablebases."""

import random
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import chess
import typer
from rich.console import Console
from rich.table import Table

from engine import Tablebases
from lab.errors import LabError, run_command
from lab.games.pairs import TimeControl
from lab.games.players import Game, Player, RunningPlayer
from lab.jobs.workers import CORES, WorkersOption, run_jobs

ENDINGS = {"Q": "Queen", "R": "Rook", "BB": "Two bishops", "BN": "Bishop and knight"}
GAMES_PER_JOB = 5


@dataclass(frozen=True)
class MatesJob:
    material: str
    attacker: Player
    defender: Player
    limits: str
    starts: list[str]


def random_won_position(material: str, tablebases: Tablebases, rng: random.Random) -> str:
    while True:
        board = chess.Board(None)
        for symbol, square in zip(
            f"kK{material}", rng.sample(chess.SQUARES, 2 + len(material)), strict=True
        ):
            board.set_piece_at(square, chess.Piece.from_symbol(symbol))
        if not board.is_valid() or board.is_game_over():
            continue
        if (probe := tablebases.probe(board)) is None:
            raise LabError("the Syzygy tablebases of three and four pieces are needed")
        if probe.wdl == 2:
            return rng.choice([board, board.mirror()]).fen()


def play_out(job: MatesJob) -> tuple[str, dict[str, int | None]]:
    """For each start, the moves that the mate took, or None for a draw."""
    moves_taken = {}
    with RunningPlayer(job.attacker) as attacker, RunningPlayer(job.defender) as defender:
        for start in job.starts:
            game = Game(chess.Board(start))
            by_colour = {game.board.turn: attacker, not game.board.turn: defender}
            attacker.new_game()
            while not (outcome := game.outcome()):
                reply = by_colour[game.board.turn].go(game.position, job.limits)
                game.play(game.board.parse_uci(reply.move))
            is_mate = outcome.winner is not None
            moves_taken[start] = (len(game.board.move_stack) + 1) // 2 if is_mate else None
    return job.material, moves_taken


def main(
    syzygy: Annotated[Path, typer.Option(help="Tablebases, used only to pick won positions.")],
    player: str = "zeitnot",
    games: Annotated[int, typer.Option(min=1, help="For each ending.")] = 25,
    pace: Annotated[str, typer.Option(help="movetime=MS or nodes=N.")] = "movetime=50",
    endings: Annotated[list[str] | None, typer.Option("--ending", help="Q, R, BB or BN.")] = None,
    seed: int = 1,
    workers: WorkersOption = CORES,
) -> None:
    """Play won endings out. Exits with 1 if any is not mated within the fifty moves."""
    if not (limits := TimeControl.parse(pace).limits) or not set(endings or ()) <= set(ENDINGS):
        raise LabError(f"give a pace for each move, and endings from {', '.join(ENDINGS)}")
    tablebases, rng = Tablebases([syzygy]), random.Random(seed)
    players = Player.parse(player), Player.parse("stockfish")
    starts = {
        m: [random_won_position(m, tablebases, rng) for _ in range(games)]
        for m in endings or ENDINGS
    }
    jobs = [
        MatesJob(material, *players, limits, fens[at : at + GAMES_PER_JOB])
        for material, fens in starts.items()
        for at in range(0, games, GAMES_PER_JOB)
    ]
    results: dict[str, dict[str, int | None]] = {material: {} for material in starts}
    for material, moves_taken in run_jobs(play_out, jobs, workers):
        results[material] |= moves_taken

    table = Table("Ending", "Mated", "Mean moves", "Most moves")
    for material, moves_taken in results.items():
        mates = [moves for moves in moves_taken.values() if moves] or [0]
        figures = f"{sum(mates) / len(mates):.1f}", str(max(mates))
        table.add_row(ENDINGS[material], f"{sum(map(bool, mates))} of {len(moves_taken)}", *figures)
    Console().print(table)
    if drawn := [fen for each in results.values() for fen, moves in each.items() if not moves]:
        print("Not mated from:", *drawn, sep="\n")
        raise typer.Exit(1)


if __name__ == "__main__":
    run_command(main)
