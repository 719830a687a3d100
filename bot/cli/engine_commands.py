"""The commands that need the engine alone."""

import sys
from functools import partial
from typing import TYPE_CHECKING, Annotated

import typer

import engine

if TYPE_CHECKING:
    import chess

app = typer.Typer()

Fen = Annotated[str, typer.Argument(metavar="FEN", help="A position in quotes, or `startpos`.")]


def read_board(fen: str) -> "chess.Board":
    board, notices = engine.parse_fen(fen)
    for notice in notices:
        print(f"notice: {notice}", file=sys.stderr)
    return board


@app.command()
def uci() -> None:
    """Speak UCI, for a chess GUI or a match runner."""
    from engine.uci.server import serve

    serve()


@app.command()
def bestmove(
    fen: Fen,
    depth: Annotated[int | None, typer.Option(help="Search this many plies deep.")] = None,
    seconds: Annotated[
        float | None, typer.Option(help="Search this long: 1 unless a depth is given.")
    ] = None,
) -> None:
    """Print the best move, in UCI notation."""
    if seconds is None and depth is None:
        seconds = 1
    limits = engine.Limits(depth=depth, move_time_ms=None if seconds is None else 1000 * seconds)
    print(engine.Engine().search(read_board(fen), limits).move)


@app.command()
def perft(
    fen: Fen,
    depth: int,
    divide: Annotated[bool, typer.Option("--divide", help="List each first move's count.")] = False,
    against: Annotated[
        str | None,
        typer.Option(metavar="COMMAND", help="Find where another UCI engine's counts differ."),
    ] = None,
) -> None:
    """Count the legal move sequences of a given length."""
    from engine.perft import perft, perft_by_move
    from engine.uci.report import perft_lines

    board = read_board(fen)
    if against is not None:
        compare_perft(board, depth, against)
    elif divide:
        print(perft_lines(perft_by_move(board, depth)))
    else:
        print(perft(board, depth))


def compare_perft(board: "chess.Board", depth: int, command: str) -> None:
    from engine.perft import find_disagreement
    from engine.uci.peer import peer_perft

    found = find_disagreement(board, depth, partial(peer_perft, command))
    if found is None:
        print(f"Both agree on every move's count at depth {depth}.")
        return
    print(f"They disagree at: {found.board.fen()}")
    print(f"After the moves:  {' '.join(map(str, found.board.move_stack)) or '(none)'}")
    print(f"Only Zeitnot has: {' '.join(found.only_ours) or '(none)'}")
    print(f"Only the other:   {' '.join(found.only_theirs) or '(none)'}")
    raise typer.Exit(1)


@app.command()
def bench(
    depth: Annotated[int | None, typer.Option(help="Search to another depth.")] = None,
) -> None:
    """Run the fixed benchmark, and print its node count and speed."""
    from engine.bench import BENCH_DEPTH, bench

    print(bench(BENCH_DEPTH if depth is None else depth))
