"""The daemon's benchmarks: `zeitnot run` as a real process, against the sandbox, in real time."""

import random
import shutil
import statistics
import sys
from collections import Counter
from collections.abc import Awaitable, Callable, Sequence
from typing import Annotated

import chess
import psutil
import typer

from bot.sandbox import Game, SparringPartner, Terms, User
from engine import Limits
from lab.benchmarking.figures import Figure
from lab.benchmarking.rig import ZEITNOT, Rig, run_on_a_rig
from lab.errors import LabError, run_command
from lab.simulation import ME

BARE_BOT = (sys.executable, "-m", "lab.bare_bot")
OPPONENT = User("Sparring")
SLOW_OPPONENT_S = 2.5
# Black's king can only go to and fro while the rooks keep to the seventh rank and the f-file.
FORCED_MOVES = Terms(600, variant="fromPosition", fen="7k/R7/8/8/8/8/8/K4R2 b - - 0 1")
# No piece can pass the pawns, so the game goes on however badly it is played.
LOCKED = Terms(
    600, variant="fromPosition", fen="2b1k3/8/8/1p1p1p1p/pPpPpPpP/P1P1P1P1/8/2B1K3 b - - 0 1"
)
INSTANT_ENGINE = """
def choose_move(board, limits):
    return limits.root_moves[board.ply() % len(limits.root_moves)]
"""


async def start_up(rig: Rig, runs: int = 11) -> list[Figure]:
    ours_s, bare_s = [], []
    for _ in range(runs):
        ours_s.append(await _time_start(rig, ZEITNOT))
        await _stop(rig)
        bare_s.append(await _time_start(rig, BARE_BOT))
        await _stop(rig)
    return [_beside_peer("start to event stream", ours_s, bare_s, None, "s")]


async def reply(rig: Rig, games: int = 5) -> list[Figure]:
    times_ms: dict[Sequence[str], list[float]] = {ZEITNOT: [], BARE_BOT: []}
    for _ in range(games):
        for program in times_ms:
            await _time_start(rig, program)
            if program == ZEITNOT:
                await rig.get("/healthz")
            game = rig.site.start_game(OPPONENT, ME, FORCED_MOVES)
            times_ms[program] += await _time_replies(rig, game, _waiting_moves)
            await _stop(rig)
    return [_beside_peer("only legal reply", times_ms[ZEITNOT], times_ms[BARE_BOT], 4, "ms")]


async def external(rig: Rig, games: int = 6) -> list[Figure]:
    """Each engine searches one node, or none, so that only the way to it and back is timed."""
    if not shutil.which("stockfish"):
        raise LabError("`external` needs stockfish in PATH")
    (instant := rig.folder / "instant.py").write_text(INSTANT_ENGINE)
    at_once = {"uci_options": {"go_commands": {"depth": 1, "nodes": 1}}, "shipped_book": False}
    engines = {
        "built-in": at_once,
        "Stockfish": at_once | {"external": True, "name": "stockfish"},
        "a Python function": {"external": True, "protocol": "python", "name": str(instant)},
    }
    times_ms: dict[str, list[float]] = {name: [] for name in engines}
    for _ in range(games):
        for name, settings in engines.items():
            await rig.start(engine=settings)
            await rig.get("/healthz")
            game = rig.site.start_game(OPPONENT, ME, LOCKED)
            times_ms[name] += await _time_replies(rig, game, _any_moves)
            await _stop(rig)
    ours_ms, *others_ms = map(statistics.median, times_ms.values())
    return [
        Figure(
            f"reply with {name}, beyond the built-in's",
            median - ours_ms,
            2,
            "ms",
            f"{median:.2f} against {ours_ms:.2f} ms, medians of {len(times_ms[name])}",
        )
        for name, median in zip(list(engines)[1:], others_ms, strict=True)
    ]


def _beside_peer(
    name: str, ours: list[float], bare: list[float], most: float | None, unit: str
) -> Figure:
    median, peer = statistics.median(ours), statistics.median(bare)
    detail = f"median of {len(ours)}, {median / peer:.2f} times a bare bot's {peer:.3g} {unit}"
    return Figure(name, median, most, unit, detail)


async def _time_start(rig: Rig, program: Sequence[str]) -> float:
    began_at = rig.clock.now()

    def openings() -> list[float]:
        return [c.at for c in rig.sandbox.calls if c.route == "events" and c.at > began_at]

    rig.launch(program)
    await rig.until(openings)
    return openings()[0] - began_at


async def _stop(rig: Rig) -> None:
    rig.process.terminate()
    await rig.exit_status()


async def _time_replies(
    rig: Rig, game: Game, choices: Callable[[chess.Board], list[chess.Move]]
) -> list[float]:
    rng = random.Random(len(rig.site.rooms))
    times_ms: list[float] = []
    game.claims_repetition = False
    await rig.until(lambda: game.moves)
    while len(times_ms) < 40 and not game.is_over:
        move = rng.choice(choices(game.board))
        began_at = rig.clock.now()
        game.move(OPPONENT, move.uci())
        await rig.until(lambda: not game.is_turn_of(ME))
        arrivals = (call.at for call in rig.sandbox.calls if call.route == "move")
        times_ms += [(at - began_at) * 1000 for at in arrivals if at > began_at]
    game.end("draw")
    return times_ms


def _any_moves(board: chess.Board) -> list[chess.Move]:
    return list(board.legal_moves)


