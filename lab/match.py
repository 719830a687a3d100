"""`python -m lab.match`: two engines, each opening with both colours."""

import json
import random
import tempfile
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import Annotated

import typer

from engine.variants import variant_named
from lab.errors import LabError, run_command
from lab.games.elo import SPRT_BOUND, estimate, log_likelihood_ratio
from lab.games.openings import VariantOption, read_positions
from lab.games.pairs import PairResult, PairsJob, TimeControl, play_pairs
from lab.games.players import Player
from lab.jobs.folders import open_run_folder, write_atomically
from lab.jobs.workers import CORES, ClusterOption, WorkersOption, progress_bar, run_jobs

PAIRS_PER_JOB = 5

PlayerArgument = Annotated[
    str,
    typer.Argument(
        help="`zeitnot`, `zeitnot@REVISION`, `stockfish-classical`, `ethereal`, `glaurung` or any"
        " command, then `,OPTION=VALUE` for each UCI option."
    ),
]


class MatchScore:
    """The pairs played so far, from the first player's side."""

    def __init__(self, pairs: list[PairResult], sprt: tuple[float, float] | None) -> None:
        self.pairs = pairs
        self.sprt = sprt

    @property
    def scores(self) -> list[float]:
        return [sum(pair.points) / 2 for pair in self.pairs]

    @property
    def llr(self) -> float:
        return log_likelihood_ratio(self.scores, *self.sprt) if self.sprt and self.pairs else 0

    @property
    def is_decided(self) -> bool:
        return abs(self.llr) >= SPRT_BOUND

    def __str__(self) -> str:
        games = Counter(points for pair in self.pairs for points in pair.points)
        text = (
            f"{estimate(self.scores)}, {games.total()} games, +{games[1]} ={games[0.5]} -{games[0]}"
        )
        if self.sprt:
            verdict = "open" if not self.is_decided else "passed" if self.llr > 0 else "failed"
            text += f", SPRT [{self.sprt[0]:g}, {self.sprt[1]:g}] {verdict}, LLR {self.llr:.2f}"
        return text


def main(
    first: PlayerArgument,
    second: PlayerArgument,
    openings: Annotated[Path, typer.Option(help="Start positions, such as lab/openings.epd.")],
    pace: Annotated[str, typer.Option(help="2+0.02, nodes=N, depth=N or movetime=MS.")] = "2+0.02",
    games: Annotated[int, typer.Option(min=2, help="With --sprt, the most to play.")] = 200,
    sprt: Annotated[
        tuple[float, float] | None, typer.Option(metavar="ELO0 ELO1", help="Stop once decided.")
    ] = None,
    folder: Annotated[
        Path | None, typer.Option(help="For the results and the PGN. Name it again to resume.")
    ] = None,
    variant: VariantOption = "chess",
    seed: int = 1,
    workers: WorkersOption = CORES,
    cluster: ClusterOption = None,
) -> None:
    """Play a match, and report the first engine's Elo over the second."""
    players, time_control = (Player.parse(first), Player.parse(second)), TimeControl.parse(pace)
    variant = variant_named(variant).name
    starts = read_positions(openings, variant)
    if time_control.limits and games > 2 * len(starts):
        raise LabError(f"at {pace} games would repeat: {openings} has {len(starts)} openings")
    random.Random(seed).shuffle(starts)
    folder = folder or Path(tempfile.mkdtemp(prefix="match-"))
    recipe = {"players": [first, second], "pace": pace, "openings": openings.name, "seed": seed}
    open_run_folder(folder, recipe if variant == "chess" else recipe | {"variant": variant})
    saved = [json.loads(path.read_text()) for path in sorted(folder.glob("pairs-*.json"))]
    score = MatchScore([PairResult(*pair) for pairs in saved for pair in pairs], sprt)
    waiting = sorted(set(range(games // 2)) - {pair.number for pair in score.pairs})

    def jobs() -> Iterator[PairsJob]:
        for at in range(0, len(waiting), PAIRS_PER_JOB):
            if not score.is_decided:
                numbers = waiting[at : at + PAIRS_PER_JOB]
                yield PairsJob(
                    *players, time_control, {n: starts[n % len(starts)] for n in numbers}, variant
                )

    with progress_bar() as bar, closing(run_jobs(play_pairs, jobs(), workers, cluster)) as results:
        task = bar.add_task("Games", total=games, completed=2 * len(score.pairs))
        for pairs in results:
            write_atomically(
                folder / f"pairs-{pairs[0].number:06}.json", json.dumps(pairs).encode()
            )
            score.pairs += pairs
            bar.update(task, advance=2 * len(pairs), description=str(estimate(score.scores)))
            if score.is_decided:
                break

    (folder / "games.pgn").write_text("".join(pair.pgn for pair in sorted(score.pairs)))
    forfeits = Counter(reason for pair in score.pairs for reason in pair.forfeits)
    print(f"{first} against {second} at {pace}: {score}")
    print(f"Forfeits: {'; '.join(f'{why} ({n})' for why, n in forfeits.items()) or 'none'}")
    print(f"Games: {folder / 'games.pgn'}")


if __name__ == "__main__":
    run_command(main)