def _waiting_moves(board: chess.Board) -> list[chess.Move]:
    """Return the rook moves that leave Black one legal move, and do not draw by repetition."""
    rank = sum(chess.BB_SQUARES[chess.A7 : chess.F7])
    file = sum(chess.BB_SQUARES[chess.F1 : chess.F7 : 8])
    moves = []
    for move in [*board.generate_legal_moves(rank, rank), *board.generate_legal_moves(file, file)]:
        board.push(move)
        moves += [] if board.is_repetition(4) else [move]
        board.pop()
    return moves


async def crowd(rig: Rig) -> list[Figure]:
    """The opponents answer at once, so every clock that runs is one of ours."""
    _spar(rig, Limits(nodes=10_000))
    await rig.start(challenge={"concurrency": 16})
    games = [_start(rig, Terms(60), we_are_white=number % 2 == 0) for number in range(16)]
    await rig.until(lambda: all(game.is_over for game in games), within_s=300)
    return [_flags("16 games of 1+0", rig, games)]


async def lag(rig: Rig) -> list[Figure]:
    """Play until a game lasts 60 moves. A flag in a shorter one counts too."""
    rig.sandbox.faults.round_trip_s = 0.2
    _spar(rig, Limits(move_time_ms=100), think_s=0.15)
    await rig.start()
    games: list[Game] = []
    while not games or len(games[-1].moves) < 120:
        games.append(_start(rig, Terms(30), we_are_white=True))
        await rig.until(lambda: games[-1].is_over or len(games[-1].moves) >= 120, within_s=120)
    return [_flags("60 moves of 30 s, 200 ms away", rig, games)]


async def requests(rig: Rig) -> list[Figure]:
    """Count requests when we are short of time and the opponents are slow, which causes most."""
    _spar(rig, Limits(move_time_ms=50), think_s=SLOW_OPPONENT_S)
    await rig.start(challenge={"concurrency": 2})
    games = [_start(rig, Terms(600), we_are_white) for we_are_white in (True, False)]
    for game in games:
        game.add_time(game.color_of(ME), 8 - 600)
    await rig.until(lambda: all(len(game.moves) >= 2 for game in games))
    began_at = rig.clock.now()
    await rig.until(
        lambda: any(game.is_over for game in games) or rig.clock.now() > began_at + 60, within_s=70
    )
    routes = Counter(call.route for call in rig.sandbox.calls if call.at > began_at)
    span_s = rig.clock.now() - began_at
    detail = f"{', '.join(f'{n} {route}' for route, n in routes.most_common())} in {span_s:.0f} s"
    name = "two games with 8 s left"
    rate = Figure(name, routes.total() * 60 / span_s, 70, "requests a minute", detail)
    return [rate, _flags(name, rig, games)]


async def memory(rig: Rig, count: int = 8) -> list[Figure]:
    """The figure includes a 1 MB hash. A larger one would be only partly resident."""
    _spar(rig, Limits(nodes=10_000))
    await rig.start(challenge={"concurrency": count}, engine={"uci_options": {"Hash": 1}})
    await rig.get("/metrics")
    process = psutil.Process(rig.process.pid)
    idle_mb = process.memory_info().rss / 2**20
    games = [_start(rig, Terms(30), we_are_white=True) for _ in range(count)]
    await rig.until(lambda: all(len(game.moves) > 20 or game.is_over for game in games))
    each_mb = (process.memory_info().rss / 2**20 - idle_mb) / count
    return [Figure("idle", idle_mb, 80, "MB"), Figure("each running game", each_mb, 10, "MB")]


def _spar(rig: Rig, limits: Limits, think_s: float = 0) -> None:
    partner = SparringPartner(OPPONENT, think_s, slip_rate=0, limits=limits, rng=random.Random(1))
    rig.site.on_game_start.append(partner.join)


def _start(rig: Rig, terms: Terms, we_are_white: bool) -> Game:
    white, black = (ME, OPPONENT) if we_are_white else (OPPONENT, ME)
    game = rig.site.start_game(white, black, terms)
    game.claims_repetition = False
    return game


def _flags(name: str, rig: Rig, games: list[Game]) -> Figure:
    clocks_s = [game.clock.left_s(game.color_of(ME)) for game in games]
    moves = rig.logged("move")
    depth = statistics.median(move["depth"] for move in moves if "depth" in move)
    detail = (
        f"{len(games)} games, {len(moves)} moves, median depth {depth:g},"
        f" least clock left {min(clocks_s):.1f} s"
    )
    return Figure(name, clocks_s.count(0), 0, "flags", detail)


Benchmark = Callable[[Rig], Awaitable[list[Figure]]]
BENCHMARKS: dict[str, Benchmark] = {
    "start-up": start_up,
    "reply": reply,
    "external": external,
    "crowd": crowd,
    "lag": lag,
    "requests": requests,
    "memory": memory,
}


def main(
    names: Annotated[
        list[str] | None, typer.Argument(help=f"Any of {', '.join(BENCHMARKS)}. By default, all.")
    ] = None,
) -> None:
    """Measure the daemon against its targets. Exits with 1 if one is missed."""
    if unknown := set(names or ()) - BENCHMARKS.keys():
        raise LabError(f"{min(unknown)} is not one of {', '.join(BENCHMARKS)}")
    all_met = True
    for name in names or BENCHMARKS:
        for figure in run_on_a_rig(BENCHMARKS[name]):
            print(figure, flush=True)
            all_met &= figure.is_met
    raise typer.Exit(0 if all_met else 1)


if __name__ == "__main__":
    run_command(main)
